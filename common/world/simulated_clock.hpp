#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "common/world/clock.hpp"

namespace backpressure {

/// A clock that stands still until somebody calls `advance`. Even a sleep of zero waits for that.
class SimulatedClock final : public Clock {
 public:
  using Timer = std::pair<Duration, std::uint64_t>;  ///< When it is due, and which timer it is.

  [[nodiscard]] Duration now() const override { return now_; }
  bool sleep_until(Duration when, const std::stop_token& stop) override;
  void call_at(Duration when, Callback callback) override { set(when, std::move(callback)); }

  /// Like `call_at`, for a timer that may have to be cancelled.
  Timer set(Duration when, Callback callback);
  void cancel(const Timer& timer);

  /// When the earliest timer is due, if there is one.
  [[nodiscard]] std::optional<Duration> next_due() const;

  /// Moves the time forward and fires nothing.
  void skip(Duration span);

  /// Fires the timers that are due, and returns how many.
  std::size_t fire();

  /// Skips to the earliest timer, and fires it with all that are due then.
  std::size_t advance();

 private:
  std::atomic<Duration> now_{Duration::zero()};  // Written under mutex_.
  mutable std::mutex mutex_;
  std::map<Timer, Callback> timers_;  // Guarded by mutex_.
  std::uint64_t timers_set_ = 0;      // Guarded by mutex_.
};

}  // namespace backpressure
