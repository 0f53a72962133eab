// Who passes which backpressure check. A strategy that fails one has a green test that says so.
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <backpressure/check.hpp>

#include "checker/examine.hpp"
#include "compare/catalog.hpp"
#include "fixed_workers/fixed_workers.hpp"
#include "naive_per_task/naive_per_task.hpp"
#include "semaphore_gate/semaphore_gate.hpp"
#include "token_pool/token_pool.hpp"

namespace backpressure {
namespace {

constexpr Growth bounded = Growth::bounded;
constexpr Growth grows = Growth::grows;

TEST(Backpressure, OnlyFixedWorkersBoundBothLiveTasksAndQueueLength) {
  std::vector<std::string> bound_both;
  for (const Strategy& strategy : headline_strategies()) {
    const Verdict verdict = examine(strategy.subject, {}).verdict;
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

std::string in_short(const Verdict& verdict) {
  if (verdict.passed()) return "passes";
  if (verdict.outcome != Outcome::ok) return std::string(to_string(verdict.outcome));
  std::string faults;
  for (const auto& [name, growth] : {std::pair(", running ", verdict.running),
                                     {", live ", verdict.live},
                                     {", waiting ", verdict.waiting}}) {
    if (growth != bounded) faults.append(name).append(to_string(growth));
  }
  return faults.empty() ? "over the limit" : faults.substr(2);
}

// Three items, so this also shows that a small batch makes nothing look bounded.
TEST(Catalog, EveryVerdictIsAsTheLessonsSay) {
  for (const Strategy& strategy : catalog()) {
    const Verdict verdict = examine(strategy.subject, {.items = 3}).verdict;
    if (verdict.outcome == Outcome::needs_linux && !has_kernel_view()) continue;
    EXPECT_EQ(in_short(verdict), strategy.expected)
        << "If this verdict on " << strategy.name << " is what you meant, end its line in "
        << "compare/catalog.cpp with \"" << in_short(verdict) << "\".\n"
        << verdict;
  }
}

}  // namespace
}  // namespace backpressure
