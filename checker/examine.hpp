#pragma once

#include <optional>

#include <backpressure/check.hpp>

#include "checker/run.hpp"

namespace backpressure {

/// A verdict, and the runs behind it that are worth drawing.
struct Evidence {
  Verdict verdict;
  Run workload_run;
  /// The run in which downloads fail, if it went wrong and the workload's did not.
  std::optional<Run> bad_failing_run;

  /// The run that shows the most.
  [[nodiscard]] const Run& telling_run() const {
    return bad_failing_run ? *bad_failing_run : workload_run;
  }
};

/// The whole check: the workload, a batch with failures, and the stalled runs. `options` and
/// `on_progress` apply to the workload.
Evidence examine(const Subject& subject, const Workload& workload, const RunOptions& options = {},
                 const OnProgress& on_progress = {});

/// The first 4 × limit of 16 × limit downloads fail, with the limit at most 16.
Workload failing_workload(const Workload& workload);

}  // namespace backpressure
