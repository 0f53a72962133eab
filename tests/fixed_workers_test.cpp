// The variants and pitfalls of fixed workers: coroutines, streaming, and four ways to break them.
#include <cstdint>
#include <optional>
#include <vector>

#include <gtest/gtest.h>

#include "checker/examine.hpp"
#include "compare/catalog.hpp"
#include "fixed_workers/fixed_workers.hpp"
#include "tests/support.hpp"

namespace backpressure::test {
namespace {

Verdict verdict_on(std::string_view name, const Workload& workload = {}) {
  return examine(strategy_named(name).subject, workload).verdict;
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

using Streaming = NeedsKernelView;

TEST_F(Streaming, HoldsAtMostItsWindowWhereTheOthersHoldTheBatch) {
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
  const Evidence seen = examine(pitfall::worker_exits::download_all, {});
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

}  // namespace
}  // namespace backpressure::test
