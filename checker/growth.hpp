#pragma once

#include <backpressure/check.hpp>

#include "checker/run.hpp"

namespace backpressure {

struct GrowthFindings {
  Growth running = Growth::unknown;
  Growth live = Growth::unknown;
  Growth waiting = Growth::unknown;
  bool drops_items = false;  ///< What seemed to be waiting was thrown away.
  Run last_run;              ///< The stalled run that decided.
};

/// Stalls every download and offers ever more input, to see what stops growing. Only the limit and
/// the rate of `workload` matter.
GrowthFindings measure_growth(const Subject& subject, const Workload& workload);

/// From outside, an item that was dropped looks like one that waits. So if the queue seemed to
/// grow, this ends a stall, and sees whether all that was taken during it is downloaded.
void look_for_dropped_items(const Subject& subject, const Workload& workload, bool thread_per_item,
                            GrowthFindings& found);

}  // namespace backpressure
