// bounded_map's guarantees about threads, the window and endings, each by name.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <limits>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <stdexcept>
#include <stop_token>
#include <system_error>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <backpressure/bounded_map.hpp>

#include "tests/support.hpp"

namespace backpressure::test {
namespace {

// Counts from 0 to `end`, and calls `on_read` as each item is taken. One type for all the tests.
auto numbers(int end, std::function<void(int)> on_read = [](int) {}) {
  return std::views::iota(0, end) |
         std::views::transform([on_read = std::move(on_read)](int i) { return on_read(i), i; });
}
constexpr int endless = std::numeric_limits<int>::max();
using Numbers = decltype(numbers(0));
using Work = std::function<int(int)>;
using Sink = std::function<bool(int)>;

const Work same = [](int i) { return i; };
const Sink discard = [](int) { return true; };

void map(Numbers range, const Options& options, const Work& work, const Sink& sink = discard) {
  bounded_map(range, options, work, sink);
}

// The call on a thread of its own, so that the test can look at it while it is at rest.
std::future<void> start(Numbers range, const Options& options, const Work& work,
                        const Sink& sink = discard) {
  auto call = std::async(std::launch::async, map, std::move(range), options, work, sink);
  wait_for_rest();
  return call;
}

TEST(BoundedMap, RunsExactlyLimitAtOnceAndStopsTakingFromAnEndlessSource) {
  Door door;
  std::atomic<int> taken = 0;
  std::atomic<int> running = 0;
  auto call = start(
      numbers(endless, [&](int) { ++taken; }), {.limit = 8},
      [&](int i) { return ++running, door.wait(), i; }, [](int) { return false; });
  EXPECT_EQ(running, 8);
  EXPECT_EQ(taken, 8);
  door.open();
}

TEST(BoundedMap, QuickItemsFollowedByBlockingOnesStillReachTheLimit) {
  Door door;
  std::atomic<int> blocked = 0;
  auto call = start(numbers(200'000), {.limit = 16}, [&](int i) {
    if (i >= 199'000) ++blocked, door.wait();
    return i;
  });
  EXPECT_EQ(blocked, 16);
  door.open();
}

TEST(BoundedMap, QuickItemsFollowedByABlockedSinkStillFillTheWindow) {
  Door door;
  std::atomic<int> taken = 0;
  auto call = start(numbers(200'000, [&](int) { ++taken; }), {.limit = 4, .window = 16}, same,
                    [&](int i) { return i == 199'000 ? (door.wait(), true) : true; });
  EXPECT_EQ(taken, 199'016);
  door.open();
}

TEST(BoundedMap, AllButOneKeepWorkingWhileTheSinkRuns) {
  Door sink_door;
  Door work_door;
  std::atomic<int> blocked = 0;
  auto call = start(
      numbers(100), {.limit = 4},
      [&](int i) {
        if (i > 0) ++blocked, work_door.wait();
        return i;
      },
      [&](int) { return sink_door.wait(), true; });
  EXPECT_EQ(blocked, 3);
  sink_door.open();
  wait_for_rest();
  EXPECT_EQ(blocked, 4);
  work_door.open();
}

TEST(BoundedMap, InInputOrderAStalledItemStopsTakingAtTheWindow) {
  Door door;
  std::atomic<int> completed = 0;
  std::atomic<int> delivered = 0;
  auto call = start(
      numbers(100), {.limit = 4, .window = 16},
      [&](int i) {
        if (i == 0) door.wait();
        return ++completed, i;
      },
      [&](int i) { return i == delivered++; });
  EXPECT_EQ(completed, 15);
  EXPECT_EQ(delivered, 0);
  door.open();
  call.get();
  EXPECT_EQ(delivered, 100);
}

TEST(BoundedMap, InCompletionOrderAStalledItemHoldsUpNothing) {
  Door door;
  std::atomic<int> delivered = 0;
  auto call = start(
      numbers(100), {.limit = 4, .window = 16, .order = Order::completion},
      [&](int i) { return i == 0 ? (door.wait(), i) : i; }, [&](int) { return ++delivered > 0; });
  EXPECT_EQ(delivered, 99);
  door.open();
}

TEST(BoundedMap, TheDefaultWindowIsFourTimesTheLimit) {
  Door door;
  std::atomic<int> taken = 0;
  auto call = start(numbers(100, [&](int) { ++taken; }), {.limit = 3}, same,
                    [&](int) { return door.wait(), true; });
  EXPECT_EQ(taken, 12);
  door.open();
}

TEST(BoundedMap, ABlockedSourceDelaysNeitherWorkNorDelivery) {
  for (const int limit : {1, 2, 8}) {
    Door door;
    std::atomic<int> delivered = 0;
    auto call = start(numbers(10, [&](int i) { i == 5 ? door.wait() : void(); }), {.limit = limit},
                      same, [&](int) { return ++delivered > 0; });
    EXPECT_EQ(delivered, 5);
    door.open();
  }
}

TEST(BoundedMap, ThreeItemsDoNotStartAThousandThreads) {
  Door door;
  auto call = start(numbers(3), {.limit = std::numeric_limits<std::uint64_t>::max()},
                    [&](int i) { return door.wait(), i; });
  EXPECT_EQ(wait_for_rest(), 3U);
  door.open();
}

TEST(BoundedMap, OfSeveralExceptionsTheEarliestInTheInputWins) {
  Door all_started;
  Door seven_has_thrown;
  auto call = std::async(std::launch::async, [&] {
    bounded_map(numbers(8), {.limit = 8}, [&](int i) {
      (i == 3 ? seven_has_thrown : all_started).wait();
      if (i == 3 || i == 7) throw Boom{i};
    });
  });
  wait_for_rest();
  all_started.open();
  wait_for_rest();
  seven_has_thrown.open();
  EXPECT_EQ(boom_from([&] { call.get(); }), 3);
}

TEST(BoundedMap, AnExceptionStartsNothingMore) {
  int started = 0;
  EXPECT_EQ(boom_from([&] {
              map(numbers(101), {.limit = 1}, [&](int i) -> int {
                ++started;
                throw Boom{i};
              });
            }),
            0);
  EXPECT_EQ(started, 1);
}

TEST(BoundedMap, ReturnsWhenEveryItemThrows) {
  const int thrown =
      boom_from([] { map(numbers(1000), {.limit = 8}, [](int i) -> int { throw Boom{i}; }); });
  EXPECT_EQ(thrown, 0);
  EXPECT_EQ(wait_for_rest(), 0U);
}

TEST(BoundedMap, CancellationEndsAWaitOnTheWindowAndWaitsForWorkInProgress) {
  Door door;
  std::stop_source stop;
  std::atomic<int> taken = 0;
  auto call = start(numbers(endless, [&](int) { ++taken; }),
                    {.limit = 4, .window = 8, .stop = stop.get_token()},
                    [&](int i) { return i == 0 ? (door.wait(), i) : i; });
  stop.request_stop();
  EXPECT_LE(wait_for_rest(), 2U);  // The caller, and whoever has item 0.
  EXPECT_EQ(call.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  door.open();
  EXPECT_THROW(call.get(), Cancelled);
  EXPECT_EQ(taken, 8);
}

TEST(BoundedMap, ACallThatIsAlreadyCancelledTouchesNothing) {
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(map(numbers(5, [](int) { FAIL(); }), {.limit = 2, .stop = stop.get_token()}, same),
               Cancelled);
}

// Item 0 waits for its token and then throws. Item 1 calls `end`.
void run_until_token_fires(const std::function<bool()>& end, const std::stop_token& stop = {}) {
  bounded_map(
      numbers(2), {.limit = 2, .order = Order::completion, .stop = stop},
      [](const std::stop_token& token, int i) {
        if (i == 1) return i;
        Door fired;
        const std::stop_callback on_stop(token, [&] { fired.open(); });
        fired.wait();
        throw Boom{0};
      },
      [&](int) { return end(); });
}

TEST(BoundedMap, TheTokenFiresOnEveryEndingAndNeverHidesTheCause) {
  EXPECT_NO_THROW(run_until_token_fires([] { return false; }));
  EXPECT_EQ(boom_from([] { run_until_token_fires([]() -> bool { throw Boom{1}; }); }), 1);
  std::stop_source stop;
  EXPECT_THROW(run_until_token_fires([&] { return stop.request_stop(); }, stop.get_token()),
               Cancelled);
}

TEST(BoundedMap, RefusesBadOptionsBeforeTouchingTheRange) {
  const Numbers untouchable = numbers(5, [](int) { FAIL(); });
  EXPECT_THROW(map(untouchable, {.limit = 0}, same), std::invalid_argument);
  EXPECT_THROW(map(untouchable, {.limit = -1}, same), std::invalid_argument);
  EXPECT_THROW(map(untouchable, {.limit = 1, .window = -1}, same), std::invalid_argument);
}

TEST(BoundedMap, IfThreadThreeOfEightCannotStartTheOthersAreJoined) {
  Door door;
  std::optional<NoMoreThreads> shortage;
  auto call = start(numbers(100, [&](int i) { i == 2 ? void(shortage.emplace()) : void(); }),
                    {.limit = 8}, [&](int i) { return door.wait(), i; });
  door.open();
  EXPECT_THROW(call.get(), std::system_error);
  EXPECT_EQ(wait_for_rest(), 0U);
}

TEST(BoundedMap, CallsMayNest) {
  std::atomic<int> sum = 0;
  map(numbers(20), {.limit = 4}, [&](int outer) {
    map(numbers(20), {.limit = 4}, same, [&](int inner) { return sum += inner, true; });
    return outer;
  });
  EXPECT_EQ(sum, 20 * 190);
}

TEST(BoundedMap, TenThousandCallsLeaveNoThread) {
  int sum = 0;
  for (int i = 0; i < 10'000; ++i)
    map(numbers(3), {.limit = 2}, same, [&](int n) { return sum += n, true; });
  EXPECT_EQ(sum, 30'000);
  EXPECT_EQ(wait_for_rest(), 0U);
}

// One seeded run: any limit, window and order, and at most one reason to end early.
class RandomRun {
 public:
  explicit RandomRun(unsigned seed) : random_(seed) {}

  void check() {
    bool cancelled = false;
    int thrown = -1;
    try {
      thrown = boom_from([&] {
        map(
            numbers(items_, [&](int i) { read(i); }),
            {.limit = limit_, .window = window_, .order = order_, .stop = stop_.get_token()},
            [&](int i) { return work(i); }, [&](int result) { return sink(result); });
      });
    } catch (const Cancelled&) {
      cancelled = true;
    }
    EXPECT_EQ(cancelled, ending_ == cancel);
    EXPECT_EQ(thrown, ending_ >= read_throws ? at_ : -1);

    if (ending_ == sink_ends) {
      EXPECT_EQ(delivered_.back(), at_);
    }
    if (order_ == Order::completion) std::ranges::sort(delivered_);
    EXPECT_EQ(std::ranges::adjacent_find(delivered_), delivered_.end());
    if (ending_ == none ||
        order_ == Order::input) {  // Just what a loop would deliver, or its start.
      std::vector<int> loop(ending_ == none ? static_cast<std::size_t>(items_) : delivered_.size());
      std::iota(loop.begin(), loop.end(), 0);
      EXPECT_EQ(delivered_, loop);
    }
  }

 private:
  enum Ending : std::uint8_t { none, sink_ends, cancel, read_throws, work_throws, sink_throws };

  int below(int end) { return static_cast<int>(random_() % static_cast<unsigned>(end)); }
  [[nodiscard]] bool due(Ending ending, int i) const { return ending_ == ending && i == at_; }

  void read(int i) {
    EXPECT_EQ(i, taken_++);  // Not atomic: ThreadSanitizer checks that reads take turns.
    EXPECT_LE(taken_ - sunk_, window_ == 0 ? 4 * limit_ : window_);
    if (due(read_throws, i)) throw Boom{i};
  }

  int work(int i) {
    EXPECT_LE(++running_, limit_);
    if (i % yield_every_ == 0) std::this_thread::yield();
    --running_;
    if (due(cancel, i)) stop_.request_stop();
    if (due(work_throws, i)) throw Boom{i};
    return 2 * i;
  }

  bool sink(int result) {
    delivered_.push_back(result / 2);
    ++sunk_;
    if (due(sink_throws, result / 2)) throw Boom{result / 2};
    return !due(sink_ends, result / 2);
  }

  std::mt19937 random_;
  const int items_ = 1 + below(400);
  const int limit_ = 1 + below(8);
  const int window_ = below(12);
  const Order order_ = below(2) == 0 ? Order::input : Order::completion;
  const Ending ending_ = static_cast<Ending>(below(6));
  const int at_ = below(items_);
  const int yield_every_ = 20 + below(200);
  std::stop_source stop_;
  int taken_ = 0;
  std::atomic<int> running_ = 0;
  std::atomic<int> sunk_ = 0;
  std::vector<int> delivered_;
};

TEST(BoundedMap, RandomRunsMatchASequentialLoopWithinLimitAndWindow) {
  for (unsigned seed = 0; seed < 500 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomRun(seed).check();
  }
}

}  // namespace
}  // namespace backpressure::test
