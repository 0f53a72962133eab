// bounded_map's guarantees about threads, the window and endings, each by name.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <limits>
#include <memory>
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

// The tests that look at other threads, or keep them from starting. They need Linux.
using BoundedMapAtRest = NeedsKernelView;

// A call on a thread of its own, so that the test can look at it while it is at rest. If the call
// throws and the test has not asked for the exception with get(), the test fails.
class Background {
 public:
  explicit Background(std::function<void()> call)
      : call_(std::async(std::launch::async, std::move(call))) {
    wait_for_rest();
  }
  ~Background() {
    if (!call_.valid()) return;
    EXPECT_NO_THROW(get());
  }

  void get() { call_.get(); }
  [[nodiscard]] bool has_returned() const {
    return call_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

 private:
  std::future<void> call_;
};

Background start(const Numbers& range, const Options& options, const Work& work,
                 const Sink& sink = discard) {
  return Background([=] { map(range, options, work, sink); });
}

TEST_F(BoundedMapAtRest, RunsExactlyLimitAtOnceAndStopsTakingFromAnEndlessSource) {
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

TEST_F(BoundedMapAtRest, BlockingItemsAmongQuickOnesReachTheLimit) {
  Door door;
  std::atomic<int> blocked = 0;
  auto call = start(numbers(20'000), {.limit = 16, .order = Order::completion}, [&](int i) {
    if (i % 1000 == 999) ++blocked, door.wait();
    return i;
  });
  EXPECT_EQ(blocked, 16);
  door.open();
}

TEST_F(BoundedMapAtRest, AllButOneKeepWorkingWhileTheSinkRuns) {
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

TEST_F(BoundedMapAtRest, InInputOrderAStalledItemStopsTakingAtTheWindow) {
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

TEST_F(BoundedMapAtRest, InCompletionOrderAStalledItemHoldsUpNothing) {
  Door door;
  std::atomic<int> delivered = 0;
  auto call = start(
      numbers(100), {.limit = 4, .window = 16, .order = Order::completion},
      [&](int i) { return i == 0 ? (door.wait(), i) : i; }, [&](int) { return ++delivered > 0; });
  EXPECT_EQ(delivered, 99);
  door.open();
}

TEST_F(BoundedMapAtRest, TheDefaultWindowIsFourTimesTheLimit) {
  Door door;
  std::atomic<int> taken = 0;
  auto call = start(numbers(100, [&](int) { ++taken; }), {.limit = 3}, same,
                    [&](int) { return door.wait(), true; });
  EXPECT_EQ(taken, 12);
  door.open();
}

TEST_F(BoundedMapAtRest, TheCollectingFormHasNoWindowUnlessOneIsGiven) {
  for (const int window : {0, 8}) {
    Door door;
    std::atomic<int> completed = 0;
    const Work work = [&](int i) { return i == 0 ? door.wait() : void(++completed), i; };
    std::vector<int> results;
    Background call(
        [&] { results = bounded_map(numbers(100), {.limit = 2, .window = window}, work); });
    EXPECT_EQ(completed, window == 0 ? 99 : 7);
    door.open();
    call.get();
    EXPECT_TRUE(std::ranges::equal(results, std::views::iota(0, 100)));
  }
}

// Each item is a copy of `loan`, so that its use count tells how many items exist.
auto copies_of(const std::shared_ptr<int>& loan) {
  return numbers(100) | std::views::transform([&loan](int i) { return std::pair(i, loan); });
}

TEST_F(BoundedMapAtRest, TheCollectingFormKeepsNoItemBehindASlowOne) {
  Door door;
  const auto loan = std::make_shared<int>();
  const Background call([&] {
    bounded_map(copies_of(loan), {.limit = 4},
                [&](const auto& item) { return item.first == 0 ? door.wait() : void(), 0; });
  });
  EXPECT_EQ(loan.use_count(), 1 + 1);
  door.open();
}

// Item 0 is slow, the results of items 1 to 4 wait for it, and the read of item 5 is blocked.
void expect_waiting_results_to_go(const std::function<bool(std::stop_source&)>& ending_sink,
                                  const Work& first_work) {
  Door first_door;
  Door read_door;
  std::stop_source stop;
  const auto loan = std::make_shared<int>();
  const Background call([&] {
    try {
      bounded_map(
          numbers(100, [&](int i) { i == 5 ? read_door.wait() : void(); }),
          {.limit = 3, .stop = stop.get_token()},
          [&](int i) {
            return i == 0 ? (first_door.wait(), first_work(i)) : i, std::pair(i, loan);
          },
          [&](const auto&) { return ending_sink(stop); });
    } catch (...) {  // NOLINT(bugprone-empty-catch): other tests check what each ending throws.
    }
  });
  EXPECT_EQ(loan.use_count(), 1 + 4);
  first_door.open();
  wait_for_rest();
  EXPECT_EQ(loan.use_count(), 1);
  read_door.open();
}

TEST_F(BoundedMapAtRest, EveryEndingDestroysWaitingResultsWhileAReadIsBlocked) {
  expect_waiting_results_to_go([](auto&) { return true; }, [](int i) -> int { throw Boom{i}; });
  expect_waiting_results_to_go([](auto&) -> bool { throw Boom{0}; }, same);
  expect_waiting_results_to_go([](auto&) { return false; }, same);
  expect_waiting_results_to_go([](auto& stop) { return stop.request_stop(); }, same);
}

TEST_F(BoundedMapAtRest, ABlockedSourceDelaysNeitherWorkNorDelivery) {
  for (const int limit : {1, 2, 8}) {
    Door door;
    std::atomic<int> delivered = 0;
    auto call = start(numbers(10, [&](int i) { i == 5 ? door.wait() : void(); }), {.limit = limit},
                      same, [&](int) { return ++delivered > 0; });
    EXPECT_EQ(delivered, 5);
    door.open();
  }
}

TEST_F(BoundedMapAtRest, ThreeItemsDoNotStartAThousandThreads) {
  Door door;
  auto call = start(numbers(3), {.limit = std::numeric_limits<std::uint64_t>::max()},
                    [&](int i) { return door.wait(), i; });
  EXPECT_EQ(wait_for_rest(), 3U);
  door.open();
}

TEST_F(BoundedMapAtRest, ASizedRangeOfOneItemStartsNoThread) {
  const NoMoreThreads shortage;
  EXPECT_NO_THROW(map(numbers(1), {.limit = 8}, same));
  EXPECT_EQ(bounded_map(std::vector{7}, {.limit = 8}, same), std::vector{7});
}

TEST_F(BoundedMapAtRest, OfSeveralExceptionsTheEarliestInTheInputWins) {
  Door all_started;
  Door seven_has_thrown;
  Background call([&] {
    bounded_map(numbers(8), {.limit = 8}, [&](int i) {
      (i == 3 ? seven_has_thrown : all_started).wait();
      if (i == 3 || i == 7) throw Boom{i};
    });
  });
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

TEST_F(BoundedMapAtRest, WhenEveryItemThrowsTheFirstOneWins) {
  const Work fails = [](int i) -> int { throw Boom{i}; };
  for (int run = 0; run < 300; ++run) {  // Item 1 sometimes throws before item 0 has started.
    ASSERT_EQ(boom_from([&] { map(numbers(1000), {.limit = 8}, fails); }), 0);
  }
  EXPECT_EQ(wait_for_rest(), 0U);
}

TEST_F(BoundedMapAtRest, CancellationEndsAWaitOnTheWindowAndWaitsForWorkInProgress) {
  Door door;
  std::stop_source stop;
  std::atomic<int> taken = 0;
  auto call = start(numbers(endless, [&](int) { ++taken; }),
                    {.limit = 4, .window = 8, .stop = stop.get_token()},
                    [&](int i) { return i == 0 ? (door.wait(), i) : i; });
  stop.request_stop();
  EXPECT_LE(wait_for_rest(), 2U);  // The caller, and whoever has item 0.
  EXPECT_FALSE(call.has_returned());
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

// A stop request that its own token already shows, and whose other callbacks have not run yet.
// That is what code which waits on the same token may see. Callbacks run newest first.
class SlowStop {
 public:
  ~SlowStop() { released_.open(); }

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }
  void request() {
    hold_.emplace(token(), [this] { requested_.open(), released_.wait(); });
    requester_ = std::jthread([this] { source_.request_stop(); });
    requested_.wait();
  }

 private:
  std::stop_source source_;
  Door requested_;
  Door released_;
  std::optional<std::stop_callback<std::function<void()>>> hold_;
  std::jthread requester_;
};

TEST(BoundedMap, AStopRequestComesBeforeWhatItMakesWorkDo) {
  for (const bool throws : {false, true}) {
    SlowStop stop;
    const Work cut_short = [&](int i) { return stop.request(), throws ? throw Boom{i} : i; };
    const Sink never = [](int) { return ADD_FAILURE(), true; };
    EXPECT_THROW(map(numbers(1), {.limit = 1, .stop = stop.token()}, cut_short, never), Cancelled);
  }
}

TEST(BoundedMap, AStopRequestComesBeforeWhatItMakesTheRangeOrTheSinkDo) {
  SlowStop in_read;
  auto cut_short =
      numbers(5) | std::views::take_while([&](int) { return in_read.request(), false; });
  EXPECT_THROW(bounded_map(cut_short, {.limit = 1, .stop = in_read.token()}, same), Cancelled);

  SlowStop in_sink;
  EXPECT_THROW(map(numbers(5), {.limit = 1, .stop = in_sink.token()}, same,
                   [&](int) { return in_sink.request(), false; }),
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
  EXPECT_THROW(map(untouchable, {.limit = INT64_MIN}, same), std::invalid_argument);
  EXPECT_THROW(bounded_map(untouchable, {.limit = -1}, same), std::invalid_argument);
  EXPECT_THROW(map(untouchable, {.limit = 1, .window = -1}, same), std::invalid_argument);
}

TEST_F(BoundedMapAtRest, IfThreadThreeOfEightCannotStartTheOthersAreJoined) {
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

TEST_F(BoundedMapAtRest, TenThousandCallsLeaveNoThread) {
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

TEST(BoundedMap, RandomCollectingRunsReturnEveryResultOrTheException) {
  std::mt19937 random(1);
  const auto below = [&](unsigned end) { return static_cast<int>(random() % end); };
  for (int run = 0; run < 200; ++run) {
    const int items = below(400);
    const int throw_at = below(800);
    const Options options{.limit = 1 + below(8),
                          .window = 3 * below(2),
                          .order = below(2) == 0 ? Order::input : Order::completion};
    const int thrown = boom_from([&] {
      const Work work = [&](int i) { return i == throw_at ? throw Boom{i} : i; };
      std::vector<int> results = bounded_map(numbers(items), options, work);
      if (options.order == Order::completion) std::ranges::sort(results);
      EXPECT_TRUE(std::ranges::equal(results, std::views::iota(0, items))) << run;
    });
    EXPECT_EQ(thrown, throw_at < items ? throw_at : -1) << run;
  }
}

TEST(BoundedMap, RandomRunsMatchASequentialLoopWithinLimitAndWindow) {
  for (unsigned seed = 0; seed < 500 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomRun(seed).check();
  }
}

}  // namespace
}  // namespace backpressure::test
