#include "common/world/simulated_downloader.hpp"

#include <exception>
#include <memory>
#include <utility>

#include "common/blocks/signal.hpp"

namespace backpressure {
namespace {

// A pool may retry until it succeeds, so no item fails for ever.
constexpr int most_failures_of_an_item = 3;
constexpr int most_failures_by_quota = 1000;

}  // namespace

DownloadResult content_of(std::int64_t id) {
  if (id < 0) return std::unexpected(ErrorKind::download_failed);
  return 2 * id;
}

DownloadResult SimulatedDownloader::download(std::int64_t id) {
  census::this_thread().downloading = true;
  const Attempt attempt = begin(id);
  if (attempt.stalls) {
    const auto lifted = std::make_shared<Signal>();
    when_over(attempt, [lifted] { lifted->wake(); });
    lifted->wait();
  } else if (!lifted_ || faults_.stall != Stall::every_item) {
    clock_.sleep_until(attempt.ends_at, {});
  }
  census::this_thread().downloading = false;
  return end(attempt);
}

void SimulatedDownloader::start_download(std::int64_t id, Callback done) {
  const Attempt attempt = begin(id);
  when_over(attempt, [this, attempt, done = std::move(done)]() mutable {
    std::exception_ptr error;
    DownloadResult result;
    try {
      result = end(attempt);
    } catch (...) {
      error = std::current_exception();
    }
    done(std::move(error), result);
  });
}

void SimulatedDownloader::lift_stall() {
  const std::lock_guard lock(mutex_);
  lifted_ = true;
  for (Clock::Callback& callback : stalled_) clock_.call_at(clock_.now(), std::move(callback));
  stalled_.clear();
}

std::int64_t SimulatedDownloader::stalled() const {
  const std::lock_guard lock(mutex_);
  return std::ssize(stalled_);
}

SimulatedDownloader::Attempt SimulatedDownloader::begin(std::int64_t id) {
  const int failures = ledger_.download_started(id);
  burn_cpu(faults_.cpu_rounds);
  const Server::Answer answer = server_.call(clock_.now(), workload_.latency_of(id));
  const bool stalls =
      faults_.stall == Stall::every_item || (faults_.stall == Stall::first_item && id == 0);
  return {.id = id,
          .ends_at = answer.at,
          .stalls = stalls && !lifted_,
          .over_quota = answer.refused && failures < most_failures_by_quota,
          .forgiven = failures >= most_failures_of_an_item};
}

void SimulatedDownloader::when_over(const Attempt& attempt, Clock::Callback callback) {
  if (attempt.stalls) {
    const std::lock_guard lock(mutex_);
    if (!lifted_) return stalled_.push_back(std::move(callback));
  }
  clock_.call_at(attempt.ends_at, std::move(callback));
}

DownloadResult SimulatedDownloader::end(const Attempt& attempt) {
  const std::size_t index = Workload::index_of(attempt.id);
  const bool throws = !attempt.forgiven && index - faults_.throw_from < faults_.throwing;
  DownloadResult result =
      content_of(attempt.forgiven ? static_cast<std::int64_t>(index) : attempt.id);
  if (attempt.over_quota) result = std::unexpected(ErrorKind::download_failed);
  ledger_.download_finished(attempt.id, throws || !result);
  if (throws) throw DownloaderBug();
  return result;
}

}  // namespace backpressure
