#include "fixed_workers/variants/elastic_pool.hpp"

#include <atomic>
#include <chrono>
#include <system_error>
#include <thread>

#include <gtest/gtest.h>

#include "common/world/simulated_clock.hpp"
#include "tests/support.hpp"

namespace backpressure::test {
namespace {

using namespace std::chrono_literals;
using fixed_workers::elastic::Pool;

class ElasticPool : public testing::Test {
 protected:
  SimulatedClock clock;
};

TEST_F(ElasticPool, ReusesTheMostRecentlyIdleWorkerAndShrinksToNone) {
  Door first;
  Door second;
  std::atomic<std::thread::id> idle_last;
  std::atomic<std::thread::id> reused;
  Pool pool(8, clock, 1s);
  pool.submit([&] { first.wait(); });
  pool.submit([&] { second.wait(), idle_last = std::this_thread::get_id(); });
  first.open();
  wait_for_rest();
  second.open();
  wait_for_rest();

  pool.submit([&] { reused = std::this_thread::get_id(); });
  EXPECT_EQ(wait_for_rest(), 2U);
  EXPECT_EQ(reused.load(), idle_last.load());
  clock.advance();
  EXPECT_EQ(clock.now(), 1s);
  EXPECT_EQ(wait_for_rest(), 0U);
}

TEST_F(ElasticPool, CloseWakesBlockedSubmittersWithAnError) {
  Door door;
  std::atomic<int> refused = 0;
  std::atomic<int> ran = 0;
  Pool pool(1, clock, 1s);
  pool.submit([&] { door.wait(), ++ran; });
  {
    ThreadGroup submitters;
    for (int i = 0; i < 3; ++i)
      submitters.spawn([&] { refused += pool.submit([&] { ++ran; }) ? 0 : 1; });
    wait_for_rest();
    EXPECT_EQ(refused, 0);
    pool.close();
  }
  EXPECT_EQ(refused, 3);
  door.open();
  pool.join();
  EXPECT_EQ(ran, 1);
}

TEST_F(ElasticPool, AnItemThatArrivesAsTheLastWorkerExpiresStillRuns) {
  std::atomic<int> ran = 0;
  Pool pool(1, clock, 1s);
  for (int round = 1; round <= 200; ++round) {
    clock.advance();  // The worker is now waking up to expire.
    if (round % 2 == 0) std::this_thread::yield();
    pool.submit([&] { ++ran; });
    wait_for_rest();
    ASSERT_EQ(ran, round);
  }
}

using ElasticPoolWithoutThreads = NeedsKernelView;

TEST_F(ElasticPoolWithoutThreads, AWorkerThatCannotStartKeepsNoPlace) {
  SimulatedClock clock;
  bool ran = false;
  Pool pool(1, clock, 1s);
  {
    const NoMoreThreads shortage;
    EXPECT_THROW(pool.submit([] {}), std::system_error);
  }
  EXPECT_TRUE(pool.submit([&] { ran = true; }));
  pool.join();
  EXPECT_TRUE(ran);
}

TEST_F(ElasticPool, TenThousandCyclesLeaveNoThread) {
  int ran = 0;
  for (int i = 0; i < 10'000; ++i) Pool(2, clock, 1s).submit([&] { ++ran; });
  EXPECT_EQ(ran, 10'000);
  EXPECT_EQ(wait_for_rest(), 0U);
}

}  // namespace
}  // namespace backpressure::test
