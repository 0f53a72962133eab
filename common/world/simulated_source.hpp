#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <utility>

#include <backpressure/batch.hpp>

#include "common/world/clock.hpp"
#include "common/world/ledger.hpp"
#include "common/world/workload.hpp"

namespace backpressure {

/// Offers a workload's items, each from its time of arrival. An item does not exist until it is
/// taken, so input that a strategy leaves here costs nothing.
class SimulatedSource final : public Source {
 public:
  SimulatedSource(const Workload& workload, Clock& clock, Ledger& ledger)
      : workload_(workload), clock_(clock), ledger_(ledger) {}

  std::optional<Job> next() override {
    const std::size_t index = cut_short_ ? workload_.items : next_++;
    if (index >= workload_.items) {
      ledger_.input_ended();
      return std::nullopt;
    }
    if (!has_arrived(index)) clock_.sleep_until(workload_.arrival_of(index), {});
    const Job job{.index = index, .id = workload_.id_at(index)};
    ledger_.item_taken(job);
    return job;
  }

  [[nodiscard]] bool ready() const override {
    const std::size_t index = next_;
    return index >= workload_.items || has_arrived(index);
  }

  void when_ready(Clock::Callback callback) override {
    clock_.call_at(workload_.arrival_of(next_), std::move(callback));
  }

  /// Ends the input after what has been taken.
  void cut_short() { cut_short_ = true; }

 private:
  [[nodiscard]] bool has_arrived(std::size_t index) const {
    return workload_.traffic == Traffic::steady || workload_.arrival_of(index) <= clock_.now();
  }

  const Workload& workload_;
  Clock& clock_;
  Ledger& ledger_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> cut_short_ = false;
};

}  // namespace backpressure
