// One thread per item. Nothing waits, because everything runs.
#include "naive_per_task/naive_per_task.hpp"

#include "common/blocks/thread_group.hpp"

namespace backpressure::naive_per_task {

BatchResult download_all(Source& source, Downloader& downloader, int limit) {
  if (limit <= 0) return std::unexpected(invalid_limit);  // The only use it makes of the limit.
  Results results;
  ThreadGroup threads;
  for (const Job job : source) {
    threads.spawn([&, job] { results.record(job.index, downloader.download(job.id)); });
  }
  threads.join();
  return results.take();
}

}  // namespace backpressure::naive_per_task
