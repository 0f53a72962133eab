// Code that is not made from the blocks: it spins, leaks threads, or dies.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <future>
#include <stdexcept>
#include <thread>

#include "checker/examine.hpp"
#include "common/blocks/semaphore.hpp"
#include "tests/pools.hpp"

namespace backpressure::test {
namespace {

using namespace std::chrono_literals;
using ForeignCode = NeedsKernelView;

template <std::size_t capacity>
void pool_beside_a_spinner(Source& source, Downloader& downloader, int limit) {
  const std::jthread spinner([](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::this_thread::yield();
  });
  plain_pool<capacity>(source, downloader, limit);
}

TEST_F(ForeignCode, ASpinningThreadLeavesABoundUnprovedButHidesNoGrowth) {
  const ExamineOptions brief{.patience = 200ms};
  const Verdict capped = examine(pool_beside_a_spinner<1>, {.items = 4}, brief).verdict;
  expect_failure(capped, Outcome::inconclusive, "spins");
  EXPECT_EQ(capped.waiting, Growth::unknown) << capped;
  const Verdict grown = examine(pool_beside_a_spinner<unbounded>, {.items = 4}, brief).verdict;
  expect_failure(grown, Outcome::ok, "waiting items keep growing");
}

template <std::size_t most_unjoined>
void joins_in_batches(Source& source, Downloader& downloader, int limit) {
  Semaphore gate(limit);
  std::vector<std::jthread> threads;
  for (const Job job : source) {
    if (threads.size() == most_unjoined) threads.clear();
    threads.emplace_back([&, job, permit = gate.acquire()] { download_with(downloader)(job); });
  }
}

TEST_F(ForeignCode, ThreadsThatAreJoinedOnlyAtTheEndGrow) {
  const Verdict verdict = check(joins_in_batches<unbounded>);
  EXPECT_EQ(verdict.live, Growth::grows) << verdict;
  expect_failure(verdict, Outcome::ok, "not joined");
  expect_pass(check(joins_in_batches<500>));
}

TEST_F(ForeignCode, DetachedThreadsAreLeakedWork) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    for (const Job job : source) std::thread(download_with(downloader), job).detach();
  });
  EXPECT_EQ(verdict.outcome, Outcome::leaked_work) << verdict;
  EXPECT_NE(verdict.live, Growth::bounded) << verdict;
}

TEST_F(ForeignCode, AnIdleThreadLeftBehindIsNoLeak) {
  expect_pass(check([](Source& source, Downloader& downloader, int limit) {
    std::thread([] {
      std::promise<void> never;
      never.get_future().wait();
    }).detach();
    one_at_a_time(source, downloader, limit);
  }));
}

TEST_F(ForeignCode, ADeadlockSaysWhoIsInAJoin) {
  const auto seen =
      run(+[](Source&, Downloader&, int) { std::thread([] { Door().wait(); }).join(); }, {});
  EXPECT_TRUE(contains(seen.waits, "the caller: waiting for another thread to end")) << seen.waits;
}

// With downloads stalled, a subject that is unwinding from this error has also stopped taking.
TEST_F(ForeignCode, TheSystemsOwnThreadLimitIsNotMistakenForABound) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    std::optional<NoMoreThreads> shortage;
    ThreadGroup threads;
    for (const Job job : source) {
      if (job.index == 150) shortage.emplace();
      threads.spawn([&, job] { download_with(downloader)(job); });
    }
  });
  EXPECT_EQ(verdict.outcome, Outcome::out_of_threads) << verdict;
  EXPECT_EQ(verdict.live, Growth::unknown) << verdict;
}

void expect_crash(VoidFunction subject, const std::string& cause) {
  const Verdict verdict = check(subject);
  expect_failure(verdict, Outcome::crashed, cause);
  EXPECT_EQ(verdict.live, Growth::unknown) << verdict;
}

TEST_F(ForeignCode, AnExceptionIsACrashWithItsMessage) {
  expect_crash([](Source&, Downloader&, int) { throw std::runtime_error("no route"); }, "no route");
  expect_crash([](Source&, Downloader&,
                  int) { std::thread([] { throw std::runtime_error("in a worker"); }).join(); },
               "in a worker");
}

TEST_F(ForeignCode, ASignalOrAnExitIsACrash) {
  expect_crash([](Source&, Downloader&, int) { std::abort(); }, "Aborted");
  expect_crash([](Source&, Downloader&, int) { execl("/bin/true", "true", nullptr), std::abort(); },
               "process");
}

TEST_F(ForeignCode, AProcessThatNeverReachesTheFunctionIsTheCheckersTrouble) {
  EXPECT_THROW(run(Program{"/bin/true"}, {}), std::runtime_error);
  EXPECT_THROW(run(Program{"/no/such/program"}, {}), std::system_error);
}

const std::string a_static_object(100, 'x');

TEST_F(ForeignCode, FindsItsStaticObjectsConstructed) {
  expect_pass(check([](Source& source, Downloader& downloader, int limit) {
    if (a_static_object.size() == 100) one_at_a_time(source, downloader, limit);
  }));
}

TEST_F(ForeignCode, IsCheckedTheSameFromAProgramWithOtherThreads) {
  auto first = std::async(std::launch::async, [] { return check(one_at_a_time); });
  const Verdict second = check(one_at_a_time);
  expect_pass(first.get());
  expect_pass(second);
  EXPECT_EQ(second.peak.live, 0);
  EXPECT_EQ(second.elapsed_seconds, 300);
}

}  // namespace
}  // namespace backpressure::test
