// A subject's own sleeps and timeouts take simulated time. These use Linux's own functions.
#include <dlfcn.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "checker/examine.hpp"
#include "tests/pools.hpp"

namespace backpressure::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using std::chrono::system_clock;
using OwnTimeouts = NeedsKernelView;

void require(bool condition) {
  if (!condition) throw std::logic_error("the wait gave the wrong answer");
}

timespec in_a_minute() { return {.tv_sec = time(nullptr) + 61, .tv_nsec = 0}; }

// Each of these waits for a minute, or up to a second more. On the real clock they would time out.
const std::array<std::pair<const char*, void (*)()>, 12> waits{{
    {"sleep_for", [] { std::this_thread::sleep_for(1min); }},
    {"sleep and usleep", [] { sleep(59), usleep(1'000'000); }},
    {"a condition on the steady clock",
     [] {
       std::mutex mutex;
       std::unique_lock lock(mutex);
       std::condition_variable().wait_for(lock, 1min, [] { return false; });
     }},
    {"a condition on the wall clock",
     [] {
       std::mutex mutex;
       std::unique_lock lock(mutex);
       std::condition_variable().wait_until(lock, system_clock::now() + 1min, [] { return false; });
     }},
    {"a future",
     [] {
       std::promise<void> never;
       require(never.get_future().wait_for(1min) == std::future_status::timeout);
     }},
    {"a semaphore",
     [] {
       sem_t none;
       sem_init(&none, 0, 0);
       const timespec end = in_a_minute();
       require(sem_timedwait(&none, &end) == -1 && errno == ETIMEDOUT);
     }},
    {"a semaphore that is posted",
     [] {
       sem_t one;
       sem_init(&one, 0, 0);
       const std::jthread poster([&] { std::this_thread::sleep_for(1min), sem_post(&one); });
       const timespec end{.tv_sec = time(nullptr) + 600, .tv_nsec = 0};
       require(sem_timedwait(&one, &end) == 0);
     }},
    {"a lock",
     [] {
       std::timed_mutex mutex;
       const std::lock_guard held(mutex);
       require(!std::async([&] { return mutex.try_lock_until(system_clock::now() + 1min); }).get());
     }},
    {"poll",
     [] {
       pollfd quiet{.fd = eventfd(0, 0), .events = POLLIN, .revents = 0};
       require(poll(&quiet, 1, 60'000) == 0);
     }},
    {"select",
     [] {
       timeval minute{.tv_sec = 60, .tv_usec = 0};
       require(select(0, nullptr, nullptr, nullptr, &minute) == 0);
     }},
    {"epoll",
     [] {
       epoll_event event{};
       require(epoll_wait(epoll_create1(0), &event, 1, 60'000) == 0);
     }},
    {"a repeating timerfd",
     [] {
       const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
       const itimerspec thrice{.it_interval = {20, 0}, .it_value = {20, 0}};
       timerfd_settime(timer, 0, &thrice, nullptr);
       for (std::uint64_t ticks = 0, i = 0; i < 3; ++i) require(read(timer, &ticks, 8) == 8);
     }},
}};

TEST_F(OwnTimeouts, EveryKindOfWaitTakesSimulatedTimeAndNeverEndsEarly) {
  const auto wait = [](Source&, Downloader&, int which) {  // The limit says which.
    const auto start = steady_clock::now();
    waits.at(static_cast<std::size_t>(which - 1)).second();
    require(steady_clock::now() - start >= 1min);
  };
  for (std::size_t i = 0; i < waits.size(); ++i) {
    const auto seen = run(+wait, {.items = 0, .limit = static_cast<int>(i + 1)});
    EXPECT_EQ(seen.detail, "") << waits.at(i).first;
    EXPECT_GE(seen.figures.elapsed, 1min) << waits.at(i).first;
    EXPECT_LE(seen.figures.elapsed, 3min) << waits.at(i).first;  // Repeated timeouts may be late.
  }
}

TEST_F(OwnTimeouts, ASpinOnTheClockEndsAndDoesNotBlurTheTime) {
  const auto spins = [](Source& source, Downloader& downloader, int) {
    for (const Job job : source) {
      for (const auto end = steady_clock::now() + 1s; steady_clock::now() < end;) continue;
      download_with(downloader)(job);
    }
  };
  EXPECT_EQ(run(+spins, {}).figures.elapsed, 300s);
}

TEST_F(OwnTimeouts, OutsideARunTheCallsReachTheSystem) {
  EXPECT_EQ(dlopen("no such library", RTLD_NOW), nullptr);
  EXPECT_EQ(usleep(1), 0);
  EXPECT_NE(dlerror(), nullptr) << "looking up the real usleep must not clear it";
  const auto start = steady_clock::now();
  std::promise<void> never;
  EXPECT_EQ(never.get_future().wait_for(1ms), std::future_status::timeout);
  EXPECT_GE(steady_clock::now() - start, 1ms);
  const timespec invalid{.tv_sec = 0, .tv_nsec = -1};
  EXPECT_EQ(nanosleep(&invalid, nullptr), -1);
  EXPECT_EQ(errno, EINVAL);
}

void beat(const std::stop_token& stop) {
  while (!stop.stop_requested()) std::this_thread::sleep_for(1s);
}

TEST_F(OwnTimeouts, AHeartbeatSpoilsNeitherAPassNorADeadlock) {
  expect_pass(check([](Source& source, Downloader& downloader, int limit) {
                const std::jthread heart(beat);
                plain_pool<1>(source, downloader, limit);
              }),
              "after 6 items");
  const auto hangs = [](Source&, Downloader&, int) {
    const std::jthread heart(beat);
    Door().wait();
  };
  expect_failure(check(+hangs), Outcome::deadlock, "a simulated hour");
}

// Waits for room, `pause` at a time, and after `attempts` of those queues the item anyway.
template <int attempts, int pause_in_ms>
void soft_cap(Source& source, Downloader& downloader, int limit) {
  std::atomic<int> open = 0;
  const auto feed = [&](Channel<Job>& jobs) {
    for (const Job job : source) {
      for (int i = 0; i != attempts && open >= 2 * limit; ++i)
        std::this_thread::sleep_for(pause_in_ms * 1ms);
      ++open;
      jobs.send(job);
    }
  };
  pool(limit, unbounded, feed, [&](Job job) {
    try {
      download_with(downloader)(job);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
    --open;
  });
}

TEST_F(OwnTimeouts, AProducerThatPollsForRoomIsBounded) {
  expect_pass(check(soft_cap<-1, 1000>), "after 9 items");
}

TEST_F(OwnTimeouts, AWaitThatTimesOutIsNotABound) {
  for (const auto subject : {soft_cap<1, 600'000>, soft_cap<100, 2000>}) {
    const Verdict verdict = check(subject);
    EXPECT_EQ(verdict.waiting, Growth::grows) << verdict;
    expect_failure(verdict, Outcome::ok, "timeouts run out");
  }
}

TEST_F(OwnTimeouts, ADownloadThatATimerStartsAfterTheReturnIsLeakedWork) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    const auto late = [&downloader](Job job) {
      std::this_thread::sleep_for(1min), download_with(downloader)(job);
    };
    for (const Job job : source) std::thread(late, job).detach();
  });
  EXPECT_EQ(verdict.outcome, Outcome::leaked_work) << verdict;
}

TEST_F(OwnTimeouts, ARetryOnATimerThatOutlivesTheFunctionIsLeakedWork) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    const auto retry = [&downloader](Job job) {
      std::this_thread::sleep_for(20min), download_with(downloader)(job);
    };
    for (const Job job : source) {
      if (!downloader.download(job.id)) std::thread(retry, job).detach();
    }
  });
  expect_failure(verdict, Outcome::leaked_work, "downloads fail");
}

TEST_F(OwnTimeouts, RealInputIsInconclusiveAndTheThreadIsNamed) {
  const auto listens = [](Source& source, Downloader& downloader, int limit) {
    std::thread([] {
      pthread_setname_np(pthread_self(), "listener");
      std::array<int, 2> ends{};
      require(pipe(ends.data()) == 0 && read(ends[0], ends.data(), 1) == 1);
    }).detach();
    one_at_a_time(source, downloader, limit);
  };
  expect_failure(examine(+listens, {.items = 2}, {.patience = 100ms}).verdict,
                 Outcome::inconclusive, "a thread named \"listener\" is blocked in read");
}

}  // namespace
}  // namespace backpressure::test
