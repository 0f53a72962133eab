#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "tests/benchmarks/machine.hpp"

namespace backpressure::bench {

using Counters = std::map<std::string, double>;

/// Thrown by a benchmark that this machine cannot run.
struct Skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr const char* out_of_threads = "out of threads";

/// Runs the state's iterations. Each lasts the seconds that `measure` returns. Returns the median.
double iterate(benchmark::State& state, const std::function<double()>& measure);

/// Registers benchmarks with Google Benchmark, and keeps their counters for the summary.
class Suite {
 public:
  /// Calls `iterate`, and returns the counters. It throws if a result is wrong.
  using Body = std::function<Counters(benchmark::State&)>;

  /// `fixed_iterations`: the user has not chosen a minimum time, so keep the whole run short.
  explicit Suite(bool fixed_iterations) : fixed_iterations_(fixed_iterations) {}

  void add(const std::string& name, int iterations, Body body);

  /// The counter's median over the repetitions, or 0 if the benchmark did not run.
  [[nodiscard]] double counter(const std::string& name, const std::string& counter) const;

  /// What a table shows: `figure` if the benchmark ran, and otherwise why there is none.
  [[nodiscard]] std::string cell(const std::string& name, const std::string& figure) const;

  /// Names each benchmark that failed, and says so if the machine was busy.
  [[nodiscard]] std::string warnings() const;

  [[nodiscard]] bool failed() const { return !failures_.empty(); }

 private:
  void run(const std::string& name, const Body& body, benchmark::State& state);

  bool fixed_iterations_;
  std::map<std::string, std::map<std::string, std::vector<double>>> results_;
  std::map<std::string, std::string> skips_;  // The reason, by name.
  std::map<std::string, std::string> failures_;
  std::vector<double> free_shares_;
  std::chrono::steady_clock::time_point next_look_at_load_;
};

/// Each set of benchmarks adds itself to the suite, and returns what writes its summary later.
using Summary = std::function<std::string()>;

Summary add_limit_benchmarks(Suite& suite, const std::vector<int>& limits, Time wait, Time cpu);
Summary add_growth_benchmarks(Suite& suite);
Summary add_million_benchmark(Suite& suite);
Summary add_peer_benchmarks(Suite& suite);

}  // namespace backpressure::bench
