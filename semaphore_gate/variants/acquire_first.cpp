// The gate with one line moved: the permit is taken before the thread starts.
#include "semaphore_gate/semaphore_gate.hpp"

#include "common/blocks/semaphore.hpp"
#include "common/blocks/thread_group.hpp"

namespace backpressure::semaphore_gate::acquire_first {

BatchResult download_all(Source& source, Downloader& downloader, int limit) {
  if (limit <= 0) return std::unexpected(invalid_limit);
  Results results;
  Semaphore gate(limit);
  ThreadGroup threads;
  for (const Job job : source) {
    threads.spawn([&, job, permit = gate.acquire()] {  // The loop waits here, so the source does.
      results.record(job.index, downloader.download(job.id));
    });
  }
  threads.join();
  return results.take();
}

}  // namespace backpressure::semaphore_gate::acquire_first
