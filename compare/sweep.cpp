#include "compare/sweep.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "compare/progress_line.hpp"
#include "compare/text.hpp"
#include "compare/workload_flags.hpp"

namespace backpressure {
namespace {

std::optional<int> best_limit(const Sweep& sweep) {
  // With equal failures the best throughput is the shortest time, which is known even if it is 0.
  std::vector<std::pair<double, int>> clean;
  for (const SweepPoint& point : sweep.points) {
    if (point.seconds && point.failures == std::ssize(sweep.workload.failing)) {
      clean.emplace_back(*point.seconds, point.limit);
    }
  }
  if (clean.empty()) return std::nullopt;
  const double noise = sweep.workload.clock == ClockKind::real ? 1.05 : 1;
  const double good_enough = std::ranges::min(clean).first * noise;
  return std::ranges::find_if(clean, [&](const auto& run) { return run.first <= good_enough; })
      ->second;
}

}  // namespace

std::vector<int> default_sweep_limits() { return {1, 2, 4, 8, 16, 32, 64}; }

Workload default_sweep_workload() {
  return {.connections = 16, .remote_rate = 8, .body_size = 1'000'000};
}

Sweep sweep(const Strategy& strategy, const Workload& workload, std::span<const int> limits) {
  Sweep result{
      .name = std::string(strategy.name), .workload = workload, .points = {}, .best_limit = {}};
  ProgressLine progress;
  for (const int limit : limits) {
    Workload at_limit = workload;
    at_limit.limit = limit;
    const Run seen =
        run(strategy.subject, at_limit, {}, progress.follow(fmt::format("limit {}", limit)));
    SweepPoint& point = result.points.emplace_back();
    point.limit = limit;
    point.outcome = seen.outcome;
    point.detail = seen.detail;
    if (seen.outcome != Outcome::ok || !seen.figures.elapsed) continue;

    const Counts& counts = seen.figures.counts;
    const double seconds = to_seconds(*seen.figures.elapsed);
    point.seconds = seconds;
    if (seconds > 0)
      point.throughput = static_cast<double>(counts.finished - counts.failed) / seconds;
    point.failures = counts.failed;
    point.bytes_in_flight = seen.figures.peak_bytes_in_flight;
  }
  result.best_limit = best_limit(result);
  return result;
}

std::string sweep_advice(const Sweep& sweep) {
  if (!sweep.best_limit) return "None of these limits finishes without failures.";
  const bool last = *sweep.best_limit == sweep.points.back().limit;
  return fmt::format(
      "Limit {} is the smallest that reaches the best throughput without failures.{}",
      *sweep.best_limit, last ? " It is also the largest tried." : "");
}

std::string sweep_table(const Sweep& sweep) {
  double fastest = 0;
  for (const SweepPoint& point : sweep.points)
    fastest = std::max(fastest, point.throughput.value_or(0));

  std::vector<std::vector<std::string>> cells{
      {"limit", "time", "failures", "in flight", "successes/s"}};
  std::string troubles;
  for (const SweepPoint& point : sweep.points) {
    if (!point.seconds) {
      cells.push_back({std::to_string(point.limit), "?", "?", "?", "?",
                       toned(outcome_in_words(point.outcome), Tone::bad)});
      troubles += wrap(fmt::format("Limit {}: {}", point.limit, point.detail), 2);
      continue;
    }
    cells.push_back({std::to_string(point.limit), format_seconds(*point.seconds),
                     std::to_string(point.failures),
                     sweep.workload.body_size == 0 ? "-" : format_bytes(point.bytes_in_flight),
                     point.throughput ? format_number(*point.throughput) : "-",
                     bar(fastest > 0 ? point.throughput.value_or(0) / fastest : 0, 18) +
                         (point.limit == sweep.best_limit ? toned(" best", Tone::good) : "")});
  }
  return wrap(sweep.name + ": " + describe(sweep.workload, false), 2) + "\n" +
         tabulate(cells, "rrrrrl") + "\n" + troubles + wrap(sweep_advice(sweep));
}

}  // namespace backpressure
