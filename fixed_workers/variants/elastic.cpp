// A pool like Go's ants: workers are reused, grow to the limit, and expire after an idle second.
#include "fixed_workers/fixed_workers.hpp"

#include <chrono>

#include "common/world/clock.hpp"
#include "fixed_workers/variants/elastic_pool.hpp"

namespace backpressure::fixed_workers::elastic {

BatchResult download_all(Source& source, Downloader& downloader, int limit, Clock& clock) {
  if (limit <= 0) return std::unexpected(invalid_limit);
  Results results;
  Pool pool(limit, clock, std::chrono::seconds(1));
  for (const Job job : source) {  // `submit` waits while every worker is busy.
    pool.submit([&, job] { results.record(job.index, downloader.download(job.id)); });
  }
  pool.join();
  return results.take();
}

}  // namespace backpressure::fixed_workers::elastic
