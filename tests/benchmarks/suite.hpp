#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "common/world/clock.hpp"

namespace backpressure::bench {

using Counters = std::map<std::string, double>;

/// Cores that this process may use.
int cores();

/// The argument that makes `burn_cpu` take `time` on this machine.
std::uint64_t cpu_rounds_for(Duration time);

/// `values` must not be empty.
double median(std::vector<double> values);

/// Registers benchmarks with Google Benchmark, and keeps their counters for the summary.
class Suite {
 public:
  /// Loops over the state, sets each iteration's time, and returns the counters. It throws if a
  /// result is wrong.
  using Body = std::function<Counters(benchmark::State&)>;

  /// `fixed_iterations`: the user has not chosen a minimum time, so keep the whole run short.
  explicit Suite(bool fixed_iterations) : fixed_iterations_(fixed_iterations) {}

  void add(const std::string& name, int iterations, Body body);

  /// Each counter's median over the repetitions. Empty if the benchmark did not run.
  [[nodiscard]] Counters counters(const std::string& name) const;

  [[nodiscard]] bool failed() const { return failed_; }

 private:
  bool fixed_iterations_;
  bool failed_ = false;
  std::map<std::string, std::map<std::string, std::vector<double>>> results_;
};

/// Each set of benchmarks adds itself to the suite, and returns what prints its summary later.
using Summary = std::function<std::string()>;

Summary add_limit_benchmarks(Suite& suite, const std::vector<int>& limits, Duration wait,
                             Duration cpu);
Summary add_growth_benchmarks(Suite& suite);
Summary add_peer_benchmarks(Suite& suite);

}  // namespace backpressure::bench
