// Who passes which backpressure check. A strategy that fails one has a green test that says so.
#include <map>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <backpressure/check.hpp>

#include "common/checker/measure.hpp"
#include "compare/catalog.hpp"
#include "strategies.hpp"

namespace backpressure {
namespace {

constexpr Growth bounded = Growth::bounded;
constexpr Growth grows = Growth::grows;

TEST(Backpressure, OnlyFixedWorkersBoundBothLiveTasksAndQueueLength) {
  std::vector<std::string> bound_both;
  for (const Strategy& strategy : headline_strategies()) {
    const Verdict verdict = measure(strategy.subject, {}).verdict;
    ASSERT_EQ(verdict.outcome, Outcome::ok) << strategy.name << ": " << verdict;
    if (verdict.live == bounded && verdict.waiting == bounded)
      bound_both.emplace_back(strategy.name);
  }
  EXPECT_EQ(bound_both, std::vector<std::string>{"fixed_workers"});
}

TEST(NaivePerTask, DoesNotBoundRunningDownloads) {
  EXPECT_EQ(check(naive_per_task::download_all).running, grows);
}
TEST(NaivePerTask, DoesNotBoundLiveTasks) {
  EXPECT_EQ(check(naive_per_task::download_all).live, grows);
}
TEST(NaivePerTask, HasNoQueueBecauseEverythingRuns) {
  const Verdict verdict = check(naive_per_task::download_all);
  EXPECT_EQ(verdict.waiting, bounded) << verdict;
  EXPECT_EQ(verdict.peak.waiting, 0);
}

TEST(SemaphoreGate, BoundsRunningDownloads) {
  const Verdict verdict = check(semaphore_gate::download_all);
  EXPECT_EQ(verdict.running, bounded) << verdict;
  EXPECT_TRUE(verdict.kept_limit) << verdict;
}
TEST(SemaphoreGate, DoesNotBoundLiveTasks) {
  EXPECT_EQ(check(semaphore_gate::download_all).live, grows);
}
TEST(SemaphoreGate, DoesNotBoundQueueLength) {
  EXPECT_EQ(check(semaphore_gate::download_all).waiting, grows);
}
TEST(SemaphoreGate, PassesIfThePermitIsTakenFirstAndPaysAThreadPerItem) {
  const Verdict verdict = check(semaphore_gate::acquire_first::download_all, {.items = 100});
  EXPECT_TRUE(verdict.passed()) << verdict;
  EXPECT_EQ(verdict.threads_used, 100);
}

TEST(TokenPool, BoundsRunningDownloads) {
  const Verdict verdict = check(token_pool::download_all);
  EXPECT_EQ(verdict.running, bounded) << verdict;
  EXPECT_TRUE(verdict.kept_limit) << verdict;
}
TEST(TokenPool, BoundsLiveTasks) { EXPECT_EQ(check(token_pool::download_all).live, bounded); }
TEST(TokenPool, DoesNotBoundQueueLength) {
  EXPECT_EQ(check(token_pool::download_all).waiting, grows);
}
TEST(TokenPool, PassesWithAnUnbufferedInboxAndPaysAThreadPerItem) {
  const Verdict verdict = check(token_pool::rendezvous::download_all, {.items = 100});
  EXPECT_TRUE(verdict.passed()) << verdict;
  EXPECT_EQ(verdict.threads_used, 100);
}

TEST(FixedWorkers, BoundsRunningDownloads) {
  const Verdict verdict = check(fixed_workers::download_all, {.limit = 4});
  EXPECT_EQ(verdict.running, bounded) << verdict;
  EXPECT_TRUE(verdict.kept_limit) << verdict;
  EXPECT_EQ(verdict.peak.running, 4);
}
TEST(FixedWorkers, BoundsLiveTasks) {
  const Verdict verdict = check(fixed_workers::download_all, {.limit = 4});
  EXPECT_EQ(verdict.live, bounded) << verdict;
  EXPECT_EQ(verdict.peak.live, 5);  // The workers and the producer.
  EXPECT_EQ(verdict.threads_used, 4);
}
TEST(FixedWorkers, BoundsQueueLength) {
  const Verdict verdict = check(fixed_workers::download_all);
  EXPECT_EQ(verdict.waiting, bounded) << verdict;
  EXPECT_EQ(verdict.peak.waiting, 2);  // One in the queue, one in the producer's hand.
}
TEST(FixedWorkers, StillHoldsEveryResult) {
  EXPECT_EQ(check(fixed_workers::download_all, {.items = 100}).peak.held, 100);
}

// Three items, so this also shows that a small batch makes nothing look bounded.
TEST(Catalog, EveryVerdictIsAsTheLessonsSay) {
  const std::map<std::string_view, std::string> trouble{
      {"naive_per_task", "running live "},
      {"semaphore_gate", "live waiting "},
      {"token_pool", "waiting "},
      {"token_pool/ticker", "running live "},
      {"token_pool/token_bucket", "running live "},
      {"pitfall/unbounded_queue", "waiting "},
      {"pitfall/worker_exits", "deadlock"},
      {"pitfall/early_return", "deadlock"},
      {"pitfall/join_without_done", "deadlock"}};
  for (const Strategy& strategy : catalog()) {
    const Verdict verdict = measure(strategy.subject, {.items = 3}).verdict;
    std::string seen;
    if (verdict.running != bounded) seen += verdict.running == grows ? "running " : "? ";
    if (verdict.live != bounded) seen += verdict.live == grows ? "live " : "? ";
    if (verdict.waiting != bounded) seen += verdict.waiting == grows ? "waiting " : "? ";
    if (verdict.outcome != Outcome::ok) seen += to_string(verdict.outcome);
    const bool should_pass = !trouble.contains(strategy.name);
    EXPECT_EQ(seen, should_pass ? "" : trouble.at(strategy.name))
        << strategy.name << ": " << verdict;
    EXPECT_EQ(verdict.passed(), should_pass) << strategy.name << ": " << verdict;
  }
}

}  // namespace
}  // namespace backpressure
