#include "compare/views/sweep_table.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "compare/views/text.hpp"

namespace backpressure {

std::string sweep_advice(const Sweep& sweep) {
  const char* clean =
      sweep.workload.failing.empty() ? "without failures" : "with no failures but those of --fail";
  if (!sweep.best_limit) return fmt::format("None of these limits finishes {}.", clean);
  const bool last = *sweep.best_limit == sweep.points.back().limit;
  return fmt::format("Limit {} is the smallest that reaches the best throughput {}.{}",
                     *sweep.best_limit, clean, last ? " It is also the largest tried." : "");
}

std::vector<std::string> sweep_cells(const SweepPoint& point, const Workload& workload) {
  const Figures& figures = point.run.figures;
  if (!point.seconds) return {std::to_string(point.limit), "?", "?", "?", "?"};
  return {std::to_string(point.limit), format_seconds(*point.seconds),
          std::to_string(figures.counts.failed),
          workload.body_size == 0 ? "-" : format_bytes(figures.peak_bytes_in_flight),
          point.throughput ? format_number(*point.throughput) : "-"};
}

std::string sweep_table(const Sweep& sweep) {
  double fastest = 0;
  for (const SweepPoint& point : sweep.points)
    fastest = std::max(fastest, point.throughput.value_or(0));

  std::vector<std::vector<std::string>> cells{
      {"limit", "time", "failures", "in flight", "successes/s"}};
  std::string troubles;
  for (const SweepPoint& point : sweep.points) {
    std::vector<std::string>& row = cells.emplace_back(sweep_cells(point, sweep.workload));
    if (point.seconds) {
      row.push_back(bar(fastest > 0 ? point.throughput.value_or(0) / fastest : 0, 18) +
                    (point.limit == sweep.best_limit ? toned(" best", Tone::good) : ""));
    } else {
      row.push_back(toned(outcome_in_words(point.run.outcome), Tone::bad));
      troubles +=
          wrap(fmt::format("Limit {}: {}", point.limit, explained(point.run.detail, point.run)), 2);
    }
  }
  return wrap(sweep.name + ": " + describe(sweep.workload, false), 2) + "\n" +
         tabulate(cells, "rrrrrl") + "\n" + troubles + wrap(sweep_advice(sweep));
}

}  // namespace backpressure
