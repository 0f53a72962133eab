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
using Figure = std::function<std::string(Counters&)>;
inline constexpr const char* item_rate = "items_per_second";

/// Thrown by a benchmark that this machine cannot run.
struct Skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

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

  /// Each counter's median over the repetitions. Empty if the benchmark did not run.
  [[nodiscard]] Counters counters(const std::string& name) const;

  /// The figure, or "skipped" or "failed". Empty if the benchmark was not chosen.
  [[nodiscard]] std::string cell(const std::string& name, const Figure& figure) const;

  /// Empty unless other programs took much of the machine's time.
  [[nodiscard]] std::string busy_warning() const;

  [[nodiscard]] bool failed() const { return failed_; }

 private:
  void run(const std::string& name, const Body& body, benchmark::State& state);

  bool fixed_iterations_;
  std::map<std::string, std::map<std::string, std::vector<double>>> results_;
  std::map<std::string, std::string> instead_of_result_;
  bool failed_ = false;
  std::vector<double> free_shares_;
  std::chrono::steady_clock::time_point next_look_at_load_;
};

/// Each set of benchmarks adds itself to the suite, and returns what writes its summary later.
using Summary = std::function<std::string()>;

Summary add_limit_benchmarks(Suite& suite, const std::vector<int>& limits, Time wait, Time cpu);
Summary add_growth_benchmarks(Suite& suite);
Summary add_peer_benchmarks(Suite& suite);

}  // namespace backpressure::bench
