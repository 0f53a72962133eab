// The strategies, across limits and across numbers of items.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

#include <fmt/format.h>

#include "tests/benchmarks/batch.hpp"

namespace backpressure::bench {
namespace {

using namespace std::chrono_literals;

struct Form {
  std::string_view name;
  std::string_view heading;
  bool thread_per_item = false;
  bool has_limit = true;
};
constexpr Form fixed{"fixed_workers", "fixed_workers"};
constexpr Form coroutines{"fixed_workers/coroutines", "coroutines"};
constexpr std::array threaded_forms{Form{"naive_per_task", "naive_per_task", true, false},
                                    Form{"semaphore_gate", "semaphore_gate", true},
                                    Form{"token_pool", "token_pool", true}, fixed,
                                    Form{"fixed_workers/streaming", "bounded_map"}};

// Looking at threads takes time from them, so the peaks come from a batch that is not timed.
Counters measure_speed(benchmark::State& state, Batch batch) {
  auto [unused, kept_limit, counters] = run_batch(batch);
  batch.time_only = true;
  const double seconds = iterate(state, [&] { return run_batch(batch).seconds; });
  const auto items = static_cast<double>(batch.items);
  const double at_once = kept_limit ? batch.limit : items;
  const double ideal = std::max(std::ceil(items / at_once) * in_seconds(batch.wait),
                                items * in_seconds(batch.cpu) / std::min<double>(at_once, cores()));
  counters["items_per_second"] = items / seconds;
  counters["share_of_ideal"] = ideal / seconds;
  return counters;
}

// One kind of work, for every threaded form at every limit.
struct Sweep {
  std::string_view work;
  Batch batch;
  std::vector<int> limits;

  [[nodiscard]] std::string name(const Form& form, int limit) const {
    return fmt::format("limits/{}/{}/{}", work, form.name, limit);
  }

  [[nodiscard]] std::string title() const {
    return work == "wait" ? fmt::format("waits {:g} ms", 1e3 * in_seconds(batch.wait))
                          : fmt::format("computes {:g} ms", 1e3 * in_seconds(batch.cpu));
  }

  void add_to(Suite& suite, const Form& form, int limit) const {
    // Starting the workers must count for little, and a thread for each item must fit the budget.
    const int at_once = work == "wait" ? limit : std::min(limit, cores());
    const Time each = std::max<Time>(batch.wait + batch.cpu, 20us);
    const std::int64_t items = at_once * std::max<std::int64_t>((30ms + at_once * 400us) / each, 2);
    const std::int64_t most = form.thread_per_item ? std::max(1000, 2 * at_once) : 100'000;
    Batch sized = batch;
    sized.strategy = form.name;
    sized.limit = limit;
    sized.items = static_cast<std::size_t>(form.has_limit ? std::min(items, most) : 300);
    suite.add(name(form, limit), 3, [sized](auto& state) { return measure_speed(state, sized); });
  }

  [[nodiscard]] double rate(const Suite& suite, const Form& form, int limit) const {
    return suite.counter(name(form, limit), "items_per_second");
  }

  // The smallest limit that reaches 90% of the form's best rate, or nothing if it has not run.
  [[nodiscard]] std::optional<std::string> knee(const Suite& suite, const Form& form) const {
    const auto rate_at = [&](int limit) { return rate(suite, form, limit); };
    const double best = rate_at(std::ranges::max(limits, {}, rate_at));
    if (best == 0) return std::nullopt;
    if (!form.has_limit) return "has no limit";
    const int knee =
        *std::ranges::find_if(limits, [&](int at) { return rate_at(at) >= 0.9 * best; });
    return fmt::format("{}{}", knee, knee == limits.back() ? " or more" : "");
  }

  [[nodiscard]] std::string table(const Suite& suite) const {
    const auto has_run = [&](const Form& form) { return knee(suite, form).has_value(); };
    if (std::ranges::none_of(threaded_forms, has_run)) return {};
    std::string text = fmt::format("\nItems a second, for work that {}\n\nlimit", title());
    for (const Form& form : threaded_forms) text += fmt::format("{:>15}", form.heading);
    for (const int limit : limits) {
      text += fmt::format("\n{:5}", limit);
      for (const Form& form : threaded_forms) {
        const std::string figure = fmt::format("{:.0f}", rate(suite, form, limit));
        text += fmt::format("{:>15}", suite.cell(name(form, limit), figure));
      }
    }
    return text + "\n";
  }
};

std::string knees(const Suite& suite, const Sweep& waiting, const Sweep& computing) {
  const auto row = [](std::string_view heading, const std::string& left, const std::string& right) {
    return fmt::format("{:16}{:>20}{:>20}\n", heading, left, right);
  };
  std::string text = fmt::format(
      "\nHow many threads? The knee is the smallest limit within 90% of the best speed.\n\n{}",
      row(fmt::format("cores: {}", cores()), waiting.title(), computing.title()));
  for (const Form& form : threaded_forms) {
    text += row(form.heading, waiting.knee(suite, form).value_or("-"),
                computing.knee(suite, form).value_or("-"));
  }
  const auto for_waiting = waiting.knee(suite, fixed);
  const auto for_computing = computing.knee(suite, fixed);
  if (!for_waiting || !for_computing) return text;
  return text + fmt::format(
                    "\nWith fixed workers, choose a limit of {} for work that computes, and {}\n"
                    "for work that waits, unless the server allows fewer.\n",
                    *for_computing, *for_waiting);
}

}  // namespace

Summary add_limit_benchmarks(Suite& suite, const std::vector<int>& limits, Time wait, Time cpu) {
  const Sweep waiting{"wait", {.wait = wait}, limits};
  const Sweep computing{"cpu", {.cpu = cpu}, limits};
  for (const Sweep& sweep : {waiting, computing}) {
    for (const Form& form : threaded_forms) {
      for (const int limit : limits) sweep.add_to(suite, form, limit);
    }
  }
  return [&suite, waiting, computing] {
    const std::string tables = waiting.table(suite) + computing.table(suite);
    return tables.empty() ? tables : tables + knees(suite, waiting, computing);
  };
}

Summary add_growth_benchmarks(Suite& suite) {
  static constexpr std::array<std::size_t, 4> sizes{100, 1'000, 10'000, 100'000};
  const auto name = [](const Form& form, std::size_t items) {
    return fmt::format("growth/{}/{}", form.name, items);
  };
  std::vector<Form> forms(threaded_forms.begin(), threaded_forms.end());
  forms.push_back(coroutines);
  for (const Form& form : forms) {
    for (const std::size_t items : sizes) {
      // Nothing piles up unless downloads are slow, so their time is simulated. Threads are real.
      const Batch batch{
          .strategy = form.name, .items = items, .limit = 64, .wait = 3s, .simulated_clock = true};
      suite.add(name(form, items), 1, [batch](auto& state) {
        Counters peaks;
        iterate(state, [&] { return seconds_taken([&] { peaks = run_batch(batch).peaks; }); });
        return peaks;
      });
    }
  }

  return [&suite, forms, name] {
    std::string text =
        "\nPeak threads/queue/MB, for downloads of 3 s at limit 64\n\nitems         ";
    for (const std::size_t items : sizes) text += fmt::format("{:16}", items);
    bool any_ran = false;
    for (const Form& form : forms) {
      text += fmt::format("\n{:14}", form.heading);
      for (const std::size_t items : sizes) {
        const auto peak = [&](const char* of) { return suite.counter(name(form, items), of); };
        const std::string cell = suite.cell(
            name(form, items), fmt::format("{:.0f}/{:.0f}/{:.0f}", peak("peak_threads"),
                                           peak("peak_queue"), peak("peak_memory") / 1e6));
        any_ran = any_ran || cell != "-";
        text += fmt::format("{:>16}", cell);
      }
    }
    return any_ran ? text + "\n" : "";
  };
}

Summary add_million_benchmark(Suite& suite) {
  const std::string name = fmt::format("million/{}", coroutines.name);
  suite.add(name, 1, [](auto& state) {
    return measure_speed(
        state, {.strategy = coroutines.name, .items = 1'000'000, .limit = 100'000, .wait = 100ms});
  });
  return [&suite, name]() -> std::string {
    const double rate = suite.counter(name, "items_per_second");
    if (rate == 0) return {};
    return fmt::format(
        "\nA million waits of 100 ms on 100,000 coroutines take {:.2f} s and {:.0f} MB.\n",
        1e6 / rate, suite.counter(name, "peak_memory") / 1e6);
  };
}

}  // namespace backpressure::bench
