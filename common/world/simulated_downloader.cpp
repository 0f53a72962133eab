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
  Attempt attempt = begin(id);
  if (takes_turns() || attempt.stalls) {
    const auto over = std::make_shared<Signal>();
    const auto start = [&, over] {
      call_server(attempt);
      when_over(attempt, [over] { over->wake(); });
    };
    takes_turns() ? wait_for_turn(id, start) : start();
    over->wait();
  } else if (!lifted_ || faults_.stall != Stall::every_item) {
    call_server(attempt);
    clock_.sleep_until(attempt.answer.at, {});
  }
  census::this_thread().downloading = false;
  return end(attempt);
}

void SimulatedDownloader::start_download(std::int64_t id, Callback done) {
  callbacks_.prepare();
  auto start = [this, attempt = begin(id), done = std::move(done)]() mutable {
    call_server(attempt);
    when_over(attempt, [this, attempt, done = std::move(done)]() mutable {
      std::exception_ptr error;
      DownloadResult result;
      try {
        result = end(attempt);
      } catch (...) {
        error = std::current_exception();
      }
      callbacks_.run([done = std::move(done), error = std::move(error), result]() mutable {
        done(std::move(error), result);
      });
    });
  };
  takes_turns() ? wait_for_turn(id, std::move(start)) : start();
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
  const bool stalls =
      faults_.stall == Stall::every_item || (faults_.stall == Stall::first_item && id == 0);
  return {.id = id, .failures = failures, .stalls = stalls && !lifted_};
}

// Calls that compete at one simulated instant reach the server in input order. Otherwise the
// kernel would decide which of them gets the last connection, or is over the quota.
bool SimulatedDownloader::takes_turns() const {
  return workload_.clock == ClockKind::simulated &&
         (workload_.connections != 0 || workload_.remote_rate != 0);
}

// The timer fires at rest, when every call of this instant has been made.
void SimulatedDownloader::wait_for_turn(std::int64_t id, Clock::Callback callback) {
  const std::lock_guard lock(mutex_);
  turns_.emplace(Workload::index_of(id), std::move(callback));
  if (turns_.size() > 1) return;
  clock_.call_at(clock_.now(), [this] {
    std::unique_lock taking(mutex_);
    auto turns = std::exchange(turns_, {});
    taking.unlock();
    for (auto& [position, call] : turns) call();
  });
}

void SimulatedDownloader::call_server(Attempt& attempt) {
  attempt.answer = server_.call(clock_.now(), workload_.latency_of(attempt.id));
}

void SimulatedDownloader::when_over(const Attempt& attempt, Clock::Callback callback) {
  if (attempt.stalls) {
    const std::lock_guard lock(mutex_);
    if (!lifted_) {
      stalled_.push_back(std::move(callback));
      return;
    }
  }
  clock_.call_at(attempt.answer.at, std::move(callback));
}

DownloadResult SimulatedDownloader::end(const Attempt& attempt) {
  const std::size_t index = Workload::index_of(attempt.id);
  const bool forgiven = attempt.failures >= most_failures_of_an_item;
  const bool throws = !forgiven && index - faults_.throw_from < faults_.throwing;
  DownloadResult result = content_of(forgiven ? static_cast<std::int64_t>(index) : attempt.id);
  if (attempt.answer.refused && attempt.failures < most_failures_by_quota) {
    result = std::unexpected(ErrorKind::download_failed);
  }
  ledger_.download_finished(attempt.id, throws || !result);
  if (throws) throw DownloaderBug();
  return result;
}

}  // namespace backpressure
