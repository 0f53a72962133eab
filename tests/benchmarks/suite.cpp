#include "tests/benchmarks/suite.hpp"

#include <exception>
#include <numeric>
#include <utility>

#include <fmt/format.h>

namespace backpressure::bench {
namespace {

// Before version 1.8, Google Benchmark can mark a run as skipped only with an error.
void skip(auto& state, const std::string& reason) {
  if constexpr (requires { state.SkipWithMessage(reason); }) {
    state.SkipWithMessage(reason);
  } else {
    state.SkipWithError(("skipped: " + reason).c_str());
  }
}

}  // namespace

double iterate(benchmark::State& state, const std::function<double()>& measure) {
  std::vector<double> seconds;
  while (state.KeepRunning()) state.SetIterationTime(seconds.emplace_back(measure()));
  return median(seconds);
}

void Suite::add(const std::string& name, int iterations, Body body) {
  auto* added = benchmark::RegisterBenchmark(
      name.c_str(),
      [this, name, body = std::move(body)](benchmark::State& state) { run(name, body, state); });
  added->UseManualTime()->Unit(benchmark::kMillisecond);
  if (fixed_iterations_) added->Iterations(iterations);
}

void Suite::run(const std::string& name, const Body& body, benchmark::State& state) {
  if (const auto now = std::chrono::steady_clock::now(); now >= next_look_at_load_) {
    free_shares_.push_back(free_share_of_cores());
    next_look_at_load_ = now + std::chrono::seconds(2);
  }
  try {
    for (const auto& [counter, value] : body(state)) {
      state.counters[counter] = value;
      results_[name][counter].push_back(value);
    }
  } catch (const Skipped& reason) {
    skip(state, reason.what());
    fmt::print(stderr, "Skipped {}: {}\n", name, reason.what());
    instead_of_result_[name] = "skipped";
  } catch (const std::exception& error) {
    state.SkipWithError(error.what());
    fmt::print(stderr, "Failed {}: {}\n", name, error.what());
    instead_of_result_[name] = "failed";
    failed_ = true;
  }
}

Counters Suite::counters(const std::string& name) const {
  Counters medians;
  if (!results_.contains(name)) return medians;
  for (const auto& [counter, values] : results_.at(name)) medians[counter] = median(values);
  return medians;
}

std::string Suite::cell(const std::string& name, const Figure& figure) const {
  if (Counters medians = counters(name); !medians.empty()) return figure(medians);
  return instead_of_result_.contains(name) ? instead_of_result_.at(name) : "";
}

std::string Suite::busy_warning() const {
  // An idle machine gives nearly 1. One other busy thread on two cores leaves 0.75 at most.
  constexpr double least_free_share = 0.85;
  if (free_shares_.empty()) return {};
  const double free = std::reduce(free_shares_.begin(), free_shares_.end()) /
                      static_cast<double>(free_shares_.size());
  if (free >= least_free_share) return {};
  return fmt::format(
      "\nWarning: the machine was too busy for these figures to mean anything. Only\n"
      "{:.0f}% of its cores' time was free. Run this again when it is idle.\n",
      100 * free);
}

}  // namespace backpressure::bench
