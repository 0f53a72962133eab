#pragma once

#include <chrono>
#include <stop_token>

#include <backpressure/move_only_function.hpp>

namespace backpressure {

/// A span of time, or a moment counted from when the clock was made.
using Duration = std::chrono::nanoseconds;

/// A run must end before this, so that no moment in it overflows a Duration.
inline constexpr Duration longest_run = std::chrono::years(100);

inline double to_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

/// Time as the downloader and the strategies see it, simulated or real. Thread-safe.
class Clock {
 public:
  using Callback = MoveOnlyFunction<void()>;

  Clock() = default;
  Clock(const Clock&) = delete;
  Clock& operator=(const Clock&) = delete;
  virtual ~Clock() = default;

  [[nodiscard]] virtual Duration now() const = 0;

  /// Waits until `when`. Returns false, early, if `stop` fires.
  virtual bool sleep_until(Duration when, const std::stop_token& stop) = 0;

  bool sleep_for(Duration duration, const std::stop_token& stop = {}) {
    return sleep_until(now() + duration, stop);
  }

  /// Returns at once, and has `callback` called at `when` on the thread that keeps the time.
  virtual void call_at(Duration when, Callback callback) = 0;
};

}  // namespace backpressure
