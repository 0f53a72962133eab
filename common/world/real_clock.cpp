#include "common/world/real_clock.hpp"

#include <algorithm>
#include <deque>
#include <iterator>
#include <utility>

namespace backpressure {

RealClock::RealClock()
    : thread_([this, ticket = census::Ticket()](const std::stop_token& stop) mutable {
        ticket.claim();
        keep_time(stop);
      }) {}

bool RealClock::sleep_until(Duration when, const std::stop_token& stop) {
  ++pending_;
  if (when > now()) Signal().wait(stop, start_ + when);
  --pending_;
  return !stop.stop_requested();
}

void RealClock::call_at(Duration when, Callback callback) {
  ++pending_;
  const std::lock_guard lock(mutex_);
  if (!spent_.empty()) spent_.pop_back();
  new_timers_.push_back({.when = when, .fire = std::move(callback)});
  if (when < wake_at_) {
    wake_at_ = when;
    if (earlier_timer_) std::exchange(earlier_timer_, nullptr)->wake();
  }
}

void RealClock::keep_time(const std::stop_token& stop) {
  // Downloads of equal length fall due in the order they began, and a plain queue holds those.
  // Only a timer that is out of order pays for the heap.
  std::deque<Timer> in_order;
  std::vector<Timer> heap;
  const auto next_in_order = [&] { return in_order.empty() ? Duration::max() : in_order[0].when; };
  const auto next_in_heap = [&] { return heap.empty() ? Duration::max() : heap[0].when; };
  const auto next_due = [&] { return std::min(next_in_order(), next_in_heap()); };

  std::vector<Timer> arrivals;
  std::vector<Callback> fired;
  while (!stop.stop_requested()) {
    {
      std::unique_lock lock(mutex_);
      std::ranges::move(fired, std::back_inserter(spent_));
      wake_at_ = next_due();
      for (const Timer& timer : new_timers_) wake_at_ = std::min(wake_at_, timer.when);
      if (const Duration planned = wake_at_; planned > now()) {
        const auto signal = earlier_timer_ = std::make_shared<Signal>();
        lock.unlock();
        signal->wait(stop, planned == Duration::max() ? Signal::Deadline() : start_ + planned);
        lock.lock();
      }
      arrivals.swap(new_timers_);
    }
    for (Timer& timer : arrivals) {
      if (in_order.empty() || in_order.back().when <= timer.when) {
        in_order.push_back(std::move(timer));
      } else {
        heap.push_back(std::move(timer));
        std::ranges::push_heap(heap, std::greater{}, &Timer::when);
      }
    }
    arrivals.clear();

    fired.clear();
    for (const Duration time = now(); next_due() <= time; fired.back()()) {
      if (next_in_order() <= next_in_heap()) {
        fired.push_back(std::move(in_order.front().fire));
        in_order.pop_front();
      } else {
        std::ranges::pop_heap(heap, std::greater{}, &Timer::when);
        fired.push_back(std::move(heap.back().fire));
        heap.pop_back();
      }
    }
    pending_ -= fired.size();
  }
}

}  // namespace backpressure
