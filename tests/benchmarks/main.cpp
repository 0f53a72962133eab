// Google Benchmark takes its own flags first, and what is left is ours.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "checker/run.hpp"
#include "compare/cli/parse.hpp"
#include "tests/benchmarks/suite.hpp"

namespace backpressure::bench {
namespace {

// Growth to 100,000 items would add half as much again to the time.
constexpr const char* default_filter = "^limits/|^growth/.*/(100|1000|10000)/";

void print_help() {
  std::puts(
      "How many threads suit this machine, and what grows with the input.\n\n"
      "  --limits 1,2,4,...,256   the limits to try\n"
      "  --latency 1ms            how long each item of the waiting work waits\n"
      "  --cpu 100us              how long each item of the CPU work computes\n\n"
      "The sets limits and growth run by default. Choose one of those, or million,\n"
      "peers or all, with --benchmark_filter.\n");
  benchmark::PrintDefaultHelp();
}

// Stands in for Google Benchmark's wide table, with one short line for each strategy of a set.
class ProgressReporter : public benchmark::ConsoleReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    const std::string& name = runs.front().run_name.function_name;
    const std::string group = name.substr(0, name.rfind('/'));
    if (std::exchange(group_, group) != group) fmt::print(stderr, "Measuring {}\n", group);
  }

  std::string group_;
};

int run_benchmarks(int argc, char** argv) {
  const std::vector<std::string_view> words(argv, argv + argc);
  const auto given = [&](std::string_view flag) {
    return std::ranges::any_of(words, [&](auto word) { return word.starts_with(flag); });
  };
  benchmark::Initialize(&argc, argv, print_help);

  std::string limits = "1,2,4,8,16,32,64,128,256";
  std::string latency = "1ms";
  std::string cpu = "100us";
  CLI::App app;
  app.set_help_flag();
  app.add_option("--limits", limits);
  app.add_option("--latency", latency);
  app.add_option("--cpu", cpu);
  app.parse(argc, argv);

  Suite suite(!given("--benchmark_min_time"));
  const std::vector<Summary> summaries{
      add_peer_benchmarks(suite), add_growth_benchmarks(suite),
      add_limit_benchmarks(suite, parse_limits("--limits", {limits}),
                           parse_duration("--latency", latency), parse_duration("--cpu", cpu))};

  ProgressReporter progress;
  benchmark::BenchmarkReporter* display = benchmark::CreateDefaultDisplayReporter();
  const bool console = dynamic_cast<benchmark::ConsoleReporter*>(display) != nullptr;
  if (console && !given("--benchmark_")) display = &progress;
  const std::string filter = benchmark::GetBenchmarkFilter();
  const std::size_t matched =
      benchmark::RunSpecifiedBenchmarks(display, filter.empty() ? default_filter : filter);
  benchmark::Shutdown();

  std::FILE* out = console ? stdout : stderr;  // JSON or CSV on standard output must stay valid.
  for (const Summary& summary : summaries) fmt::print(out, "{}", summary());
  fmt::print(out, "{}", suite.busy_warning());
  if (matched == 0) return 2;
  return suite.failed() ? 1 : 0;
}

}  // namespace
}  // namespace backpressure::bench

int main(int argc, char** argv) {
  backpressure::enter_run_if_asked(argv[0]);
  try {
    return backpressure::bench::run_benchmarks(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
