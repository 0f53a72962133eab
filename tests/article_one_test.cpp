// Article 1's coroutines, its advice to stream, its pitfalls, and its warning about large limits.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include <gtest/gtest.h>

#include "common/checker/measure.hpp"
#include "compare/catalog.hpp"
#include "compare/sweep.hpp"
#include "strategies.hpp"
#include "tests/support.hpp"

namespace backpressure::test {
namespace {

using namespace std::chrono_literals;

Verdict verdict_on(std::string_view name, const Workload& workload = {}) {
  return measure(find_strategy(name).subject, workload).verdict;
}

TEST(Coroutines, RunAThousandDownloadsOnTheCallersThread) {
  const Verdict verdict = verdict_on("fixed_workers/coroutines", {.items = 3000, .limit = 1000});
  EXPECT_TRUE(verdict.passed()) << verdict;
  EXPECT_EQ(verdict.peak.running, 1000);
  EXPECT_EQ(verdict.peak.live, 0);
  EXPECT_EQ(verdict.threads_used, 1);
}

// The sanitizer presets build this with -O0, where no tail call would hide the recursion.
TEST(Coroutines, StepsThatCompleteAtOnceDoNotOverflowTheStack) {
  struct Instant final : Source, Downloader {
    std::optional<Job> next() override {
      return taken < 100'000 ? std::optional(Job{taken++, 1}) : std::nullopt;
    }
    DownloadResult download(std::int64_t id) override { return 2 * id; }
    void start_download(std::int64_t id, Callback done) override { done(nullptr, download(id)); }
    std::size_t taken = 0;
  } instant;
  EXPECT_EQ(fixed_workers::coroutines::download_all(instant, instant, 2),
            std::vector<std::int64_t>(100'000, 2));
}

TEST(Streaming, HoldsAtMostItsWindowWhereTheOthersHoldTheBatch) {
  const Workload uneven{.items = 200, .limit = 4, .jitter = 1};
  const Verdict verdict = verdict_on("fixed_workers/streaming", uneven);
  EXPECT_GT(verdict.peak.held, 0) << "uneven latencies must make some results wait their turn";
  EXPECT_LE(verdict.peak.held, 4 * 4);
  EXPECT_EQ(verdict_on("fixed_workers", uneven).peak.held, 200);
}

TEST(Pitfall, AnUnboundedQueueBoundsWorkersButDoesNotPushBack) {
  const Verdict verdict = verdict_on("pitfall/unbounded_queue");
  EXPECT_EQ(verdict.live, Growth::bounded) << verdict;
  EXPECT_EQ(verdict.waiting, Growth::grows) << verdict;
}

TEST(Pitfall, WorkersThatExitLeaveTheProducerHanging) {
  const Measurement seen = measure(pitfall::worker_exits::download_all, {});
  EXPECT_EQ(seen.workload_run.outcome, Outcome::ok) << "it works until downloads fail";
  EXPECT_EQ(seen.verdict.outcome, Outcome::deadlock);
  EXPECT_TRUE(contains(seen.verdict.detail, "4 workers gone, 2 items waiting")) << seen.verdict;
  EXPECT_TRUE(contains(seen.telling_run().waits, "1 producer: holding"))
      << seen.telling_run().waits;
}

TEST(Pitfall, AnEarlyReturnLeavesTheWorkersHanging) {
  const Verdict verdict = verdict_on("pitfall/early_return");
  EXPECT_EQ(verdict.outcome, Outcome::deadlock);
  EXPECT_TRUE(contains(verdict.detail, "4 workers blocked")) << verdict;
}

TEST(Pitfall, JoinWithoutDoneHangsWithAllTheWorkDone) {
  const Verdict verdict = verdict_on("pitfall/join_without_done");
  EXPECT_EQ(verdict.outcome, Outcome::deadlock);
  EXPECT_TRUE(contains(verdict.detail, "100 of 100 downloaded")) << verdict;
}

const std::vector<int> limits{1, 2, 3, 6, 12, 24};

TEST(Sweep, AConnectionPoolCapsThroughputAndBytesInFlight) {
  const Sweep result =
      sweep(find_strategy("fixed_workers"),
            {.items = 48, .latency = 2s, .connections = 6, .body_size = 1000}, limits);
  for (const SweepPoint& point : result.points) {
    const int at_once = std::min(point.limit, 6);
    EXPECT_EQ(point.seconds, 48 / at_once * 2) << point.limit;
    EXPECT_EQ(point.throughput, at_once / 2.0) << point.limit;
    EXPECT_EQ(point.bytes_in_flight, 1000U * static_cast<unsigned>(at_once)) << point.limit;
    EXPECT_EQ(point.failures, 0) << point.limit;
  }
  EXPECT_EQ(result.best_limit, 6);
}

TEST(Sweep, ARemoteRateTurnsExcessIntoFailures) {
  const Sweep result =
      sweep(find_strategy("fixed_workers"), {.items = 48, .latency = 2s, .remote_rate = 3}, limits);
  for (const SweepPoint& point : result.points) {
    const int rounds = 48 / point.limit;
    EXPECT_EQ(point.seconds, rounds * 2) << point.limit;
    EXPECT_EQ(point.failures, rounds * std::max(point.limit - 3, 0)) << point.limit;
  }
  EXPECT_EQ(result.best_limit, 3);
}

TEST(Sweep, NamesNoLimitIfAllFail) {
  const std::vector<int> too_large{4, 8};
  EXPECT_EQ(sweep(find_strategy("fixed_workers"), {.remote_rate = 3}, too_large).best_limit,
            std::nullopt);
}

TEST(Sweep, ItsDefaultWorkloadHasAKnee) {
  const Sweep result =
      sweep(find_strategy("fixed_workers"), default_sweep_workload(), default_sweep_limits());
  EXPECT_EQ(result.best_limit, 8);
  EXPECT_GT(result.points.back().failures, 0);
}

}  // namespace
}  // namespace backpressure::test
