#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "tests/benchmarks/suite.hpp"

// All that the benchmarks need from the checker.
namespace backpressure::bench {

struct Batch {
  std::string_view strategy{};
  std::int64_t items = 0;
  int limit = 0;
  Time wait{};  ///< Of each item.
  Time cpu{};
  bool simulated_clock = false;
  bool time_only = false;  ///< Watch so seldom that timing is undisturbed, and peaks are rough.
};

struct BatchFigures {
  double seconds = 0;  ///< On the batch's own clock.
  bool kept_limit = false;
  Counters peaks;
};

/// Runs `batch` in a process of its own, where the checker verifies its results. Throws Skipped if
/// this machine cannot run it, and std::runtime_error if the strategy goes wrong.
BatchFigures run_batch(const Batch& batch);

/// A function that computes for `time` on this machine, as the items of a batch do.
std::function<void()> computation(Time time);

}  // namespace backpressure::bench
