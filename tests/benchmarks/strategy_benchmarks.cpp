// The strategies, across limits and across numbers of items.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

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
constexpr Form fixed{"fixed_workers", "fixed"};
constexpr std::array forms{Form{"naive_per_task", "naive", true, false},
                           Form{"semaphore_gate", "gate", true},
                           Form{"token_pool", "tokens", true},
                           fixed,
                           Form{"fixed_workers/streaming", "bounded_map"},
                           Form{"fixed_workers/coroutines", "coroutines"}};
constexpr std::span threaded_forms = std::span(forms).first<forms.size() - 1>();

std::string name_of(std::string_view set, const Form& form, int size) {
  return fmt::format("{}/{}/{}", set, form.name, size);
}

// A column for each form, and a row for each size that was run. Empty if none was.
std::string table(const Suite& suite, const std::string& title, std::string_view set,
                  std::span<const Form> columns, const std::vector<int>& sizes,
                  const Figure& figure) {
  std::string rows;
  for (const int size : sizes) {
    const auto cell = [&](const Form& form) {
      return suite.cell(name_of(set, form, size), figure);
    };
    if (std::ranges::all_of(columns, [&](const Form& form) { return cell(form).empty(); }))
      continue;
    rows += fmt::format("\n{:7}", size);
    for (const Form& form : columns) rows += fmt::format("{:>12}", cell(form));
  }
  std::string head = fmt::format("\n{}\n\n{:7}", title, "");
  for (const Form& form : columns) head += fmt::format("{:>12}", form.heading);
  return rows.empty() ? "" : head + rows + "\n";
}

// Looking at threads takes time from them, so the peaks come from a batch that is not timed.
Counters measure_speed(benchmark::State& state, Batch batch) {
  auto [unused, kept_limit, counters] = run_batch(batch);
  batch.time_only = true;
  const double seconds = iterate(state, [&] { return run_batch(batch).seconds; });
  const auto items = static_cast<double>(batch.items);
  const double at_once = kept_limit ? batch.limit : items;
  const double ideal = std::max(std::ceil(items / at_once) * in_seconds(batch.wait),
                                items * in_seconds(batch.cpu) / std::min<double>(at_once, cores()));
  counters[item_rate] = items / seconds;
  counters["share_of_ideal"] = ideal / seconds;
  return counters;
}

// One kind of work, for every threaded form at every limit.
struct Sweep {
  std::string_view set;
  std::string work;
  Batch batch;
  std::vector<int> limits;

  void add_to(Suite& suite, const Form& form, int limit) const {
    // Starting the workers must count for little, and a thread for each item must fit the budget.
    const int at_once = batch.cpu == 0s ? limit : std::min(limit, cores());
    const Time each = std::max<Time>(batch.wait + batch.cpu, 20us);
    const std::int64_t items = at_once * std::max<std::int64_t>((30ms + at_once * 400us) / each, 2);
    const std::int64_t most = form.thread_per_item ? std::max(1000, 2 * at_once) : 100'000;
    Batch sized = batch;
    sized.strategy = form.name;
    sized.limit = limit;
    sized.items = form.has_limit ? std::min(items, most) : 300;
    suite.add(name_of(set, form, limit), 3,
              [sized](auto& state) { return measure_speed(state, sized); });
  }

  // The smallest limit that reaches 90% of the form's best rate. Empty if the form has not run.
  [[nodiscard]] std::string knee(const Suite& suite, const Form& form) const {
    const auto rate = [&](int at) { return suite.counters(name_of(set, form, at))[item_rate]; };
    const double best = rate(std::ranges::max(limits, {}, rate));
    if (best == 0) return {};
    if (!form.has_limit) return "has no limit";
    const int knee = *std::ranges::find_if(limits, [&](int at) { return rate(at) >= 0.9 * best; });
    return fmt::format("{}{}", knee, knee == limits.back() ? " or more" : "");
  }
};

std::string limits_summary(const Suite& suite, const Sweep& waiting, const Sweep& computing) {
  std::string text;
  for (const Sweep& sweep : {waiting, computing}) {
    text += table(suite, "Items a second by limit, for work that " + sweep.work, sweep.set,
                  threaded_forms, sweep.limits,
                  [](Counters& counters) { return fmt::format("{:.0f}", counters[item_rate]); });
  }
  if (text.empty()) return {};
  constexpr std::string_view row = "{:24}{:>18}{:>18}\n";
  text += "\nHow many threads? The knee is the smallest limit within 90% of the best speed.\n\n" +
          fmt::format(row, fmt::format("cores: {}", cores()), waiting.work, computing.work);
  for (const Form& form : threaded_forms) {
    text += fmt::format(row, form.name, waiting.knee(suite, form), computing.knee(suite, form));
  }
  if (waiting.knee(suite, fixed).empty() || computing.knee(suite, fixed).empty()) return text;
  return text + fmt::format(
                    "\nWith fixed workers, choose a limit of {} for work that computes,\n"
                    "and {} for work that waits, unless the server allows fewer.\n",
                    computing.knee(suite, fixed), waiting.knee(suite, fixed));
}

}  // namespace

Summary add_limit_benchmarks(Suite& suite, const std::vector<int>& limits, Time wait, Time cpu) {
  const auto in_ms = [](Time time) { return fmt::format("{:g} ms", 1e3 * in_seconds(time)); };
  const Sweep waiting{"limits/wait", "waits " + in_ms(wait), {.wait = wait}, limits};
  const Sweep computing{"limits/cpu", "computes " + in_ms(cpu), {.cpu = cpu}, limits};
  for (const Sweep& sweep : {waiting, computing}) {
    for (const Form& form : threaded_forms) {
      for (const int limit : limits) sweep.add_to(suite, form, limit);
    }
  }
  return [&suite, waiting, computing] { return limits_summary(suite, waiting, computing); };
}

Summary add_growth_benchmarks(Suite& suite) {
  const std::vector sizes{100, 1'000, 10'000, 100'000};
  for (const Form& form : forms) {
    for (const int items : sizes) {
      // Nothing piles up unless downloads are slow, so their time is simulated. Threads are real.
      const Batch batch{
          .strategy = form.name, .items = items, .limit = 64, .wait = 3s, .simulated_clock = true};
      suite.add(name_of("growth", form, items), 1, [batch](auto& state) {
        Counters peaks;
        iterate(state, [&] { return seconds_taken([&] { peaks = run_batch(batch).peaks; }); });
        return peaks;
      });
    }
  }
  const Batch million{
      .strategy = forms.back().name, .items = 1'000'000, .limit = 100'000, .wait = 100ms};
  suite.add(fmt::format("million/{}", million.strategy), 1,
            [million](auto& state) { return measure_speed(state, million); });

  return [&suite, sizes] {
    return table(suite, "Peak threads/queue/MB by items, for downloads of 3 s at limit 64",
                 "growth", forms, sizes, [](Counters& peaks) {
                   return fmt::format("{:.0f}/{:.0f}/{:.0f}", peaks["peak_threads"],
                                      peaks["peak_queue"], peaks["peak_memory"] / 1e6);
                 });
  };
}

}  // namespace backpressure::bench
