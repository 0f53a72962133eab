#include "fixed_workers/variants/elastic_pool.hpp"

#include <atomic>
#include <chrono>
#include <system_error>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "common/world/simulated_clock.hpp"
#include "tests/support.hpp"

namespace backpressure::test {
namespace {

using namespace std::chrono_literals;
using fixed_workers::elastic::Pool;

class ElasticPool : public testing::Test {
 protected:
  SimulatedClock clock{this_thread_id};
};

TEST_F(ElasticPool, ReusesTheMostRecentlyIdleWorkerAndShrinksToNone) {
  Door first;
  Door second;
  std::atomic<ThreadId> idle_last = 0;
  std::atomic<ThreadId> reused = 0;
  Pool pool(8, clock, 1s);
  pool.submit([&] { first.wait(); });
  pool.submit([&] { second.wait(), idle_last = this_thread_id(); });
  first.open();
  wait_for_rest();
  second.open();
  wait_for_rest();

  pool.submit([&] { reused = this_thread_id(); });
  EXPECT_EQ(wait_for_rest(), 2U);
  EXPECT_EQ(reused, idle_last);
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
    std::vector<std::jthread> submitters(3);
    for (auto& thread : submitters)
      thread = std::jthread([&] { refused += pool.submit([&] { ++ran; }) ? 0 : 1; });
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

TEST_F(ElasticPool, AWorkerThatCannotStartKeepsNoPlace) {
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
