// The checker, against small subjects whose answers are known.
#include <algorithm>
#include <chrono>
#include <optional>
#include <stdexcept>
#include <vector>

#include "checker/examine.hpp"
#include "fixed_workers/fixed_workers.hpp"
#include "naive_per_task/naive_per_task.hpp"
#include "semaphore_gate/semaphore_gate.hpp"
#include "tests/pools.hpp"

namespace backpressure::test {
namespace {

using namespace std::chrono_literals;

// Sends item 5 and item 6 so many times each.
template <int fives, int sixes>
void miscounting_pool(Source& source, Downloader& downloader, int limit) {
  pool(
      limit, 1,
      [&](Channel<Job>& jobs) {
        for (const Job job : source) {
          const int times = job.index == 6 ? sixes : 1;
          for (int i = 0; i < (job.index == 5 ? fives : times); ++i) jobs.send(job);
        }
      },
      download_with(downloader));
}

std::vector<Job> read_all(Source& source) {
  std::vector<Job> jobs;
  for (const Job job : source) jobs.push_back(job);
  return jobs;
}

TEST(Checker, ReadingAllInputFirstIsNotBounded) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    pool(
        limit, 1,
        [all = read_all(source)](Channel<Job>& jobs) {
          for (const Job job : all) jobs.send(job);
        },
        download_with(downloader));
  });
  EXPECT_EQ(verdict.waiting, Growth::grows) << verdict;
  EXPECT_EQ(verdict.live, Growth::bounded) << "its workers start late, but are few: " << verdict;
  EXPECT_EQ(verdict.running, Growth::bounded) << verdict;
}

TEST(Checker, SeesThreadsThatStartOnlyAfterTheInputHasEnded) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    ThreadGroup threads;
    for (const Job job : read_all(source))
      threads.spawn([&, job] { (void)downloader.download(job.id); });
  });
  EXPECT_EQ(verdict.live, Growth::grows) << verdict;
  EXPECT_EQ(verdict.running, Growth::grows) << verdict;
}

TEST(Checker, SeesThreadsThatStartOnlyWhenALargeQueueOverflows) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    pool(
        limit, 5'000,
        [&](Channel<Job>& jobs) {
          ThreadGroup overflow;
          for (const Job job : source) {
            if (!jobs.try_send(Job(job)))
              overflow.spawn([&, job] { (void)downloader.download(job.id); });
          }
        },
        download_with(downloader));
  });
  EXPECT_EQ(verdict.live, Growth::grows) << verdict;
  EXPECT_NE(verdict.running, Growth::bounded) << verdict;
}

TEST(Checker, SaysWhenAPoolPassesWithoutUsingItsLimit) {
  const Verdict verdict = check(plain_pool<1, -3>, {.limit = 4});
  EXPECT_TRUE(verdict.passed()) << verdict;
  EXPECT_TRUE(contains(verdict.detail, "only 1 download at a time")) << verdict;
}

TEST(Checker, RunningOneMoreThanTheLimitDoesNotPass) {
  const Verdict verdict = check(plain_pool<1, 1>, {.limit = 4});
  EXPECT_EQ(verdict.running, Growth::bounded) << verdict;
  EXPECT_FALSE(verdict.passed());
  EXPECT_TRUE(contains(verdict.detail, "5 downloads at once")) << verdict;
}

TEST(Checker, DroppingAnItemDoesNotPass) {
  EXPECT_EQ(check(miscounting_pool<0, 1>).outcome, Outcome::wrong_result);
}
TEST(Checker, RepeatingAnItemDoesNotPass) {
  EXPECT_EQ(check(miscounting_pool<2, 1>).outcome, Outcome::wrong_result);
}
TEST(Checker, DroppingOneItemAndRepeatingAnotherDoesNotPass) {
  EXPECT_EQ(check(miscounting_pool<0, 2>).outcome, Outcome::wrong_result);
}

TEST(Checker, DoingNothingDoesNotPassAndBoundsNothing) {
  const Verdict verdict = check([](Source&, Downloader&, int) {});
  EXPECT_EQ(verdict.outcome, Outcome::wrong_result) << verdict;
  EXPECT_EQ(verdict.waiting, Growth::unknown) << verdict;
}

TEST(Checker, ResultsOutOfOrderDoNotPass) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    BatchResult result = fixed_workers::download_all(source, downloader, limit);
    if (result) std::ranges::reverse(*result);
    return result;
  });
  EXPECT_EQ(verdict.outcome, Outcome::wrong_result) << verdict;
}

TEST(Checker, ASwallowedFailureDoesNotPass) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) -> BatchResult {
    std::vector<std::int64_t> values;
    for (const Job job : source) values.push_back(downloader.download(job.id).value_or(0));
    return values;
  });
  EXPECT_EQ(verdict.outcome, Outcome::wrong_result) << verdict;
}

TEST(Checker, AHangIsADeadlock) {
  const Verdict verdict = check(plain_pool<1, -4>, {.limit = 4});  // No workers.
  EXPECT_EQ(verdict.outcome, Outcome::deadlock) << verdict;
  EXPECT_TRUE(contains(verdict.detail, "2 items waiting")) << verdict;
  EXPECT_EQ(verdict.running, Growth::unknown) << verdict;
  EXPECT_EQ(verdict.elapsed_seconds, std::nullopt);
}

TEST(Checker, AHangOnTheRealClockIsADeadlockToo) {
  EXPECT_EQ(run(plain_pool<1, -4>, {.limit = 4, .clock = ClockKind::real}).outcome,
            Outcome::deadlock);
}

TEST(Checker, TimersThatTickForEverEndAtAHorizon) {
  const Subject ticks = [](const Context& context) -> Returned {
    while (context.clock.sleep_for(1s)) {
    }
    return {};
  };
  EXPECT_EQ(run(ticks, {}).ending, Ending::hang_with_timers);
}

TEST(Checker, TheThreadBudgetIsExact) {
  EXPECT_EQ(run(naive_per_task::download_all, {.items = 49, .max_threads = 50}).outcome,
            Outcome::ok);
  const auto seen = run(naive_per_task::download_all, {.items = 50, .max_threads = 50});
  EXPECT_EQ(seen.outcome, Outcome::out_of_threads);
  EXPECT_FALSE(seen.figures.peak.measured);
}

TEST(Checker, AMillionItemsEndAtTheThreadBudget) {
  EXPECT_EQ(run(semaphore_gate::download_all, {.items = 1'000'000, .max_threads = 200}).outcome,
            Outcome::out_of_threads);
}

TEST(Checker, RefusesABadLimit) {
  EXPECT_THROW((void)check(plain_pool<1>, {.limit = 0}), std::invalid_argument);
}

}  // namespace
}  // namespace backpressure::test
