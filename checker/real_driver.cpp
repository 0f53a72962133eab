// A run on the real clock. Time does not wait for rest, so the quantities are sampled in motion.
#include <algorithm>
#include <chrono>

#include "checker/monitor.hpp"
#include "common/world/real_clock.hpp"

namespace backpressure {

Ending drive_real_clock(Monitor& monitor) {
  using namespace std::chrono_literals;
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
    // Looking takes CPU time from the subject, so spend at most a tenth of the time on it.
    pause = std::clamp<Duration>(10 * (clock.now() - start), stage.options.time_only ? 20ms : 500us,
                                 20ms);

    if (returned && (at_rest || monitor.patience.may_assume_rest())) {
      monitor.sample();
      monitor.figures.elapsed = stage.elapsed;
      monitor.peaks.now.peak.running = stage.ledger.counts().most_running;
      if (const auto ending = monitor.after_return(at_rest)) return *ending;
    } else if (!waiting && !stage.has_returned) {
      if (at_rest && clock.pending() == 0) return Ending::hang;
      if (monitor.patience.ran_out()) return Ending::never_at_rest;
    }
  }
}

}  // namespace backpressure
