#include "tests/benchmarks/suite.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <utility>

#include "common/world/workload.hpp"

namespace backpressure::bench {

int cores() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  return CPU_COUNT(&allowed);
}

std::uint64_t cpu_rounds_for(Duration time) {
  static const double rounds_per_second = [] {
    constexpr std::uint64_t rounds = 100'000;
    std::vector<double> seconds;
    for (int i = 0; i < 101; ++i) {
      const auto start = std::chrono::steady_clock::now();
      burn_cpu(rounds);
      seconds.push_back(to_seconds(std::chrono::steady_clock::now() - start));
    }
    return rounds / median(seconds);
  }();
  return static_cast<std::uint64_t>(rounds_per_second * to_seconds(time));
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

void Suite::add(const std::string& name, int iterations, Body body) {
  const auto run = [this, name, body = std::move(body)](benchmark::State& state) {
    try {
      for (const auto& [counter, value] : body(state)) {
        state.counters[counter] = value;
        results_[name][counter].push_back(value);
      }
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
      failed_ = true;
    }
  };
  auto* added = benchmark::RegisterBenchmark(name.c_str(), run);
  added->UseManualTime()->Unit(benchmark::kMillisecond);
  if (fixed_iterations_) added->Iterations(iterations);
}

Counters Suite::counters(const std::string& name) const {
  Counters medians;
  if (!results_.contains(name)) return medians;
  for (const auto& [counter, values] : results_.at(name)) medians[counter] = median(values);
  return medians;
}

}  // namespace backpressure::bench
