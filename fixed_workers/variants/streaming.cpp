// Results leave as they are ready, so they are bounded too. The trade: by the time one fails, the
// caller already has the earlier ones.
#include "fixed_workers/fixed_workers.hpp"

#include <backpressure/bounded_map.hpp>

namespace backpressure::fixed_workers::streaming {

StreamResult download_all(Source& source, Downloader& downloader, int limit,
                          const Deliver& deliver) {
  if (limit <= 0) return std::unexpected(invalid_limit);
  StreamResult status;
  bounded_map(
      source, {.limit = limit},
      [&](Job job) { return std::pair(job, downloader.download(job.id)); },
      [&](const std::pair<Job, DownloadResult>& finished) {
        const auto& [job, result] = finished;
        if (status && !result) status = std::unexpected(Error{result.error(), job.index});
        deliver(result);
      });
  return status;
}

}  // namespace backpressure::fixed_workers::streaming
