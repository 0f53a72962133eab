#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <backpressure/batch.hpp>

#include "common/world/callback_thread.hpp"
#include "common/world/clock.hpp"
#include "common/world/ledger.hpp"
#include "common/world/workload.hpp"

namespace backpressure {

/// While every download is stalled, the source offers this many items, and twice as many each time
/// that the strategy has come to rest. So the checker sees what each doubling adds.
inline constexpr std::int64_t first_offer = 25;

/// Offers a workload's items, each from its time of arrival. An item does not exist until it is
/// taken, so input that a strategy leaves here costs nothing.
class SimulatedSource final : public Source {
 public:
  SimulatedSource(const Workload& workload, const Faults& faults, Clock& clock, Ledger& ledger,
                  CallbackThread& callbacks)
      : workload_(workload),
        faults_(faults),
        clock_(clock),
        ledger_(ledger),
        callbacks_(callbacks) {}

  std::optional<Job> next() override;
  void refuse(const Job& job) override { ledger_.item_refused(job); }
  [[nodiscard]] bool ready() const override;
  void when_ready(Clock::Callback callback) override;

  /// Ends the input after what has been taken.
  void cut_short() { cut_short_ = true; }

  /// Whether the strategy is waiting for an item to arrive.
  [[nodiscard]] bool awaited() const { return takers_ > 0; }

  /// Items that have arrived and have not been taken: now, and the most that a taker has found.
  [[nodiscard]] std::int64_t upstream() const;
  [[nodiscard]] std::int64_t most_upstream() const { return most_upstream_; }

 private:
  void on_arrival(std::size_t index, Clock::Callback callback);
  [[nodiscard]] Duration arrival_of(std::size_t index) const;
  [[nodiscard]] bool has_arrived(std::size_t index) const;
  [[nodiscard]] std::int64_t arrived_before(Duration time, std::size_t first) const;

  const Workload& workload_;
  const Faults& faults_;
  Clock& clock_;
  Ledger& ledger_;
  CallbackThread& callbacks_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> cut_short_ = false;
  std::atomic<int> takers_ = 0;
  std::atomic<Duration> announced_{};  // The latest moment whose arrivals may be taken.
  std::atomic<std::int64_t> most_upstream_ = 0;
};

}  // namespace backpressure
