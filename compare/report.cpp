// The `report` command: it measures all that the page shows, and writes the page.
#include <algorithm>
#include <cstdio>
#include <functional>

#include <fmt/format.h>

#include "compare/cli/parse.hpp"
#include "compare/commands.hpp"
#include "compare/measure.hpp"
#include "compare/output_file.hpp"
#include "compare/page/page.hpp"

namespace backpressure {
namespace {

// Each scenario in which a row went wrong. `control` is run in it first, for comparison.
std::vector<Mishap> measure_mishaps(const Comparison& batch, const Strategy& control) {
  std::vector<Mishap> mishaps;
  for (const auto& [name, evidence] : batch.rows) {
    const std::optional<Scenario>& scenario = evidence.bad_scenario;
    if (!scenario) continue;
    auto mishap = std::ranges::find(mishaps, scenario->circumstance, &Mishap::circumstance);
    if (mishap == mishaps.end()) {
      // Where downloads throw, the control rightly throws too, which would look like a fault.
      const std::size_t controls = scenario->faults.throwing == 0 ? 1 : 0;
      const Runs runs = measure_overload({&control, controls}, scenario->workload,
                                         {.record = true, .faults = scenario->faults});
      mishap = mishaps.insert(mishap, {scenario->circumstance, runs});
    }
    std::vector<OverloadRow>& rows = mishap->runs.rows;
    if (rows.empty() || rows[0].name != name) rows.push_back({name, evidence.bad_run});
  }
  return mishaps;
}

// The rows that `overload` has by default, or those of `chosen` that are meant to work.
std::vector<Strategy> strategies_to_overload(std::vector<Strategy> chosen) {
  if (std::ranges::equal(chosen, headline_strategies(), {}, &Strategy::name, &Strategy::name)) {
    return overload_strategies();
  }
  std::erase_if(chosen, std::mem_fn(&Strategy::is_pitfall));
  return chosen;
}

// On the real clock, the default overload and sweep would take most of an hour.
Workload on_simulated_clock(Workload workload) {
  workload.clock = ClockKind::simulated;
  return workload;
}

Report measure_report(const Request& request) {
  const Strategy& workers = strategy_named("fixed_workers");
  const Comparison batch =
      measure_comparison(request.strategies, request.batch, WithFootnote::yes, {.record = true});
  return {.batch = batch,
          .mishaps = measure_mishaps(batch, workers),
          .overload = measure_overload(strategies_to_overload(request.strategies),
                                       on_simulated_clock(request.overload), {.record = true}),
          .sweep = measure_sweep(workers, on_simulated_clock(request.sweep), request.limits)};
}

}  // namespace

int report_command(const Request& request) {
  const bool to_file = request.file != "-";
  if (to_file) require_writable(request.file);

  const std::string page = report_page(measure_report(request));
  if (to_file) {
    write_whole_file(request.file, page);
    fmt::print(stderr, "Wrote {}. Open it in a browser.\n", in_quotes(request.file));
  } else {
    fmt::print("{}", page);
  }
  return 0;
}

}  // namespace backpressure
