#include "tests/benchmarks/batch.hpp"

#include <cstdint>
#include <stdexcept>

#include "checker/run.hpp"
#include "compare/catalog.hpp"

namespace backpressure::bench {
namespace {

std::uint64_t cpu_rounds_for(Time time) {
  static const double rounds_per_second = [] {
    constexpr std::uint64_t rounds = 100'000;
    std::vector<double> seconds(101);
    for (double& one : seconds) one = seconds_taken([] { burn_cpu(rounds); });
    return rounds / median(seconds);
  }();
  return static_cast<std::uint64_t>(rounds_per_second * in_seconds(time));
}

}  // namespace

BatchFigures run_batch(const Batch& batch) {
  const Run seen =
      run(strategy_named(batch.strategy).subject,
          {.items = static_cast<std::size_t>(batch.items),
           .limit = batch.limit,
           .latency = batch.wait,
           .clock = batch.simulated_clock ? ClockKind::simulated : ClockKind::real},
          {.time_only = batch.time_only, .faults = {.cpu_rounds = cpu_rounds_for(batch.cpu)}});
  const Figures& figures = seen.figures;
  if (seen.outcome == Outcome::out_of_threads) throw Skipped("out of threads");
  if (seen.outcome == Outcome::needs_linux) throw Skipped(seen.detail);
  if (seen.outcome != Outcome::ok || !figures.elapsed) throw std::runtime_error(seen.detail);
  return {.seconds = in_seconds(*figures.elapsed),
          .kept_limit = figures.peak.running <= batch.limit,
          .peaks = {{"peak_threads", static_cast<double>(figures.peak.live)},
                    {"peak_queue", static_cast<double>(figures.peak.waiting)},
                    {"peak_memory", static_cast<double>(figures.peak_memory)}}};
}

std::function<void()> computation(Time time) {
  return [rounds = cpu_rounds_for(time)] { burn_cpu(rounds); };
}

}  // namespace backpressure::bench
