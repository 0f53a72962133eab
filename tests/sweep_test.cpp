#include <algorithm>
#include <chrono>
#include <vector>

#include <gtest/gtest.h>

#include "compare/cli/request.hpp"
#include "compare/measure.hpp"

namespace backpressure::test {
namespace {

using namespace std::chrono_literals;

const std::vector<int> limits{1, 2, 3, 6, 12, 24};

TEST(Sweep, AConnectionPoolCapsThroughputAndBytesInFlight) {
  const Sweep result =
      measure_sweep(strategy_named("fixed_workers"),
                    {.items = 48, .latency = 2s, .connections = 6, .body_size = 1000}, limits);
  for (const SweepPoint& point : result.points) {
    const int at_once = std::min(point.limit, 6);
    EXPECT_EQ(point.seconds, 48 / at_once * 2) << point.limit;
    EXPECT_EQ(point.throughput, at_once / 2.0) << point.limit;
    EXPECT_EQ(point.run.figures.peak_bytes_in_flight, 1000U * static_cast<unsigned>(at_once))
        << point.limit;
    EXPECT_EQ(point.run.figures.counts.failed, 0) << point.limit;
  }
  EXPECT_EQ(result.best_limit, 6);
}

TEST(Sweep, ARemoteRateTurnsExcessIntoFailures) {
  const Sweep result = measure_sweep(strategy_named("fixed_workers"),
                                     {.items = 48, .latency = 2s, .remote_rate = 3}, limits);
  for (const SweepPoint& point : result.points) {
    const int rounds = 48 / point.limit;
    EXPECT_EQ(point.seconds, rounds * 2) << point.limit;
    EXPECT_EQ(point.run.figures.counts.failed, rounds * std::max(point.limit - 3, 0))
        << point.limit;
  }
  EXPECT_EQ(result.best_limit, 3);
}

TEST(Sweep, RanksByThroughputWhereItemsAreRefused) {
  EXPECT_EQ(measure_sweep(strategy_named("fixed_workers/shedding"), {}, limits).best_limit, 24);
}

TEST(Sweep, NamesNoLimitIfAllFail) {
  const std::vector<int> too_large{4, 8};
  EXPECT_EQ(
      measure_sweep(strategy_named("fixed_workers"), {.remote_rate = 3}, too_large).best_limit,
      std::nullopt);
}

TEST(Sweep, ItsDefaultWorkloadHasAKnee) {
  const Sweep result =
      measure_sweep(strategy_named("fixed_workers"), Request().sweep, Request().limits);
  EXPECT_EQ(result.best_limit, 8);
  EXPECT_GT(result.points.back().run.figures.counts.failed, 0);
}

}  // namespace
}  // namespace backpressure::test
