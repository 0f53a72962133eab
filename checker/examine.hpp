#pragma once

#include <functional>
#include <optional>
#include <string>

#include <backpressure/check.hpp>

#include "checker/run.hpp"
#include "checker/scenarios.hpp"

namespace backpressure {

/// A verdict, and the runs behind it that are worth drawing.
struct Evidence {
  Verdict verdict;
  Run workload_run;
  /// The scenario that went wrong, and its run, if the workload's own run did not.
  std::optional<Scenario> bad_scenario;
  Run bad_run;

  /// The run that shows the most.
  [[nodiscard]] const Run& telling_run() const { return bad_scenario ? bad_run : workload_run; }
};

struct ExamineOptions {
  bool record = false;  ///< Keep a Recording of the runs in the Evidence.
  /// The subject is a user's own pool: read its memory too, and say where the checker gave up.
  bool for_user = false;
  /// The command that runs the subject on a scenario's workload, for the verdict to quote.
  std::function<std::string(const Workload&)> command_for{};
  Duration patience = default_patience;
};

/// The whole check: the workload, and then the scenarios. `on_progress` follows the workload.
Evidence examine(const Subject& subject, const Workload& workload,
                 const ExamineOptions& options = {}, const OnProgress& on_progress = {});

}  // namespace backpressure
