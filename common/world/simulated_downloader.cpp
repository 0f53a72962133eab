#include "common/world/simulated_downloader.hpp"

#include <exception>
#include <utility>

namespace backpressure {

DownloadResult content_of(std::int64_t id) {
  if (id < 0) return std::unexpected(ErrorKind::download_failed);
  return 2 * id;
}

DownloadResult SimulatedDownloader::download(std::int64_t id) {
  const Server::Answer answer = begin(id);
  // After a stall the backlog only has to be cleared, so downloads then take no timer at all.
  if (clock_.now() < end_of_stall) clock_.sleep_until(answer.at, {});
  return end(id, answer.refused);
}

void SimulatedDownloader::start_download(std::int64_t id, Callback done) {
  const Server::Answer answer = begin(id);
  clock_.call_at(answer.at, [this, id, refused = answer.refused, done = std::move(done)]() mutable {
    std::exception_ptr error;
    DownloadResult result;
    try {
      result = end(id, refused);
    } catch (...) {
      error = std::current_exception();
    }
    done(std::move(error), result);
  });
}

Server::Answer SimulatedDownloader::begin(std::int64_t id) {
  ledger_.download_started(id);
  if (workload_.stalled) return {.at = end_of_stall, .refused = false};
  burn_cpu(workload_.cpu_rounds);
  return server_.call(clock_.now(), workload_.latency_of(id));
}

DownloadResult SimulatedDownloader::end(std::int64_t id, bool refused) {
  const DownloadResult result =
      refused ? std::unexpected(ErrorKind::download_failed) : content_of(id);
  ledger_.download_finished(id, !result);
  if (id == workload_.throwing_id) throw DownloaderBug();
  return result;
}

}  // namespace backpressure
