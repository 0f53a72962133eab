// bounded_map against its peers. One iteration runs each contender once, so that they take turns
// and a noisy spell hits them all. The counters are medians over the iterations.
#include <algorithm>
#include <chrono>
#include <limits>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "compare/views/text.hpp"
#include "tests/benchmarks/contenders.hpp"
#include "tests/benchmarks/suite.hpp"

namespace backpressure::bench {
namespace {

using namespace std::chrono_literals;

struct Case {
  std::string name;
  Race race;
  Duration cpu{};
};

std::vector<Case> cases() {
  return {
      {"instant/4", {}},
      {"instant/64", {.limit = 64}},
      {"cpu_2us/4", {.length = 100ms}, 2us},
      {"wait_1ms/64", {.limit = 64, .wait = 1ms, .length = 400ms}},
      {"wait_1ms/256", {.limit = 256, .wait = 1ms, .length = 400ms}},
      {"10_items_instant/4", {.items_per_call = 10}},
      {"10_items_wait_1ms/16", {.limit = 16, .wait = 1ms, .items_per_call = 10}},
      {"instant/1", {.limit = 1}},
      {"window_1/4", {.window = 1}},
      {"heavy_tail/16", {.limit = 16, .wait = 250us, .rare_wait = 5ms, .length = 100ms}},
      {"instant_or_1ms/64", {.limit = 64, .rare_wait = 1ms, .length = 100ms}},
      {"slow_sink/16", {.limit = 16, .wait = 1ms, .sink_wait = 100us}},
      {"slow_source/16", {.limit = 16, .wait = 1ms, .source_wait = 100us}},
      {"1MB_results/4", {.result_bytes = 1'000'000}},
      {"1MB_results/2", {.limit = 2, .result_bytes = 1'000'000}},
      {"completion_order/4", {.any_order = true}},
      {"collecting/4", {.collect = true}},
      {"one_core_instant/4", {.one_core = true}},
      {"one_core_cpu_2us/4", {.one_core = true}, 2us},
  };
}

// How many items can compute at once.
int computing_threads(const Race& race) {
  return std::min(race.limit, race.one_core ? 1 : cores());
}

// Only where the work alone sets it. Otherwise 0.
double ideal_seconds(const Case& one) {
  const Race& race = one.race;
  if (race.rare_wait != Duration::zero() || race.items_per_call != 0) return 0;
  return std::max({to_seconds(one.cpu) / computing_threads(race),
                   to_seconds(race.wait) / race.limit, to_seconds(race.source_wait),
                   to_seconds(race.sink_wait)});
}

// A peer is tried with `limit` threads and, if the work never waits, with no more than there are
// cores. The better counts.
std::set<int> thread_counts(const Race& race, Contender contender) {
  const bool waits = race.wait + race.rare_wait != Duration::zero();
  if (contender == Contender::bounded_map || waits) return {race.limit};
  return {race.limit, computing_threads(race)};
}

std::string counter_of(Contender contender) { return fmt::format("{}_ns", to_string(contender)); }

Counters examine(benchmark::State& state, Case one) {
  one.race.cpu_rounds = cpu_rounds_for(one.cpu);
  std::map<std::pair<Contender, int>, std::vector<double>> seconds;
  while (state.KeepRunning()) {
    for (const Contender contender : contenders()) {
      for (const int threads : thread_counts(one.race, contender)) {
        seconds[{contender, threads}].push_back(time_per_item(one.race, contender, threads));
      }
    }
    state.SetIterationTime(to_seconds(one.race.length));
  }

  const double ours = median(seconds.at({Contender::bounded_map, one.race.limit}));
  double fastest_peer = std::numeric_limits<double>::infinity();
  Counters counters;
  for (const auto& [entry, times] : seconds) {
    const double each = median(times);
    double& best = counters.try_emplace(counter_of(entry.first), 1e9 * each).first->second;
    best = std::min(best, 1e9 * each);
    if (entry.first != Contender::bounded_map) fastest_peer = std::min(fastest_peer, each);
  }
  counters["times_fastest_peer"] = fastest_peer / ours;
  if (const double ideal = ideal_seconds(one); ideal > 0) counters["share_of_ideal"] = ideal / ours;
  return counters;
}

std::string summary(const Suite& suite) {
  std::vector<std::vector<std::string>> cells{{"case/limit"}};
  for (const Contender contender : contenders()) cells[0].emplace_back(to_string(contender));
  cells[0].insert(cells[0].end(), {"vs best", "of ideal"});
  for (const Case& one : cases()) {
    Counters counters = suite.counters("peers/" + one.name);
    if (counters.empty()) continue;
    std::vector<std::string>& row = cells.emplace_back(1, one.name);
    for (const Contender contender : contenders()) {
      row.push_back(format_number(counters[counter_of(contender)]));
    }
    const double share = counters["share_of_ideal"];
    row.push_back(fmt::format("{:.2f}x", counters["times_fastest_peer"]));
    row.push_back(share > 0 ? fmt::format("{:.0f}%", 100 * share) : "");
  }
  if (cells.size() == 1) return {};
  const bool has_tbb = std::ranges::count(contenders(), Contender::tbb) > 0;
  return fmt::format("\nAgainst peers, in nanoseconds an item\n\n{}{}",
                     tabulate(cells, "l" + std::string(cells[0].size() - 1, 'r')),
                     has_tbb ? "" : "\noneTBB, often the fastest peer, is not installed.\n");
}

}  // namespace

Summary add_peer_benchmarks(Suite& suite) {
  for (const Case& one : cases()) {
    suite.add("peers/" + one.name, 3,
              [one](benchmark::State& state) { return examine(state, one); });
  }
  return [&suite] { return summary(suite); };
}

}  // namespace backpressure::bench
