// fixed_workers.cpp with one mistake: enough failures, and the producer hangs.
#include "fixed_workers/fixed_workers.hpp"

#include "common/blocks/channel.hpp"
#include "common/blocks/thread_group.hpp"

namespace backpressure::pitfall::worker_exits {

BatchResult download_all(Source& source, Downloader& downloader, int limit) {
  if (limit <= 0) return std::unexpected(invalid_limit);
  Channel<Job> jobs(1);
  Channel<std::pair<Job, DownloadResult>> finished(1);

  const auto work = [&] {
    while (const std::optional<Job> job = jobs.receive()) {
      const DownloadResult result = downloader.download(job->id);
      finished.send({*job, result});
      if (!result) return;  // MISTAKE: once every worker has left, nobody empties the queue.
    }
  };
  ThreadGroup producer;
  producer.spawn([&] {
    ThreadGroup workers;
    for (int i = 0; i < limit; ++i) workers.spawn(work);
    for (const Job job : source) jobs.send(job);  // Waits while the queue is full.
    jobs.close();
    workers.join();
    finished.close();  // Only now is it certain that nobody will send.
  });

  Results results;
  while (const auto message = finished.receive()) {
    const auto& [job, result] = *message;
    results.record(job.index, result);
  }
  producer.join();
  return results.take();
}

}  // namespace backpressure::pitfall::worker_exits
