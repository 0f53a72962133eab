// A thread per item, and a semaphore inside the thread. It limits downloads, not threads.
#include "semaphore_gate/semaphore_gate.hpp"

#include "common/blocks/semaphore.hpp"
#include "common/blocks/thread_group.hpp"

namespace backpressure::semaphore_gate {

BatchResult download_all(Source& source, Downloader& downloader, int limit) {
  if (limit <= 0) return std::unexpected(invalid_limit);
  Results results;
  Semaphore gate(limit);
  ThreadGroup threads;
  for (const Job job : source) {
    threads.spawn([&, job] {
      const Permit permit = gate.acquire();  // Too late: this thread already exists.
      results.record(job.index, downloader.download(job.id));
    });
  }
  threads.join();
  return results.take();
}

}  // namespace backpressure::semaphore_gate
