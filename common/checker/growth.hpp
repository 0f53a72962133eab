#pragma once

#include <backpressure/check.hpp>

#include "common/checker/run.hpp"

namespace backpressure {

struct GrowthFindings {
  Growth running = Growth::unknown;
  Growth live = Growth::unknown;
  Growth waiting = Growth::unknown;
  Observation last_run;  ///< The stalled run that decided.
};

/// Stalls every download and offers ever more input, to see what stops growing. Only the limit and
/// the rate of `workload` matter.
GrowthFindings measure_growth(const Subject& subject, const Workload& workload);

}  // namespace backpressure
