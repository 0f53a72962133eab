// The shortest worker pool: every worker reads one unbuffered channel. They stay, busy or not.
#include "fixed_workers/fixed_workers.hpp"

#include "common/blocks/channel.hpp"
#include "common/blocks/thread_group.hpp"

namespace backpressure::fixed_workers::shared_channel {

BatchResult download_all(Source& source, Downloader& downloader, int limit) {
  if (limit <= 0) return std::unexpected(invalid_limit);
  Results results;
  Channel<Job> jobs(0);
  ThreadGroup workers;
  for (int i = 0; i < limit; ++i) {
    workers.spawn([&] {
      while (const std::optional<Job> job = jobs.receive()) {
        results.record(job->index, downloader.download(job->id));
      }
    });
  }
  for (const Job job : source) jobs.send(job);  // Waits until a worker is free to take it.
  jobs.close();
  workers.join();
  return results.take();
}

}  // namespace backpressure::fixed_workers::shared_channel
