#include "checker/timekeeper.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace backpressure {
namespace {

using namespace std::chrono_literals;

// A strategy's Clock that ticks every microsecond would take too long to reach the horizon.
constexpr int most_idle_ticks = 100'000;

// Code may count its attempts instead of reading the time: "try 100 times, 10 ms apart, then queue
// the item anyway". Doubling reaches the horizon after too few attempts to see that, so timeouts
// then fire exactly: this many more times, or for as long again as the horizon.
constexpr int most_attempts = 3'600;

}  // namespace

bool Timekeeper::advance(const State& state) {
  const Duration now = world_.now();
  if (std::exchange(events_, state.events) != state.events) {
    idle_ = {.since = now};
    timeouts_moved_items_ |= fired_timeouts_;
  }
  const Duration end = state.item_due ? Duration::max() : idle_.since + horizon_;
  std::optional<Duration> timer = world_.next_due();
  if (timer > end || (!state.item_due && idle_.ticks > most_idle_ticks)) timer.reset();

  const std::optional<Duration> timeout = next_timeout();
  if (timeout && *timeout <= end && (!timer || *timeout < *timer)) {
    const Duration span = std::max(*timeout - now, idle_.least_jump);
    idle_.least_jump = std::clamp<Duration>(2 * std::min(span, horizon_), 1ms, horizon_);
    return jump(std::min(now + span, timer.value_or(end)), *timeouts_);
  }
  if (timer) {
    ++idle_.ticks;
    return jump(*timer, world_);
  }
  const bool repeats = idle_.least_jump > Duration::zero();  // A timeout has fired in this spell.
  return timeout && repeats && state.thorough && *timeout <= end + horizon_ &&
         ++idle_.attempts <= most_attempts && jump(*timeout, *timeouts_);
}

std::optional<Duration> Timekeeper::next_timeout() const {
  const auto due = timeouts_ != nullptr ? timeouts_->next_due() : std::nullopt;
  if (!due) return std::nullopt;
  return world_.now() + (*due - timeouts_->now());
}

bool Timekeeper::jump(Duration when, SimulatedClock& clock) {
  const Duration span = when - world_.now();
  world_.skip(span);
  if (timeouts_ != nullptr) timeouts_->skip(span);
  just_fired_ = static_cast<std::int64_t>(clock.fire());
  fired_timeouts_ = &clock == timeouts_;
  ++jumps_;
  return true;
}

}  // namespace backpressure
