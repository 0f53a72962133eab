// A run on the simulated clock. Each time that the process comes to rest, the driver reads the
// quantities and moves the clock on. When nothing can move any more, it lifts the stall if there is
// one, and otherwise the run is over.
#include <algorithm>
#include <chrono>
#include <utility>

#include "checker/growth.hpp"
#include "checker/monitor.hpp"
#include "checker/timekeeper.hpp"

namespace backpressure {
namespace {

using namespace std::chrono_literals;

// A subject that polls spends many jumps of the clock on each item that it takes during a stall.
constexpr std::int64_t most_jumps = 20'000;
// A rest that had to be assumed took milliseconds, so it counts as this many jumps of the clock.
constexpr std::int64_t jumps_per_assumed_rest = 25;
// Where the allocator cannot show that a backlog is really there, this much of it is cleared.
constexpr std::int64_t longest_backlog_to_clear = 51'200;

class SimulatedDriver {
 public:
  explicit SimulatedDriver(Monitor& monitor)
      : monitor_(monitor),
        stage_(monitor.stage),
        time_(dynamic_cast<SimulatedClock&>(*stage_.clock), monitor.timeouts,
              std::max<Duration>(1h, 2 * stage_.workload.period)),
        stall_(stage_.options.faults.stall) {}

  Ending drive() {
    // Everyone is waiting for us, so look again soon after each jump.
    for (Duration pause{};; pause = std::clamp<Duration>(pause * 3 / 2, 25us, 1ms)) {
      const std::int64_t jumps = time_.jumps();
      const bool at_rest = monitor_.look(pause, jumps) == Activity::at_rest;
      // Threads that the clock has just woken may be leaving while their successors start.
      const std::int64_t leaving = std::min(time_.timers_just_fired(), monitor_.peaks.last.live);
      std::optional<Ending> ending = monitor_.cut_off(at_rest ? 0 : leaving);
      if (ending == Ending::thread_budget && stall_ == Stall::every_item) return leapt();
      if (!ending && backlog_is_real()) ending = Ending::well;
      if (!ending && (at_rest || monitor_.patience.may_assume_rest())) ending = step(at_rest);
      if (ending) return *ending;
      if (time_.jumps() != jumps) pause = {};
    }
  }

 private:
  std::optional<Ending> step(bool at_rest) {
    const Counts counts = stage_.ledger.counts();
    if (stage_.has_returned) return after_return(counts, at_rest);
    const bool doubled = monitor_.sample();
    if (!at_rest && std::exchange(events_, counts.events()) != counts.events()) ++assumed_rests_;
    if (!at_rest && stall_ == Stall::none && monitor_.patience.run_is_long())
      return Ending::never_at_rest;

    if (stall_ == Stall::every_item && doubled && has_seen_enough())
      return judge_stall(true, at_rest);
    if (advance(counts, at_rest)) return std::nullopt;

    const bool took_all = std::cmp_equal(counts.taken, stage_.workload.items);
    const bool may_yet_move = !at_rest && !monitor_.patience.ran_out();
    if (may_yet_move && (!took_all || stall_ == Stall::none)) return std::nullopt;
    if (stall_ == Stall::every_item) return judge_stall(took_all, at_rest);
    if (stall_ == Stall::first_item) return lift_stall();
    if (!at_rest) return Ending::never_at_rest;
    return time_.has_timers() ? Ending::hang_with_timers : Ending::hang;
  }

  std::optional<Ending> after_return(const Counts& counts, bool at_rest) {
    if (!std::exchange(seen_return_, true)) {
      monitor_.sample();
      if (exact_) monitor_.figures.elapsed = stage_.elapsed;
    }
    const std::optional<Ending> ending = monitor_.after_return(at_rest);
    // A timer of its own may yet download an item that is missing, or retry one that has failed.
    const bool may_leak =
        !ending || ending == Ending::dropped_items || (ending == Ending::well && counts.failed > 0);
    return may_leak && advance(counts, at_rest) ? std::nullopt : ending;
  }

  bool advance(const Counts& counts, bool at_rest) {
    const bool item_due = stage_.source.awaited() || counts.running() > stage_.downloader.stalled();
    const std::int64_t lifted = stall_ == Stall::none ? 1 : 0;  // Lifting a stall is an event too.
    const bool moved = time_.advance({.events = counts.events() + lifted,
                                      .item_due = item_due,
                                      .thorough = at_rest && !stage_.has_returned});
    exact_ = exact_ && (at_rest || !moved);
    return moved;
  }

  // Whether to stop offering input before the ceiling of items.
  [[nodiscard]] bool has_seen_enough() const {
    const Peaks& peaks = monitor_.peaks;
    const std::int64_t jumps = time_.jumps() + (jumps_per_assumed_rest * assumed_rests_);
    const bool slow = jumps >= most_jumps ||
                      (peaks.full.items >= slow_item_ceiling && jumps >= peaks.full.items / 2);
    return threads_pile_up(peaks.half.peak.live, peaks.full.peak.live) ||
           (peaks.half.items > 0 && (slow || monitor_.patience.run_is_long()));
  }

  std::optional<Ending> judge_stall(bool still_taking, bool at_rest) {
    const Peaks& peaks = monitor_.peaks;
    // A few more threads are no growth: the subject may add them late, up to its limit or so.
    const auto threads = [&](std::int64_t Peak::* quantity) {
      const std::int64_t half = peaks.half.peak.*quantity;
      const std::int64_t full = peaks.full.peak.*quantity;
      const bool steady_rise =
          peaks.half.peak.running > 0 && rose(half, full) && full > 2L * stage_.workload.limit;
      const bool risen = steady_rise || threads_pile_up(half, peaks.now.peak.*quantity);
      return growth_of(still_taking && risen, at_rest);
    };
    Stalled& stalled = note_stall();
    stalled.running = threads(&Peak::running);
    stalled.live = threads(&Peak::live);
    stalled.waiting =
        growth_of(still_taking && rose(peaks.half.peak.waiting, peaks.now.peak.waiting), at_rest);

    if (stalled.running == Growth::grows || stalled.live == Growth::grows) return Ending::well;
    if (stalled.waiting == Growth::grows) {
      // From outside, an item that was dropped looks like one that waits. Memory tells them apart
      // if it has grown by an id for each item. If not, see whether the backlog is downloaded.
      if (bytes_per_item(peaks) >= sizeof(Job::id)) return Ending::well;
    } else if (!at_rest) {
      return Ending::never_at_rest;
    }
    // To have stopped proves a bound only if it stopped on purpose, and not on its way out with an
    // exception. So the input and the stall both end here, and it has to finish what it has taken.
    stage_.source.cut_short();
    return lift_stall();
  }

  // It ran into the thread budget between two readings.
  Ending leapt() {
    Stalled& stalled = note_stall();
    stalled.live = Growth::grows;
    if (stalled.counts.most_running >= thread_ceiling) stalled.running = Growth::grows;
    return Ending::well;
  }

  Stalled& note_stall() {
    return monitor_.figures.stalled = {.counts = stage_.ledger.counts(),
                                       .after_timeouts = time_.timeouts_moved_items()};
  }

  std::optional<Ending> lift_stall() {
    stall_ = Stall::none;
    stage_.downloader.lift_stall();
    return std::nullopt;
  }

  // Whether enough of a backlog has been downloaded to believe in the rest. All of it would take
  // seconds if each item starts a thread. Without an allocator to ask, every endless queue has to
  // be cleared, so that is cut short too.
  [[nodiscard]] bool backlog_is_real() const {
    if (monitor_.figures.stalled.waiting != Growth::grows) return false;
    const Counts counts = stage_.ledger.counts();
    return counts.threads_used > thread_ceiling ||
           (!monitor_.peaks.full.bytes && counts.finished > longest_backlog_to_clear);
  }

  Monitor& monitor_;
  Stage& stage_;
  Timekeeper time_;
  Stall stall_;        // Becomes `none` when the stall is lifted.
  bool exact_ = true;  // The clock has moved only at true rest.
  bool seen_return_ = false;
  std::int64_t events_ = 0;
  std::int64_t assumed_rests_ = 0;
};

}  // namespace

Ending drive_simulated_clock(Monitor& monitor) { return SimulatedDriver(monitor).drive(); }

}  // namespace backpressure
