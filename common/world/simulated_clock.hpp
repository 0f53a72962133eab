#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "common/world/clock.hpp"
#include "common/world/thread_id.hpp"

namespace backpressure {

/// A clock that stands still until somebody calls `advance`. Even a sleep of zero waits for that.
class SimulatedClock final : public Clock {
 public:
  explicit SimulatedClock(IdentifyThread identify) : identify_(identify) {}

  [[nodiscard]] Duration now() const override { return now_; }
  bool sleep_until(Duration when, const std::stop_token& stop) override;
  void call_at(Duration when, Callback callback) override;

  /// When the earliest timer is due, if there is one.
  [[nodiscard]] std::optional<Duration> next_due() const;

  /// Jumps to the earliest timer and fires all that are due then. Returns how many fired.
  std::size_t advance();

  /// How many timers have ever been set.
  [[nodiscard]] std::uint64_t timers_set() const;

  /// The threads that are still asleep on one of the first `timers` timers.
  [[nodiscard]] std::vector<ThreadId> sleepers(std::uint64_t timers) const;

 private:
  using Key = std::pair<Duration, std::uint64_t>;  // When it is due, and which timer it is.
  struct Timer {
    Callback fire;
    std::optional<ThreadId> sleeper;
  };

  Key add(Duration when, Timer timer);

  const IdentifyThread identify_;
  std::atomic<Duration> now_{Duration::zero()};  // Written under mutex_.
  mutable std::mutex mutex_;
  std::map<Key, Timer> timers_;   // Guarded by mutex_.
  std::uint64_t timers_set_ = 0;  // Guarded by mutex_.
};

}  // namespace backpressure
