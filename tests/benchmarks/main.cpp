// Google Benchmark takes its own flags first, and what is left is ours.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <span>
#include <string_view>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "checker/run.hpp"
#include "compare/cli/parse.hpp"
#include "tests/benchmarks/suite.hpp"

namespace backpressure::bench {
namespace {

void print_help() {
  std::puts(
      "Benchmarks of thread counts, of growth, and of bounded_map against its peers.\n\n"
      "  --limits 1,2,4,...,256   the limits to try\n"
      "  --latency 1ms            how long each item of the waiting work waits\n"
      "  --cpu 100us              how long each item of the CPU work computes\n\n"
      "Choose a set with --benchmark_filter=limits, growth, million or peers.\n");
  benchmark::PrintDefaultHelp();
}

int run_benchmarks(int argc, char** argv) {
  Suite suite(std::ranges::none_of(
      std::span(argv, static_cast<std::size_t>(argc)),
      [](std::string_view word) { return word.starts_with("--benchmark_min_time"); }));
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

  const std::vector<Summary> summaries{
      add_limit_benchmarks(suite, parse_limits("--limits", {limits}),
                           parse_duration("--latency", latency), parse_duration("--cpu", cpu)),
      add_growth_benchmarks(suite), add_peer_benchmarks(suite)};

  benchmark::BenchmarkReporter* display = benchmark::CreateDefaultDisplayReporter();
  const std::size_t matched = benchmark::RunSpecifiedBenchmarks(display);
  benchmark::Shutdown();
  // JSON or CSV on standard output must stay valid.
  std::FILE* out = dynamic_cast<benchmark::ConsoleReporter*>(display) != nullptr ? stdout : stderr;
  for (const Summary& summary : summaries) fmt::print(out, "{}", summary());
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
