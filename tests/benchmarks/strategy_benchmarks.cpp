// The catalog's strategies: across limits, and across numbers of items. Every
// batch runs in a process of its own, where the checker verifies its results.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <stdexcept>
#include <string_view>

#include <fmt/format.h>

#include "checker/run.hpp"
#include "compare/catalog.hpp"
#include "compare/views/text.hpp"
#include "tests/benchmarks/suite.hpp"

namespace backpressure::bench {
namespace {

using namespace std::chrono_literals;
using Cells = std::vector<std::vector<std::string>>;

struct Form {
  std::string_view name;
  std::string_view heading;
  bool thread_per_item = false;

  [[nodiscard]] bool keeps_limit() const { return name != "naive_per_task"; }
};
constexpr std::array threaded_forms{
    Form{"naive_per_task", "naive", true}, Form{"semaphore_gate", "gate", true},
    Form{"token_pool", "tokens", true}, Form{"fixed_workers", "fixed"},
    Form{"fixed_workers/streaming", "bounded_map"}};
constexpr std::string_view coroutines = "fixed_workers/coroutines";

struct Batch {
  std::string_view strategy{};
  std::size_t items = 0;
  int limit = 0;
  Duration wait{};
  Duration cpu{};
  ClockKind clock = ClockKind::real;

  [[nodiscard]] Run run(RunOptions options) const {
    options.faults.cpu_rounds = cpu_rounds_for(cpu);
    const Workload workload{.items = items, .limit = limit, .latency = wait, .clock = clock};
    Run seen = backpressure::run(strategy_named(strategy).subject, workload, options);
    if (seen.outcome != Outcome::ok && seen.outcome != Outcome::out_of_threads) {
      throw std::runtime_error(outcome_in_words(seen.outcome) + ": " + seen.detail);
    }
    return seen;
  }

  // A strategy that ignores the limit is held to the ideal of having none.
  [[nodiscard]] double ideal_seconds(std::int64_t most_running) const {
    const auto count = static_cast<double>(items);
    const double at_once = most_running > limit ? count : limit;
    return std::max(std::ceil(count / at_once) * to_seconds(wait),
                    count * to_seconds(cpu) / std::min<double>(at_once, cores()));
  }
};

// All 0 if the batch ran out of threads.
Counters peaks(benchmark::State& state, const Figures& figures) {
  if (!figures.peak.measured) state.SetLabel("out of threads");
  return {{"peak_threads", static_cast<double>(figures.peak.live)},
          {"peak_queue", static_cast<double>(figures.peak.waiting)},
          {"peak_memory", figures.peak.measured ? static_cast<double>(figures.peak_memory) : 0}};
}

Counters measure_cost(benchmark::State& state, const Batch& batch) {
  Figures figures;
  while (state.KeepRunning()) {
    const auto start = std::chrono::steady_clock::now();
    figures = batch.run({}).figures;
    state.SetIterationTime(to_seconds(std::chrono::steady_clock::now() - start));
  }
  return peaks(state, figures);
}

// Looking at threads takes time from them, so the peaks come from a batch that is not timed.
Counters measure_speed(benchmark::State& state, const Batch& batch) {
  const Figures watched = batch.run({}).figures;
  std::vector<double> seconds;
  while (state.KeepRunning()) {
    const std::optional<Duration> elapsed =
        watched.peak.measured ? batch.run({.time_only = true}).figures.elapsed : std::nullopt;
    if (elapsed) seconds.push_back(to_seconds(*elapsed));
    state.SetIterationTime(elapsed ? to_seconds(*elapsed) : 1);
  }
  const double batches_a_second = seconds.empty() ? 0 : 1 / median(seconds);
  Counters counters = peaks(state, watched);
  counters["items_per_second"] = static_cast<double>(batch.items) * batches_a_second;
  counters["share_of_ideal"] = batch.ideal_seconds(watched.peak.running) * batches_a_second;
  return counters;
}

void add_timed(Suite& suite, const std::string& name, int iterations, const Batch& batch) {
  suite.add(name, iterations,
            [batch](benchmark::State& state) { return measure_speed(state, batch); });
}

std::string limit_name(std::string_view work, std::string_view strategy, int limit) {
  return fmt::format("limits/{}/{}/{}", work, strategy, limit);
}

std::string limit_summary(const Suite& suite, std::string_view work, const std::string& title,
                          const std::vector<int>& limits) {
  Cells cells{{"limit"}};
  for (const Form& form : threaded_forms) cells[0].emplace_back(form.heading);
  std::vector<std::pair<double, int>> bars;
  for (const int limit : limits) {
    std::vector<std::string> row{std::to_string(limit)};
    double fastest = 0;
    for (const Form& form : threaded_forms) {
      Counters counters = suite.counters(limit_name(work, form.name, limit));
      const char* no_figure = counters.empty() ? "-" : "out";
      const double rate = counters["items_per_second"];
      row.push_back(rate > 0 ? format_number(rate) : no_figure);
      if (form.keeps_limit()) fastest = std::max(fastest, rate);
    }
    if (fastest == 0) continue;
    cells.push_back(row);
    bars.emplace_back(fastest, limit);
  }
  if (bars.empty()) return {};

  const double best = std::ranges::max(bars).first;
  const int knee =
      std::ranges::find_if(bars, [&](const auto& at) { return at.first >= 0.9 * best; })->second;
  for (std::size_t i = 0; i < bars.size(); ++i) {
    const bool bends = bars[i].second == knee && i + 1 < bars.size();
    cells[i + 1].push_back(bar(bars[i].first / best, 16) + (bends ? " knee" : ""));
  }
  const std::string advice =
      knee == bars.back().second
          ? fmt::format("It is still rising at limit {}, the largest tried.", knee)
          : fmt::format("Limit {} is the smallest that reaches 90% of the best.", knee);
  return fmt::format("\n{}, in items a second\n\n{}\n{}", title, tabulate(cells, "rrrrrrl"),
                     wrap(advice + " A bar is the fastest form that keeps the limit, which naive "
                                   "does not."));
}

std::string cost_row_cell(Counters counters) {
  if (counters.empty()) return "-";
  if (counters["peak_memory"] == 0) return "out of threads";
  return fmt::format("{:.0f}/{:.0f}/{:.0f}", counters["peak_threads"], counters["peak_queue"],
                     counters["peak_memory"] / 1e6);
}

}  // namespace

Summary add_limit_benchmarks(Suite& suite, const std::vector<int>& limits, Duration wait,
                             Duration cpu) {
  // Starting the workers must count for little, and a thread for each item must fit the budget.
  const auto add = [&](std::string_view work, const Form& form, Batch batch, int at_once) {
    const Duration each = std::max<Duration>(batch.wait + batch.cpu, 20us);
    const std::int64_t items = at_once * std::max<std::int64_t>((30ms + at_once * 400us) / each, 2);
    const std::int64_t most = form.thread_per_item ? std::max(1000, 2 * at_once) : 100'000;
    batch.strategy = form.name;
    batch.items = static_cast<std::size_t>(form.keeps_limit() ? std::min(items, most) : 1000);
    add_timed(suite, limit_name(work, form.name, batch.limit), 3, batch);
  };
  for (const Form& form : threaded_forms) {
    for (const int limit : limits) add("wait", form, {.limit = limit, .wait = wait}, limit);
  }
  for (const Form& form : threaded_forms) {
    for (const int limit : limits) {
      add("cpu", form, {.limit = limit, .cpu = cpu}, std::min(limit, cores()));
    }
  }
  return [&suite, limits, wait, cpu] {
    const std::string waiting = "Work that waits " + format_seconds(to_seconds(wait));
    const std::string computing = fmt::format("Work that computes for {} (cores: {})",
                                              format_seconds(to_seconds(cpu)), cores());
    return limit_summary(suite, "wait", waiting, limits) +
           limit_summary(suite, "cpu", computing, limits);
  };
}

Summary add_growth_benchmarks(Suite& suite) {
  // Nothing piles up unless downloads are slow, so their time is simulated. The threads are real.
  static constexpr int limit = 64;
  static constexpr Duration wait = 3s;
  static constexpr std::array<std::size_t, 4> sizes{100, 1'000, 10'000, 100'000};
  static const std::string million = fmt::format("million/{}", coroutines);
  const auto name = [](std::string_view strategy, std::size_t items) {
    return fmt::format("growth/{}/{}", strategy, items);
  };

  std::vector<Form> forms(threaded_forms.begin(), threaded_forms.end());
  forms.push_back({coroutines, "coroutines"});
  for (const Form& form : forms) {
    for (const std::size_t items : sizes) {
      const Batch batch{.strategy = form.name,
                        .items = items,
                        .limit = limit,
                        .wait = wait,
                        .clock = ClockKind::simulated};
      suite.add(name(form.name, items), 1,
                [batch](benchmark::State& state) { return measure_cost(state, batch); });
    }
  }
  add_timed(suite, million, 1,
            {.strategy = coroutines, .items = 1'000'000, .limit = 100'000, .wait = 100ms});

  return [&suite, forms, name] {
    Cells cells{{"items"}};
    for (const std::size_t items : sizes) cells[0].push_back(std::to_string(items));
    for (const Form& form : forms) {
      std::vector<std::string> row{std::string(form.heading)};
      for (const std::size_t items : sizes) {
        row.push_back(cost_row_cell(suite.counters(name(form.name, items))));
      }
      if (std::ranges::count(row, "-") < std::ssize(sizes)) cells.push_back(row);
    }
    std::string text;
    if (cells.size() > 1) {
      text = fmt::format("\nPeak threads/queue/MB, for downloads of {} at limit {}\n\n{}",
                         format_seconds(to_seconds(wait)), limit, tabulate(cells, "lrrrr"));
    }
    if (Counters counters = suite.counters(million); !counters.empty()) {
      text += "\n" + wrap(fmt::format("A million waits of 100 ms on 100,000 coroutines take {} "
                                      "(ideal: 1 s) and {:.0f} MB.",
                                      format_seconds(1e6 / counters["items_per_second"]),
                                      counters["peak_memory"] / 1e6));
    }
    return text;
  };
}

}  // namespace backpressure::bench
