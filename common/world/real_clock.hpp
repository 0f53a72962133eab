#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "common/blocks/signal.hpp"
#include "common/world/clock.hpp"

namespace backpressure {

/// The system's steady clock. One thread of its own runs the callbacks; those that are not due
/// when the clock is destroyed are dropped.
class RealClock final : public Clock {
 public:
  RealClock();

  [[nodiscard]] Duration now() const override { return std::chrono::steady_clock::now() - start_; }
  bool sleep_until(Duration when, const std::stop_token& stop) override;
  void call_at(Duration when, Callback callback) override;

  /// Sleeps and callbacks that have not ended.
  [[nodiscard]] std::size_t pending() const { return pending_; }

 private:
  struct Timer {
    Duration when;
    Callback fire;
  };

  void keep_time(const std::stop_token& stop);

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<std::size_t> pending_ = 0;

  std::mutex mutex_;
  std::shared_ptr<Signal> earlier_timer_;  // Guarded by mutex_. What the thread sleeps on.
  std::vector<Timer> new_timers_;          // Guarded by mutex_. The thread sorts them in bulk.
  Duration wake_at_ = Duration::max();     // Guarded by mutex_. When the thread next looks.
  // Guarded by mutex_. Callbacks that have run. Each new timer destroys one, because memory that is
  // allocated on one core and freed on another is slow to reuse.
  std::vector<Callback> spent_;

  std::jthread thread_;
};

}  // namespace backpressure
