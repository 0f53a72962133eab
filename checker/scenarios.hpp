#pragma once

#include <string>
#include <vector>

#include "common/world/workload.hpp"

namespace backpressure {

/// One of the runs behind a verdict, besides the user's own workload.
struct Scenario {
  std::string circumstance;  ///< Completes "In this run ...".
  Workload workload;
  Faults faults{};
  bool always = false;  ///< It is run even if the subject has already failed.

  /// Whether the program's flags can describe it.
  [[nodiscard]] bool has_flags() const {
    return faults.stall == Stall::none && faults.throwing == 0;
  }
};

/// In the order in which they are run. They take the limit (at most 16, so that a verdict costs
/// the same at any limit), the latency and the strategies' settings from `workload`.
std::vector<Scenario> scenarios_for(const Workload& workload);

}  // namespace backpressure
