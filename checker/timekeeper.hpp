#pragma once

#include <cstdint>

#include "common/world/simulated_clock.hpp"

namespace backpressure {

/// Moves simulated time on, for two clocks together. Timers of the world (downloads, arrivals, a
/// strategy's Clock) fire exactly. A subject's own timeouts may fire late, as real ones may, so
/// while no item moves each jump is twice the last, and an hour of polling takes some twenty jumps.
class Timekeeper {
 public:
  /// `timeouts` may be null. It gives up after `horizon` in which no item moves or is about to.
  Timekeeper(SimulatedClock& world, SimulatedClock* timeouts, Duration horizon)
      : world_(world), timeouts_(timeouts), horizon_(horizon) {}

  struct State {
    std::int64_t events;  ///< Changes whenever an item moves.
    bool item_due;        ///< An arrival or the end of a download is on its way.
    bool thorough;        ///< Before giving up, let timeouts fire many more times.
  };

  /// Fires the next timers. Returns false if there are none that are worth waiting for.
  bool advance(const State& state);

  [[nodiscard]] bool has_timers() const { return world_.next_due() || next_timeout(); }
  [[nodiscard]] std::int64_t jumps() const { return jumps_; }
  [[nodiscard]] std::int64_t timers_just_fired() const { return just_fired_; }

  /// Whether an item has ever moved because a timeout fired.
  [[nodiscard]] bool timeouts_moved_items() const { return timeouts_moved_items_; }

 private:
  [[nodiscard]] std::optional<Duration> next_timeout() const;  // On the world's clock.
  bool jump(Duration when, SimulatedClock& clock);

  SimulatedClock& world_;
  SimulatedClock* const timeouts_;
  const Duration horizon_;
  std::int64_t events_ = -1;
  std::int64_t jumps_ = 0;
  std::int64_t just_fired_ = 0;
  bool fired_timeouts_ = false;
  bool timeouts_moved_items_ = false;

  struct {
    Duration since{};
    Duration least_jump{};
    int ticks = 0;     // Of the world's timers.
    int attempts = 0;  // Timeouts fired past the horizon.
  } idle_;             // Since an item last moved.
};

}  // namespace backpressure
