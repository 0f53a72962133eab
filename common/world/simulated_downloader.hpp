#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include <backpressure/batch.hpp>

#include "common/world/clock.hpp"
#include "common/world/ledger.hpp"
#include "common/world/server.hpp"
#include "common/world/workload.hpp"

namespace backpressure {

/// What the download of a workload's `throwing_id` throws.
struct DownloaderBug : std::logic_error {
  DownloaderBug() : std::logic_error("a bug in the downloader") {}
};

/// A download is a wait on the clock. It touches no network and no file.
class SimulatedDownloader final : public Downloader {
 public:
  SimulatedDownloader(const Workload& workload, Clock& clock, Ledger& ledger)
      : workload_(workload), clock_(clock), ledger_(ledger), server_(workload) {}

  [[nodiscard]] DownloadResult download(std::int64_t id) override;
  void start_download(std::int64_t id, Callback done) override;

  [[nodiscard]] const Server& server() const { return server_; }

 private:
  Server::Answer begin(std::int64_t id);
  DownloadResult end(std::int64_t id, bool refused);

  const Workload& workload_;
  Clock& clock_;
  Ledger& ledger_;
  Server server_;
};

/// What `id` downloads to. Twice the id must fit in 64 bits.
DownloadResult content_of(std::int64_t id);

}  // namespace backpressure
