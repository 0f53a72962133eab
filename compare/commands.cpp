#include "compare/commands.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compare/catalog.hpp"
#include "compare/compiled_file.hpp"
#include "compare/parse.hpp"
#include "compare/progress_line.hpp"
#include "compare/records.hpp"
#include "compare/report.hpp"
#include "compare/sweep.hpp"
#include "compare/text.hpp"
#include "compare/timeline.hpp"
#include "compare/verdict_table.hpp"

namespace backpressure {
namespace {

// Ignores letter case, `-` for `_` and a trailing `/`, and also accepts the strategy's file.
const Strategy& find_strategy(std::string_view name) {
  std::string clean = normalised(name);
  std::ranges::replace(clean, '-', '_');
  while (clean.ends_with('/')) clean.pop_back();
  if (clean.starts_with("./")) clean.erase(0, 2);

  std::string known;
  for (const Strategy& strategy : catalog()) {
    if (clean == strategy.name || clean == strategy.file()) return strategy;
    known += (known.empty() ? "" : ", ") + std::string(strategy.name);
  }
  throw UsageError("unknown strategy " + in_quotes(name) + "; the names are " + known);
}

Format format_of(const Arguments& arguments) {
  return static_cast<Format>(parse_choice("--format", arguments.format, {"table", "json", "csv"}));
}

std::vector<Strategy> chosen_strategies(const Arguments& arguments) {
  std::vector<Strategy> strategies;
  for (const std::string& name : split_list(arguments.names))
    strategies.push_back(find_strategy(name));
  if (arguments.all) return {catalog().begin(), catalog().end()};
  return strategies.empty() ? headline_strategies() : strategies;
}

// A recording has a history for each item, and a picture must draw each.
Workload workload_to_record(const Arguments& arguments, std::string_view command,
                            std::size_t most) {
  Workload workload = parse_workload(arguments.flags);
  if (workload.items > most) {
    throw UsageError(
        fmt::format("--items must be at most {} for {}, which records every item", most, command));
  }
  return workload;
}

Workload sweep_workload(const Arguments& arguments) {
  return arguments.flags.empty() ? default_sweep_workload() : parse_workload(arguments.flags);
}

std::string_view lesson_for(const Verdict& verdict) {
  if (verdict.running == Growth::grows) return "naive_per_task/README.md";
  if (verdict.live == Growth::grows) return "semaphore_gate/README.md";
  if (verdict.waiting == Growth::grows) return "token_pool/README.md";
  if (verdict.outcome == Outcome::deadlock) return "fixed_workers/pitfalls/README.md";
  return verdict.outcome == Outcome::inconclusive ? "docs/check-your-pool.md"
                                                  : "fixed_workers/README.md";
}

// Article 2's monitor: the thread count, once a second.
OnProgress count_threads_aloud() {
  return [next = Duration(std::chrono::seconds(1))](const Progress& progress) mutable {
    if (progress.time < next) return;
    const auto second = std::chrono::floor<std::chrono::seconds>(progress.time);
    fmt::print("{:>4} s  live threads: {}\n", second.count(), progress.live);
    std::fflush(stdout);
    next = second + std::chrono::seconds(1);
  };
}

}  // namespace

int compare_command(const Arguments& arguments) {
  const Workload workload = parse_workload(arguments.flags);
  const Format format = format_of(arguments);
  const std::vector<Row> rows = measure_all(chosen_strategies(arguments), workload);
  if (format != Format::table) {
    fmt::print("{}", verdict_records(rows, workload, format));
    return 0;
  }
  fmt::print("{}{}", verdict_table(rows, workload), footnote(rows).text());
  return 0;
}

int batch_command(const Arguments& arguments) {
  const Strategy& strategy = find_strategy(arguments.names.at(0));
  Workload workload = parse_workload(arguments.flags);
  for (const std::string& id : split_list(arguments.ids)) workload.ids.push_back(parse_id(id));
  workload.items = workload.ids.size();
  validate(workload);

  // The progress line lasts until the end of this statement, and is wiped before the answer.
  const Run seen =
      run(strategy.subject, workload, {.keep_values = true}, ProgressLine().follow(strategy.name));
  if (seen.outcome != Outcome::ok) {
    fmt::print(stderr, "{}: {}\n", outcome_in_words(seen.outcome), seen.detail);
  } else if (const std::optional<Error>& error = seen.figures.error) {
    fmt::print(stderr, "{} at index {}\n", to_string(*error), error->index);
  } else {
    fmt::print("{}\n", fmt::join(seen.values, ","));
    return 0;
  }
  return 1;
}

int list_command(const Arguments& /*arguments*/) {
  std::vector<std::vector<std::string>> rows;
  for (const Strategy& strategy : catalog()) {
    rows.push_back({std::string(strategy.name), std::string(strategy.summary)});
  }
  fmt::print("{}", tabulate(rows, "ll"));
  return 0;
}

int sweep_command(const Arguments& arguments) {
  const Strategy& strategy =
      find_strategy(arguments.names.empty() ? "fixed_workers" : arguments.names[0]);
  const Workload workload = sweep_workload(arguments);
  const Format format = format_of(arguments);
  const std::vector<int> limits = arguments.limits.empty()
                                      ? default_sweep_limits()
                                      : parse_limits("--limits", arguments.limits);

  const Sweep result = sweep(strategy, workload, limits);
  fmt::print("{}", format == Format::table ? sweep_table(result) : sweep_records(result, format));
  return 0;
}

int show_command(const Arguments& arguments) {
  const Strategy& strategy = find_strategy(arguments.names.at(0));
  const Workload workload = workload_to_record(arguments, "show", 1'000'000);
  const Evidence result = [&] {
    ProgressLine progress;
    const bool real = workload.clock == ClockKind::real;
    return examine(strategy.subject, workload, {.record = true},
                   real ? count_threads_aloud() : progress.follow(strategy.name));
  }();

  const std::size_t width = std::max<std::size_t>(terminal_width(), 40);
  const std::string shown =
      describe(result.bad_failing_run ? failing_workload(workload) : workload);
  fmt::print("{}\n{}\n{}", wrap(fmt::format("{}: {}", strategy.name, shown), 2, width),
             timeline(result.telling_run(), width),
             wrap(verdict_sentence(strategy.name, result.verdict), 2, width));
  return 0;
}

int report_command(const Arguments& arguments) {
  const Workload workload = workload_to_record(arguments, "report", 100'000);
  const std::vector<Strategy> strategies = chosen_strategies(arguments);
  require_writable(arguments.file);

  const std::vector<Row> rows = measure_all(strategies, workload, {.record = true});
  // Without a server in the flags the sweep would have no knee, so it gets the example's.
  const bool has_server = workload.connections != 0 || workload.remote_rate != 0;
  const Sweep limits =
      sweep(find_strategy("fixed_workers"), has_server ? workload : default_sweep_workload(),
            default_sweep_limits());
  write_whole_file(arguments.file, report_page(report_data(rows, workload, limits)));
  fmt::print(stderr, "Wrote {}. Open it in a browser.\n", in_quotes(arguments.file));
  return 0;
}

int check_command(const Arguments& arguments) {
  const Workload workload = parse_workload(arguments.flags);
  const Format format = format_of(arguments);
  const CompiledFile compiled(arguments.file, arguments.compiler_flags);
  const Strategy subject{.name = arguments.file, .summary = {}, .subject = compiled.program()};
  const std::vector<Row> rows = measure_all({&subject, 1}, workload);

  const Verdict& verdict = rows[0].evidence.verdict;
  if (format != Format::table) {
    fmt::print("{}", verdict_records(rows, workload, format));
  } else {
    fmt::print("{}", verdict_table(rows, workload));
    if (!verdict.passed()) fmt::print("\nRead {}\n", lesson_for(verdict));
  }
  return verdict.passed() ? 0 : 1;
}

}  // namespace backpressure
