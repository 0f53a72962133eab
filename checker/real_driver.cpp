// A run on the real clock. Time does not wait for rest, so the quantities are sampled in motion.
#include <algorithm>
#include <chrono>

#include "checker/monitor.hpp"
#include "common/world/real_clock.hpp"

namespace backpressure {

namespace {

using namespace std::chrono_literals;

// Looking takes CPU time from the subject, so at most a tenth of the time is spent on it.
Duration pause_after(Duration look, const RunOptions& options) {
  return options.time_only ? 20ms : std::clamp<Duration>(10 * look, 500us, 20ms);
}

std::optional<Ending> after_return(Monitor& monitor, bool at_rest) {
  if (!at_rest && !monitor.patience.may_assume_rest()) return std::nullopt;
  monitor.sample();
  monitor.figures.elapsed = monitor.stage.elapsed;
  monitor.peaks.now.peak.running = monitor.stage.ledger.counts().most_running;
  return monitor.after_return(at_rest);
}

}  // namespace

Ending drive_real_clock(Monitor& monitor) {
  Stage& stage = monitor.stage;
  const auto& clock = dynamic_cast<const RealClock&>(*stage.clock);
  const Duration longest_gap = std::min<Duration>(100ms, stage.workload.latency);
  Duration pause = 500us;
  for (std::int64_t waits = 0;;) {
    // Waiting for a download or a timer is not being stuck, so it counts as progress.
    const bool waiting = clock.pending() > 0 || stage.ledger.counts().running() > 0;
    const bool returned = stage.has_returned;
    if (waiting && !returned) ++waits;
    const Duration start = clock.now() + pause;
    const Activity activity = monitor.look(pause, waits);
    const bool at_rest = activity == Activity::at_rest;
    if (const auto ending = monitor.cut_off()) return *ending;
    if (activity != Activity::busy || clock.now() - monitor.peaks.last.time > longest_gap) {
      monitor.sample();
    }
    pause = pause_after(clock.now() - start, stage.options);

    if (const auto ending = returned ? after_return(monitor, at_rest) : std::nullopt)
      return *ending;
    if (waiting || stage.has_returned) continue;
    if (at_rest && clock.pending() == 0) return Ending::hang;
    if (monitor.patience.ran_out()) return Ending::never_at_rest;
  }
}

}  // namespace backpressure
