// Fixed workers as coroutines on one thread: a queue of 1, and a sentinel to stop each worker.
#include "fixed_workers/fixed_workers.hpp"

#include "fixed_workers/variants/event_loop.hpp"

namespace backpressure::fixed_workers::coroutines {

using namespace event_loop;

BatchResult download_all(Source& source, Downloader& downloader, int limit) {
  if (limit <= 0) return std::unexpected(invalid_limit);
  Results results;
  Loop loop;
  Queue<std::optional<Job>> jobs(loop.executor(), 1);  // An empty message is the sentinel.

  const auto produce = [&]() -> Task<> {
    for (int sentinels = 0; sentinels < limit;) {
      if (!source.ready()) co_await loop.until_ready(source);
      const std::optional<Job> job = source.next();
      if (!job) ++sentinels;
      if (jobs.try_send(asio::error_code(), job)) continue;
      co_await jobs.async_send({}, job, awaited);  // Waits while the queue is full.
    }
  };
  const auto consume = [&]() -> Task<> {
    while (const std::optional<Job> job = co_await jobs.async_receive(awaited)) {
      results.record(job->index, co_await loop.download(downloader, job->id));
    }
  };

  loop.spawn(produce());
  for (int i = 0; i < limit; ++i) loop.spawn(consume());
  loop.run(jobs);
  return results.take();
}

}  // namespace backpressure::fixed_workers::coroutines
