#include "compare/measure.hpp"

#include <unistd.h>

#include <algorithm>

#include <backpressure/bounded_map.hpp>

#include "compare/terminal.hpp"

namespace backpressure {
namespace {

// Each run has a process and a simulated clock of its own, so runs cannot disturb each other's
// figures. They do share the real clock, and the system's limit on threads.
long runs_at_once(const Workload& workload) {
  if (workload.clock == ClockKind::real || workload.max_threads > Workload().max_threads) return 1;
  long runs = 4;  // Even on fewer cores, since a run spends much of its time waking threads.
  // On Linux this limit counts threads. Half of it is left to the user's other programs.
  if (const long allowed = sysconf(_SC_CHILD_MAX); allowed > 0) {
    runs = std::min(runs, allowed / 2 / static_cast<long>(Workload().max_threads));
  }
  return std::max(runs, 1L);
}

std::optional<int> best_limit(const Sweep& sweep) {
  // The best throughput is the shortest time for each download, which is known even if it is 0.
  std::vector<std::pair<double, int>> clean;
  for (const SweepPoint& point : sweep.points) {
    if (point.seconds && point.run.figures.counts.failed == std::ssize(sweep.workload.failing)) {
      const auto downloads = std::max<std::int64_t>(point.run.figures.counts.finished, 1);
      clean.emplace_back(*point.seconds / static_cast<double>(downloads), point.limit);
    }
  }
  if (clean.empty()) return std::nullopt;
  const double noise = sweep.workload.clock == ClockKind::real ? 1.05 : 1;
  const double good_enough = std::ranges::min(clean).first * noise;
  return std::ranges::find_if(clean, [&](const auto& run) { return run.first <= good_enough; })
      ->second;
}

}  // namespace

Comparison measure_comparison(std::span<const Strategy> strategies, const Workload& workload,
                              WithFootnote footnote, const ExamineOptions& options) {
  const auto is_asked_for = [&](std::string_view name) {
    return std::ranges::count(strategies, name, &Strategy::name) > 0;
  };
  std::vector<Strategy> subjects(strategies.begin(), strategies.end());
  for (const Rewiring& form : rewirings) {
    if (footnote == WithFootnote::yes && is_asked_for(form.headline) && !is_asked_for(form.name)) {
      subjects.insert(subjects.begin(), strategy_named(form.name));  // First: they take longest.
    }
  }

  Comparison result{.workload = workload, .rows = {}};
  ProgressLine progress;
  const auto measure = [&](const Strategy& strategy) {
    return Row{std::string(strategy.name),
               is_asked_for(strategy.name)
                   ? examine(strategy.subject, workload, options, progress.follow(strategy.name))
                   : examine(strategy.subject, {})};
  };
  bounded_map(subjects, {.limit = runs_at_once(workload)}, measure, [&](Row row) {
    (is_asked_for(row.name) ? result.rows : result.rewired).push_back(std::move(row));
  });
  return result;
}

std::vector<Strategy> overload_strategies() {
  std::vector<Strategy> strategies = headline_strategies();
  strategies.push_back(strategy_named("fixed_workers/shedding"));
  return strategies;
}

Overload measure_overload(std::span<const Strategy> strategies, const Workload& workload,
                          const RunOptions& options) {
  ProgressLine progress;
  const auto measure = [&](const Strategy& strategy) {
    return OverloadRow{std::string(strategy.name),
                       run(strategy.subject, workload, options, progress.follow(strategy.name))};
  };
  return {workload, bounded_map(strategies, {.limit = runs_at_once(workload)}, measure)};
}

Sweep measure_sweep(const Strategy& strategy, const Workload& workload,
                    std::span<const int> limits) {
  ProgressLine progress;
  const auto measure = [&](int limit) {
    Workload at_limit = workload;
    at_limit.limit = limit;
    SweepPoint point{limit, run(strategy.subject, at_limit, {},
                                progress.follow("limit " + std::to_string(limit)))};
    const Figures& figures = point.run.figures;
    if (point.run.outcome != Outcome::ok || !figures.elapsed) return point;
    point.seconds = to_seconds(*figures.elapsed);
    const auto successes = static_cast<double>(figures.counts.finished - figures.counts.failed);
    if (*point.seconds > 0) point.throughput = successes / *point.seconds;
    return point;
  };
  Sweep result{.name = std::string(strategy.name),
               .workload = workload,
               .points = bounded_map(limits, {.limit = runs_at_once(workload)}, measure)};
  result.best_limit = best_limit(result);
  return result;
}

}  // namespace backpressure
