#include <atomic>
#include <chrono>
#include <stop_token>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "common/world/real_clock.hpp"
#include "common/world/simulated_clock.hpp"
#include "tests/support.hpp"

namespace backpressure::test {
namespace {

using namespace std::chrono_literals;

TEST(SimulatedClock, JumpsToTheNextTimerAndFiresAllThatAreDueTogether) {
  SimulatedClock clock;
  std::vector<int> fired;
  clock.call_at(5s, [&] { fired.push_back(5); });
  clock.call_at(3s, [&] { fired.push_back(3); });
  clock.call_at(3s, [&] { fired.push_back(33); });
  EXPECT_EQ(clock.advance(), 2U);
  EXPECT_EQ(clock.now(), 3s);
  EXPECT_EQ(fired, (std::vector{3, 33}));
  EXPECT_EQ(clock.next_due(), 5s);
}

TEST(SimulatedClock, ASleepOfZeroIsATimerToo) {
  SimulatedClock clock;
  std::atomic<bool> woke = false;
  ThreadGroup sleeper;
  sleeper.spawn([&] { woke = clock.sleep_for(0s); });
  wait_for_rest();
  EXPECT_FALSE(woke);
  clock.advance();
  sleeper.join();
  EXPECT_TRUE(woke);
  EXPECT_EQ(clock.now(), 0s);
}

TEST(SimulatedClock, NeverGoesBack) {
  SimulatedClock clock;
  clock.call_at(2s, [&] { clock.call_at(1s, [] {}); });
  clock.advance();
  EXPECT_EQ(clock.advance(), 1U);
  EXPECT_EQ(clock.now(), 2s);
}

TEST(SimulatedClock, AStoppedSleepLeavesNoTimer) {
  SimulatedClock clock;
  bool slept_through = true;
  std::stop_source stop;
  ThreadGroup sleeper;
  sleeper.spawn([&] { slept_through = clock.sleep_for(1s, stop.get_token()); });
  wait_for_rest();
  stop.request_stop();
  sleeper.join();
  EXPECT_FALSE(slept_through);
  EXPECT_EQ(clock.next_due(), std::nullopt);
}

TEST(RealClock, FiresEveryTimerAndNoneEarly) {
  std::atomic<int> on_time = 0;
  std::atomic<int> left = 50;
  Door all_fired;
  RealClock clock;
  clock.call_at(24h, [] {});  // Must not hold up those set after it.
  for (int i = 0; i < 50; ++i) {
    const Duration when = clock.now() + (i * 37 % 50) * 100us;
    clock.call_at(when, [&, when] {
      if (clock.now() >= when) ++on_time;
      if (--left == 0) all_fired.open();
    });
  }
  all_fired.wait();
  EXPECT_EQ(on_time, 50);
}

TEST(RealClock, ASleepCanBeStopped) {
  RealClock clock;
  bool slept_through = true;
  std::jthread sleeper(
      [&](const std::stop_token& stop) { slept_through = clock.sleep_for(24h, stop); });
  sleeper.request_stop();
  sleeper.join();
  EXPECT_FALSE(slept_through);
  EXPECT_TRUE(clock.sleep_for(1us));
}

}  // namespace
}  // namespace backpressure::test
