// Items that arrive faster than they can be served.
#include <algorithm>
#include <chrono>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>

#include "checker/examine.hpp"
#include "compare/catalog.hpp"

namespace backpressure {
namespace {

using namespace std::chrono_literals;

// In time, late, refused, the slowest in seconds, most items in memory, and seconds in all.
using Service = std::tuple<std::int64_t, std::int64_t, std::int64_t, double, std::int64_t, double>;

constexpr std::string_view shedding = "fixed_workers/shedding";
const std::vector<std::string_view> five{"naive_per_task", "semaphore_gate", "token_pool",
                                         "fixed_workers", shedding};

Workload overload(std::optional<int> queue = {}, double rate = 2) {
  return {.items = 600, .connections = 4, .arrival_rate = rate, .timeout = 10s, .queue = queue};
}

Service served(std::string_view name, const Workload& workload) {
  const auto seen = run(strategy_named(name).subject, workload);
  EXPECT_EQ(seen.outcome, Outcome::ok) << name << ": " << seen.detail;
  const Counts& counts = seen.figures.counts;
  return {counts.in_time(),
          counts.late,
          counts.refused,
          to_seconds(counts.slowest),
          seen.figures.peak_in_memory,
          to_seconds(seen.figures.ended_at)};
}

TEST(Overload, WithoutABoundMemoryGrowsAndNearlyEveryoneIsLate) {
  for (const char* name : {"naive_per_task", "semaphore_gate", "token_pool"}) {
    EXPECT_EQ(served(name, overload()), Service(32, 568, 0, 152, 204, 451.5)) << name;
  }
}

TEST(Overload, BlockingOnlyMovesTheBacklogUpstream) {
  EXPECT_EQ(served("fixed_workers", overload()), Service(32, 568, 0, 152, 6, 451.5));
  EXPECT_EQ(run(strategy_named("fixed_workers").subject, overload()).figures.peak_upstream, 198);
  EXPECT_EQ(run(strategy_named("token_pool").subject, overload()).figures.peak_upstream, 0);
}

TEST(Overload, SheddingIsInTimeOnlyIfItsQueueIsShort) {
  EXPECT_EQ(served(shedding, overload()), Service(404, 0, 196, 6, 8, 304.5));
  EXPECT_EQ(served(shedding, overload(0)), Service(400, 0, 200, 3, 4, 301.5));
  EXPECT_EQ(served(shedding, overload(8)), Service(408, 0, 192, 9, 12, 307.5));
  EXPECT_EQ(served(shedding, overload(9)), Service(314, 95, 191, 10.5, 13, 309));
  EXPECT_EQ(served(shedding, overload(100)), Service(32, 468, 100, 78, 104, 376.5));
}

TEST(Overload, WithoutOverloadAllFiveAreAlike) {
  for (const std::string_view name : five) {
    EXPECT_EQ(served(name, overload({}, 1)), Service(600, 0, 0, 3, 3, 602)) << name;
  }
}

// First come, first served, without threads. It takes an item only while it holds fewer than
// `room`; if it is full, it either refuses the item or leaves it upstream.
Service model(const Workload& workload, std::int64_t room, bool refuses) {
  auto [in_time, late, refused, slowest, memory, end] = Service();
  std::vector<Duration> ends;
  for (std::size_t i = 0; i < workload.items; ++i) {
    const Duration arrival = workload.arrival_of(i);
    end = std::max(end, to_seconds(arrival));
    const std::int64_t open =
        std::ranges::count_if(ends, [&](Duration at) { return at > arrival; });
    if (refuses && open == room) {
      ++refused;
      continue;
    }
    memory = std::max(memory, std::min(open + 1, room));
    const Duration free = open < workload.limit ? arrival : *(ends.end() - workload.limit);
    ends.push_back(free + workload.latency);
    ++(ends.back() - arrival > workload.timeout ? late : in_time);
    slowest = std::max(slowest, to_seconds(ends.back() - arrival));
    end = std::max(end, to_seconds(ends.back()));
  }
  return {in_time, late, refused, slowest, memory, end};
}

TEST(Overload, SeededWorkloadsMatchAModelWithoutThreads) {
  for (unsigned seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto up_to = [&](unsigned most) { return static_cast<int>(1 + (random() % most)); };
    const int limit = up_to(6);
    const int queue = up_to(8) - 1;
    const Workload workload{.items = static_cast<std::size_t>(up_to(60)),
                            .limit = limit,
                            .latency = up_to(12) * 250ms,
                            .connections = static_cast<std::size_t>(limit),
                            .arrival_rate = up_to(24) / 2.0,
                            .timeout = up_to(20) * 250ms,
                            .queue = queue};
    for (const char* name : {"naive_per_task", "semaphore_gate", "token_pool"}) {
      EXPECT_EQ(served(name, workload), model(workload, 1000, false)) << name;
    }
    EXPECT_EQ(served("fixed_workers", workload), model(workload, limit + 2, false));
    EXPECT_EQ(served("fixed_workers/coroutines", workload), model(workload, limit + 2, false));
    EXPECT_EQ(served(shedding, workload), model(workload, limit + queue, true));
  }
}

TEST(Overload, InThePlainBatchSheddingRefusesMostAndPasses) {
  const Evidence seen = examine(strategy_named(shedding).subject, {});
  EXPECT_TRUE(seen.verdict.passed()) << seen.verdict;
  EXPECT_TRUE(seen.verdict.detail.contains("load shedding, not backpressure")) << seen.verdict;
  EXPECT_EQ(seen.workload_run.figures.counts.refused, 92);
  EXPECT_EQ(seen.verdict.elapsed_seconds, 6);
}

}  // namespace
}  // namespace backpressure
