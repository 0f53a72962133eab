#include "common/world/simulated_clock.hpp"

#include <algorithm>
#include <memory>

#include "common/blocks/signal.hpp"

namespace backpressure {

bool SimulatedClock::sleep_until(Duration when, const std::stop_token& stop) {
  const auto signal = std::make_shared<Signal>();
  const Key key = add(when, {.fire = [signal] { signal->wake(); }, .sleeper = identify_()});
  // Whoever stops the sleep also removes its timer, so `sleepers` never lists a woken thread.
  const std::stop_callback on_stop(stop, [&] {
    {
      const std::lock_guard lock(mutex_);
      timers_.erase(key);
    }
    signal->wake();
  });
  signal->wait({});
  return !stop.stop_requested();
}

void SimulatedClock::call_at(Duration when, Callback callback) {
  add(when, {.fire = std::move(callback), .sleeper = std::nullopt});
}

std::optional<Duration> SimulatedClock::next_due() const {
  const std::lock_guard lock(mutex_);
  if (timers_.empty()) return std::nullopt;
  return timers_.begin()->first.first;
}

std::size_t SimulatedClock::advance() {
  std::vector<Callback> due;
  {
    const std::lock_guard lock(mutex_);
    if (!timers_.empty()) now_ = timers_.begin()->first.first;
    while (!timers_.empty() && timers_.begin()->first.first == now()) {
      due.push_back(std::move(timers_.begin()->second.fire));
      timers_.erase(timers_.begin());
    }
  }
  for (Callback& fire : due) fire();
  return due.size();
}

std::uint64_t SimulatedClock::timers_set() const {
  const std::lock_guard lock(mutex_);
  return timers_set_;
}

std::vector<ThreadId> SimulatedClock::sleepers(std::uint64_t timers) const {
  std::vector<ThreadId> threads;
  const std::lock_guard lock(mutex_);
  for (const auto& [key, timer] : timers_) {
    if (timer.sleeper && key.second < timers) threads.push_back(*timer.sleeper);
  }
  return threads;
}

SimulatedClock::Key SimulatedClock::add(Duration when, Timer timer) {
  const std::lock_guard lock(mutex_);
  const Key key{std::max(when, now()), timers_set_++};
  timers_.emplace_hint(timers_.end(), key, std::move(timer));
  return key;
}

}  // namespace backpressure
