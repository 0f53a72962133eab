// The two rules about time, on clocks that the tests move: how long to wait for a subject that is
// not at rest, and how far to jump for its timeouts.
#include "checker/patience.hpp"

#include <chrono>
#include <functional>

#include <gtest/gtest.h>

#include "checker/timekeeper.hpp"

namespace backpressure {
namespace {

using namespace std::chrono_literals;

// Looks once a millisecond for `span`, at a subject that gets `cpu` in each.
void watch(Patience& patience, Duration span, Activity activity, Duration cpu,
           std::int64_t progress = 0) {
  for (; span > 0ms; span -= 1ms) patience.observe({activity, progress, 1, 1ms, cpu});
}

TEST(Patience, RunsOutAfterTwoSecondsOfSpinningAndProgressRenewsIt) {
  Patience patience(2s);
  watch(patience, 900ms, Activity::busy, 1ms);
  EXPECT_FALSE(patience.may_assume_rest()) << "it may only be computing";
  watch(patience, 1s, Activity::busy, 1ms);
  EXPECT_TRUE(patience.may_assume_rest());
  EXPECT_FALSE(patience.ran_out());
  watch(patience, 200ms, Activity::busy, 1ms);
  EXPECT_TRUE(patience.ran_out());
  watch(patience, 1ms, Activity::busy, 1ms, 1);
  EXPECT_FALSE(patience.may_assume_rest());
}

TEST(Patience, DoesNotCountTimeThatABusyMachineKeepsFromTheSubjectOrFromUs) {
  Patience patience(2s);
  watch(patience, 10s, Activity::busy, 0ms);
  patience.observe({Activity::outside, 0, 1, 1h, 0ms});
  EXPECT_FALSE(patience.may_assume_rest());
  watch(patience, 3s, Activity::outside, 0ms);
  EXPECT_TRUE(patience.ran_out());
}

TEST(Timekeeper, DoublesItsJumpsWhileNothingMovesAndGivesUpAtTheHorizon) {
  SimulatedClock world;
  SimulatedClock timeouts;
  const std::function<void()> poll = [&] { timeouts.call_at(timeouts.now() + 1ms, poll); };
  poll();
  Timekeeper keeper(world, &timeouts, 1h);
  while (keeper.advance({.events = 0, .item_due = false, .thorough = false})) {
  }
  EXPECT_EQ(world.now(), 1h);
  EXPECT_LT(keeper.jumps(), 30);
  EXPECT_TRUE(keeper.has_timers());
}

TEST(Timekeeper, FiresADownloadExactlyAndAnEarlierTimeoutBeforeIt) {
  SimulatedClock world;
  SimulatedClock timeouts;
  std::string order;
  for (const Duration when : {1ms, 2ms, 2500ms}) timeouts.call_at(when, [&] { order += 't'; });
  timeouts.call_at(3s, [&] { order += 'T'; });
  world.call_at(3s, [&] { order += world.now() == 3s ? "d" : "late"; });
  Timekeeper keeper(world, &timeouts, 1h);
  while (keeper.advance({.events = 0, .item_due = true, .thorough = false})) {
  }
  EXPECT_EQ(order, "tttdT");
}

}  // namespace
}  // namespace backpressure
