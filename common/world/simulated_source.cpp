#include "common/world/simulated_source.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <ranges>
#include <utility>

#include "common/blocks/signal.hpp"

namespace backpressure {

std::optional<Job> SimulatedSource::next() {
  const std::size_t index = cut_short_ ? workload_.items : next_++;
  if (index >= workload_.items) {
    ledger_.input_ended();
    return std::nullopt;
  }
  if (!has_arrived(index)) {
    const auto arrived = std::make_shared<Signal>();
    on_arrival(index, [arrived] { arrived->wake(); });
    arrived->wait();
  } else if (workload_.arrival_of(index) > Duration::zero()) {
    // The backlog is longest just before a take.
    const std::int64_t backlog = arrived_before(clock_.now(), index);
    std::int64_t most = most_upstream_;
    while (most < backlog && !most_upstream_.compare_exchange_weak(most, backlog)) {
    }
  }
  const Job job{.index = index, .id = workload_.id_at(index)};
  ledger_.item_taken(job);
  return job;
}

bool SimulatedSource::ready() const {
  const std::size_t index = next_;
  return index >= workload_.items || has_arrived(index);
}

void SimulatedSource::when_ready(Clock::Callback callback) {
  callbacks_.prepare();
  on_arrival(next_, [this, callback = std::move(callback)]() mutable {
    callbacks_.run(std::move(callback));
  });
}

std::int64_t SimulatedSource::upstream() const {
  return awaited() ? 0 : arrived_before(clock_.now() + Duration(1), next_);
}

// Downloads that end at the same moment come first. The simulated clock fires a timer only at
// rest, so the second timer waits until the strategy has dealt with them.
void SimulatedSource::on_arrival(std::size_t index, Clock::Callback callback) {
  ++takers_;
  const Duration when = arrival_of(index);
  clock_.call_at(when, [this, when, callback = std::move(callback)]() mutable {
    clock_.call_at(when, [this, when, callback = std::move(callback)]() mutable {
      announced_ = std::max(announced_.load(), when);
      --takers_;
      callback();
    });
  });
}

Duration SimulatedSource::arrival_of(std::size_t index) const {
  if (faults_.stall != Stall::every_item) return workload_.arrival_of(index);
  // The first offer arrives at 0 ns, and each doubling of it a nanosecond later than the last.
  return Duration(std::bit_width(index / first_offer));
}

bool SimulatedSource::has_arrived(std::size_t index) const {
  const Duration arrival = arrival_of(index);
  return arrival <= announced_.load() || arrival < clock_.now();
}

// How many items, from `first` on, arrive before `time`.
std::int64_t SimulatedSource::arrived_before(Duration time, std::size_t first) const {
  const auto rest = std::views::iota(static_cast<int>(std::min(first, workload_.items)),
                                     static_cast<int>(workload_.items));
  const auto early = [&](int index) { return arrival_of(static_cast<std::size_t>(index)) < time; };
  return std::ranges::partition_point(rest, early) - rest.begin();
}

}  // namespace backpressure
