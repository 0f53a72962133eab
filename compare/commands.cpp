#include "compare/commands.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compare/cli/parse.hpp"
#include "compare/cli/workload_flags.hpp"
#include "compare/compile.hpp"
#include "compare/measure.hpp"
#include "compare/terminal.hpp"
#include "compare/views/overload_table.hpp"
#include "compare/views/records.hpp"
#include "compare/views/sweep_table.hpp"
#include "compare/views/text.hpp"
#include "compare/views/timeline.hpp"
#include "compare/views/verdict_table.hpp"

namespace backpressure {
namespace {

// Prints the thread count once a second, while a run on the real clock lasts.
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

int compare_command(const Request& request) {
  const bool table = request.format == Format::table;
  const Comparison result = measure_comparison(request.strategies, request.batch,
                                               table ? WithFootnote::yes : WithFootnote::no);
  if (table) {
    print_view(verdict_table(result) + footnote(result).text());
    if (std::ranges::equal(request.strategies, headline_strategies(), {}, &Strategy::name,
                           &Strategy::name) &&
        command_line_for({}, request.batch, {}) == "./run") {
      fmt::print("To see what each costs when work keeps arriving: ./run overload\n");
    }
  } else {
    fmt::print("{}", verdict_records(result, request.format));
  }
  return 0;
}

int overload_command(const Request& request) {
  const Overload result = measure_overload(request.strategies, request.overload);
  print_view(request.format == Format::table ? overload_table(result)
                                             : overload_records(result, request.format));
  return 0;
}

int batch_command(const Request& request) {
  const Strategy& strategy = request.strategies.at(0);
  // The progress line lasts until the end of this statement, and is wiped before the answer.
  const Run seen = run(strategy.subject, request.batch, {.keep_values = true},
                       ProgressLine().follow(strategy.name));
  if (seen.outcome != Outcome::ok) {
    fmt::print(stderr, "{}: {}\n", outcome_in_words(seen.outcome), explained(seen.detail, seen));
  } else if (const std::optional<Error>& error = seen.figures.error) {
    fmt::print(stderr, "{} at index {}\n", to_string(*error), error->index);
  } else {
    fmt::print("{}\n", fmt::join(seen.values, ","));
    return 0;
  }
  return 1;
}

int list_command(const Request& /*request*/) {
  std::vector<std::vector<std::string>> rows;
  for (const Strategy& strategy : catalog()) {
    rows.push_back({std::string(strategy.name), std::string(strategy.summary)});
  }
  fmt::print("{}", tabulate(rows, "ll"));
  return 0;
}

int sweep_command(const Request& request) {
  const Sweep result = measure_sweep(request.strategies.at(0), request.sweep, request.limits);
  print_view(request.format == Format::table ? sweep_table(result)
                                             : sweep_records(result, request.format));
  return 0;
}

int show_command(const Request& request) {
  const Strategy& strategy = request.strategies.at(0);
  const bool real = request.batch.clock == ClockKind::real;
  const Row row{std::string(strategy.name),
                examine(strategy.subject, request.batch, {.record = true},
                        real ? count_threads_aloud() : ProgressLine().follow(strategy.name))};
  print_view(timeline(row, request.batch, terminal_size()));
  return 0;
}

int check_command(const Request& request) {
  if (!has_kernel_view()) {
    throw UsageError(
        "check needs Linux with a working /proc, because only the kernel can see what your pool's "
        "threads wait for");
  }
  const auto command_for = [&](const Workload& workload) {
    const std::string line =
        command_line_for({"check", request.file}, workload, request.compiler_flags);
    return request.format == Format::table ? "\n" + line + "\n" : line;
  };
  const Comparison result = [&] {
    const ScratchFolder folder;
    const Strategy subject{.name = request.file,
                           .summary = {},
                           .subject = compile(request.file, request.compiler_flags, folder)};
    return measure_comparison({&subject, 1}, request.batch, WithFootnote::no,
                              {.for_user = true, .command_for = command_for});
  }();

  const Verdict& verdict = result.rows.at(0).evidence.verdict;
  if (request.format != Format::table) {
    fmt::print("{}", check_records(result, request.format));
  } else {
    print_view(verdict_table(result));
    if (!verdict.passed()) fmt::print("\nRead {}\n", lesson_for(verdict));
  }
  return verdict.passed() ? 0 : 1;
}

}  // namespace backpressure
