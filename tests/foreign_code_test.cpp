// Code that sleeps, polls, spins or dies gets its true verdict or `inconclusive`, never a false
// one.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <backpressure/check.hpp>

#include "tests/support.hpp"

namespace backpressure::test {
namespace {

using namespace std::chrono_literals;

void one_at_a_time(Source& source, Downloader& downloader, int /*limit*/) {
  for (const Job job : source) (void)downloader.download(job.id);
}

// Workers that call `idle` while the queue is empty, and a producer that calls `before_push` with
// a way to ask for the queue's length.
template <class Idle, class BeforePush>
void polling_pool(Source& source, Downloader& downloader, int limit, Idle idle,
                  BeforePush before_push) {
  std::mutex mutex;
  std::deque<Job> queue;
  bool closed = false;
  const auto work = [&] {
    while (true) {
      std::unique_lock lock(mutex);
      if (queue.empty() && closed) return;
      if (queue.empty()) {
        lock.unlock();
        idle();
        continue;
      }
      const Job job = queue.front();
      queue.pop_front();
      lock.unlock();
      (void)downloader.download(job.id);
    }
  };
  std::vector<std::jthread> workers(static_cast<std::size_t>(limit));
  for (std::jthread& worker : workers) worker = std::jthread(work);
  for (const Job job : source) {
    before_push([&] {
      const std::lock_guard lock(mutex);
      return queue.size();
    });
    const std::lock_guard lock(mutex);
    queue.push_back(job);
  }
  const std::lock_guard lock(mutex);
  closed = true;
}

void nap() { std::this_thread::sleep_for(1ms); }

void expect_inconclusive(const Verdict& verdict, const std::string& reason) {
  EXPECT_EQ(verdict.outcome, Outcome::inconclusive) << verdict;
  EXPECT_NE(verdict.waiting, Growth::bounded) << verdict;
  EXPECT_TRUE(contains(verdict.detail, reason)) << verdict;
}

TEST(ForeignCode, WorkersThatPollWithSleepsDoNotHideAnUnboundedQueue) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    polling_pool(source, downloader, limit, nap, [](auto) {});
  });
  EXPECT_EQ(verdict.waiting, Growth::grows) << verdict;
  EXPECT_EQ(verdict.outcome, Outcome::ok) << verdict;
}

TEST(ForeignCode, WorkersThatSpinDoNotHideAnUnboundedQueue) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    polling_pool(source, downloader, limit, std::this_thread::yield, [](auto) {});
  });
  EXPECT_EQ(verdict.waiting, Growth::grows) << verdict;
}

TEST(ForeignCode, AProducerThatPollsCannotBeProvedBounded) {
  expect_inconclusive(check(
                          [](Source& source, Downloader& downloader, int limit) {
                            polling_pool(source, downloader, limit, nap, [](auto length) {
                              while (length() >= 2) nap();
                            });
                          },
                          {.items = 8}),
                      "no telling");
}

TEST(ForeignCode, AThrottledProducerIsNotABound) {
  expect_inconclusive(check([](Source& source, Downloader& downloader, int limit) {
                        polling_pool(source, downloader, limit, nap, [](auto length) {
                          if (length() > 100) std::this_thread::sleep_for(20ms);
                        });
                      }),
                      "no telling");
}

TEST(ForeignCode, AWaitThatWillTimeOutIsNotABound) {
  expect_inconclusive(check([](Source& source, Downloader& downloader, int limit) {
                        polling_pool(source, downloader, limit, nap, [](auto length) {
                          std::promise<void> never;
                          if (length() > 100) (void)never.get_future().wait_for(1h);
                        });
                      }),
                      "timeout");
}

TEST(ForeignCode, StartingLateIsNotADeadlock) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    std::this_thread::sleep_for(100ms);
    one_at_a_time(source, downloader, limit);
  });
  EXPECT_TRUE(verdict.passed()) << verdict;
}

TEST(ForeignCode, StartingVeryLateIsNotADeadlockEither) {
  expect_inconclusive(check([](Source&, Downloader&, int) { std::this_thread::sleep_for(1h); }),
                      "sleeps");
}

TEST(ForeignCode, SpinningForEverIsInconclusive) {
  expect_inconclusive(check([](Source&, Downloader&, int) {
                        for (const std::atomic<bool> done = false; !done;) {
                        }
                      }),
                      "spins");
}

TEST(ForeignCode, RetryingForEverIsCaught) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    for (const Job job : source) {
      while (!downloader.download(job.id)) {
      }
    }
  });
  EXPECT_EQ(verdict.outcome, Outcome::wrong_result) << verdict;
}

TEST(ForeignCode, DetachedThreadsAreLeakedWork) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    for (const Job job : source)
      std::thread([&downloader, job] { (void)downloader.download(job.id); }).detach();
  });
  EXPECT_EQ(verdict.outcome, Outcome::leaked_work) << verdict;
  EXPECT_NE(verdict.live, Growth::bounded) << verdict;
}

TEST(ForeignCode, AnIdleThreadLeftBehindIsNoLeak) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    std::thread([] { Door().wait(); }).detach();
    one_at_a_time(source, downloader, limit);
  });
  EXPECT_TRUE(verdict.passed()) << verdict;
}

void expect_crash(void (*subject)(Source&, Downloader&, int), const std::string& cause) {
  const Verdict verdict = check(subject);
  EXPECT_EQ(verdict.outcome, Outcome::crashed) << verdict;
  EXPECT_EQ(verdict.live, Growth::unknown) << verdict;
  EXPECT_TRUE(contains(verdict.detail, cause)) << verdict;
}

TEST(ForeignCode, AnExceptionIsACrashWithItsMessage) {
  expect_crash([](Source&, Downloader&, int) { throw std::runtime_error("no route"); }, "no route");
  expect_crash([](Source&, Downloader&,
                  int) { std::thread([] { throw std::runtime_error("in a worker"); }).join(); },
               "in a worker");
}

TEST(ForeignCode, ASignalOrAnExitIsACrash) {
  expect_crash([](Source&, Downloader&, int) { std::abort(); }, "Aborted");
  expect_crash([](Source&, Downloader&, int) { execl("/bin/true", "true", nullptr), std::abort(); },
               "process");
}

const std::string a_static_object(100, 'x');

TEST(ForeignCode, FindsItsStaticObjectsConstructed) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    if (a_static_object.size() == 100) one_at_a_time(source, downloader, limit);
  });
  EXPECT_TRUE(verdict.passed()) << verdict;
}

TEST(ForeignCode, IsCheckedTheSameFromAProgramWithOtherThreads) {
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::this_thread::sleep_for(100us);
  });
  auto first = std::async(std::launch::async, [] { return check(one_at_a_time); });
  const Verdict second = check(one_at_a_time);
  EXPECT_TRUE(first.get().passed());
  EXPECT_TRUE(second.passed()) << second;
  EXPECT_EQ(second.peak.live, 0);
  EXPECT_EQ(second.elapsed_seconds, 300);
}

}  // namespace
}  // namespace backpressure::test
