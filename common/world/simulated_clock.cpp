#include "common/world/simulated_clock.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "common/blocks/signal.hpp"

namespace backpressure {

bool SimulatedClock::sleep_until(Duration when, const std::stop_token& stop) {
  const auto signal = std::make_shared<Signal>();
  const Timer timer = set(when, [signal] { signal->wake(); });
  signal->wait(stop);
  if (!stop.stop_requested()) return true;
  cancel(timer);
  return false;
}

SimulatedClock::Timer SimulatedClock::set(Duration when, Callback callback) {
  const std::lock_guard lock(mutex_);
  const Timer timer{std::max(when, now()), timers_set_++};
  timers_.emplace_hint(timers_.end(), timer, std::move(callback));
  return timer;
}

void SimulatedClock::cancel(const Timer& timer) {
  const std::lock_guard lock(mutex_);
  timers_.erase(timer);
}

std::optional<Duration> SimulatedClock::next_due() const {
  const std::lock_guard lock(mutex_);
  if (timers_.empty()) return std::nullopt;
  return std::max(timers_.begin()->first.first, now());
}

void SimulatedClock::skip(Duration span) {
  const std::lock_guard lock(mutex_);
  now_ = now() + span;
}

std::size_t SimulatedClock::fire() {
  std::vector<Callback> due;
  {
    const std::lock_guard lock(mutex_);
    while (!timers_.empty() && timers_.begin()->first.first <= now()) {
      due.push_back(std::move(timers_.extract(timers_.begin()).mapped()));
    }
  }
  for (Callback& callback : due) callback();
  return due.size();
}

std::size_t SimulatedClock::advance() {
  skip(next_due().value_or(now()) - now());
  return fire();
}

}  // namespace backpressure
