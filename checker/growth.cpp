#include "checker/growth.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace backpressure {
namespace {

constexpr std::int64_t thread_ceiling = 400;
constexpr std::size_t item_ceiling = 51'200;  // thread_ceiling, doubled seven times.
constexpr std::size_t thread_budget = 1'000;  // For a subject that leaps past the ceiling.

// The input doubled, so a quantity that follows it cannot have risen by only a little.
bool rose(std::int64_t before, std::int64_t after) {
  return after > before + std::max<std::int64_t>(before / 8, 2);
}

// Rising can be seen. Staying put has to be proved.
Growth growth(bool has_risen, const Figures& figures) {
  if (has_risen) return Growth::grows;
  return figures.proved ? Growth::bounded : Growth::unknown;
}

// The run did not come to rest with the subject's downloads stalled.
bool spoiled(const Run& run) {
  const bool held_a_download = run.figures.counts.running() > 0;
  return !run.figures.peak.measured || (run.outcome != Outcome::ok && !held_a_download);
}

Workload stalled_workload(const Workload& workload, std::size_t items) {
  return {.items = items,
          .limit = workload.limit,
          .latency = Duration::zero(),
          .period = workload.period,
          .burst = workload.burst,
          .max_threads = thread_budget,
          .stalled = true};
}

}  // namespace

GrowthFindings measure_growth(const Subject& subject, const Workload& workload) {
  Workload stalled = stalled_workload(workload, thread_ceiling / 2);
  GrowthFindings found;
  Peak half;  // The peaks with half as much input, if that has been tried.
  while (true) {
    found.last_run = run(subject, stalled);
    const Figures& figures = found.last_run.figures;
    const Peak peak = figures.peak;

    if (found.last_run.outcome == Outcome::out_of_threads && figures.hit_thread_budget) {
      found.live = Growth::grows;
      if (figures.counts.most_running >= thread_ceiling) found.running = Growth::grows;
      found.last_run.outcome = Outcome::ok;  // Our ceiling, not the workload's: that is a verdict.
      return found;
    }
    if (spoiled(found.last_run)) return found;

    if (std::cmp_less(figures.counts.taken, stalled.items)) {
      found.running = found.live = found.waiting = growth(false, figures);
      return found;
    }
    const bool threads_rose = half.measured && rose(half.live, peak.live);
    if (stalled.items == item_ceiling || (threads_rose && peak.live >= thread_ceiling)) {
      found.running = growth(rose(half.running, peak.running), figures);
      found.live = growth(threads_rose, figures);
      found.waiting = growth(rose(half.waiting, peak.waiting), figures);
      return found;
    }
    // Items are cheap and threads are not: once threads have settled, leap to the last two rungs.
    const bool leap = half.measured && !threads_rose && stalled.items < item_ceiling / 2;
    half = leap ? Peak{} : peak;
    stalled.items = leap ? item_ceiling / 2 : 2 * stalled.items;
  }
}

void look_for_dropped_items(const Subject& subject, const Workload& workload, bool thread_per_item,
                            GrowthFindings& found) {
  if (found.waiting != Growth::grows || found.live != Growth::bounded) return;
  // Starting a thread for each of the ceiling's items would take seconds.
  Workload stalled = stalled_workload(workload, thread_per_item ? thread_ceiling : item_ceiling);
  stalled.clear_backlog = true;
  Run cleared = run(subject, stalled);
  if (cleared.outcome != Outcome::wrong_result || cleared.figures.dropped == 0) return;
  found.waiting = Growth::unknown;
  found.drops_items = true;
  found.last_run = std::move(cleared);
}

}  // namespace backpressure
