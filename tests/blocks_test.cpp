// The channel, the semaphore and the thread group, each on its own.
#include <atomic>
#include <memory>
#include <numeric>
#include <optional>
#include <system_error>
#include <vector>

#include <gtest/gtest.h>

#include "common/blocks/channel.hpp"
#include "common/blocks/semaphore.hpp"
#include "common/blocks/thread_group.hpp"
#include "tests/support.hpp"

namespace backpressure::test {
namespace {

TEST(Channel, SendWaitsOnlyWhenFull) {
  for (const int capacity : {0, 1, 5}) {
    Channel<int> channel(static_cast<std::size_t>(capacity));
    std::atomic<int> sent = 0;
    ThreadGroup threads;
    threads.spawn([&] {
      while (channel.send(sent.load())) ++sent;
    });
    wait_for_rest();
    EXPECT_EQ(sent, capacity);
    EXPECT_EQ(channel.receive(), 0);
    wait_for_rest();
    EXPECT_EQ(sent, capacity + 1);
    channel.close();
  }
}

TEST(Channel, UnboundedNeverWaitsAndKeepsOrderPastClose) {
  Channel<int> channel(unbounded);
  for (int i = 0; i < 10'000; ++i) ASSERT_TRUE(channel.try_send(int{i}));
  channel.close();
  for (int i = 0; i < 10'000; ++i) ASSERT_EQ(channel.receive(), i);
  EXPECT_EQ(channel.receive(), std::nullopt);
}

TEST(Channel, CloseWakesBlockedSendersAndLeavesThemTheirValues) {
  Channel<std::unique_ptr<int>> channel(0);
  std::atomic<int> kept = 0;
  ThreadGroup threads;
  for (int i = 0; i < 3; ++i) {
    threads.spawn([&] {
      auto value = std::make_unique<int>(7);
      // NOLINTNEXTLINE(bugprone-use-after-move): that it was not moved is the claim
      if (!channel.send(std::move(value)) && value) ++kept;
    });
  }
  wait_for_rest();
  channel.close();
  threads.join();
  EXPECT_EQ(kept, 3);
}

TEST(Channel, CloseWakesBlockedReceivers) {
  Channel<int> channel(1);
  std::atomic<int> empty_handed = 0;
  ThreadGroup threads;
  for (int i = 0; i < 3; ++i) threads.spawn([&] { empty_handed += channel.receive() ? 0 : 1; });
  wait_for_rest();
  channel.close();
  threads.join();
  EXPECT_EQ(empty_handed, 3);
  EXPECT_FALSE(channel.send(1));
}

TEST(Channel, ManySendersAndReceiversLoseAndRepeatNothing) {
  for (const std::size_t capacity : {0U, 1U, 8U}) {
    Channel<int> channel(capacity);
    std::vector<std::atomic<int>> seen(2000);
    ThreadGroup receivers;
    for (int i = 0; i < 4; ++i) {
      receivers.spawn([&] {
        while (const std::optional<int> value = channel.receive())
          ++seen[static_cast<std::size_t>(*value)];
      });
    }
    ThreadGroup senders;
    for (int first = 0; first < 4; ++first) {
      senders.spawn([&, first] {
        for (int value = first; value < 2000; value += 4) channel.send(value);
      });
    }
    senders.join();
    channel.close();
    receivers.join();
    for (const std::atomic<int>& times : seen) ASSERT_EQ(times, 1);
  }
}

TEST(Semaphore, AdmitsNoMoreThanItsPermits) {
  Semaphore gate(3);
  Door door;
  std::atomic<int> admitted = 0;
  ThreadGroup threads;
  for (int i = 0; i < 10; ++i) {
    threads.spawn([&] {
      const Permit permit = gate.acquire();
      ++admitted;
      door.wait();
    });
  }
  wait_for_rest();
  EXPECT_EQ(admitted, 3);
  door.open();
  threads.join();
  EXPECT_EQ(admitted, 10);
  EXPECT_EQ(gate.available(), 3);
}

TEST(Semaphore, TryAcquireNeverWaits) {
  Semaphore gate(1);
  Permit only = gate.try_acquire();
  EXPECT_TRUE(only);
  EXPECT_FALSE(gate.try_acquire());
  only.reset();
  EXPECT_EQ(gate.available(), 1);
}

TEST(Semaphore, IsFirstComeFirstServed) {
  Semaphore gate(1);
  std::vector<int> order;
  ThreadGroup threads;
  Permit held = gate.acquire();
  for (int i = 0; i < 5; ++i) {
    threads.spawn([&, i] {
      const Permit permit = gate.acquire();
      order.push_back(i);
    });
    wait_for_rest();
  }
  held.reset();
  held = gate.acquire();  // A newcomer does not overtake, though it is the one that is awake.
  EXPECT_EQ(order, (std::vector{0, 1, 2, 3, 4}));
}

TEST(Semaphore, HasAllPermitsBackWhenEveryItemThrows) {
  Semaphore gate(4);
  EXPECT_GE(boom_from([&] {
              ThreadGroup threads;
              for (int i = 0; i < 50; ++i) {
                threads.spawn([&, i] {
                  const Permit permit = gate.acquire();
                  throw Boom{i};
                });
              }
              threads.join();
            }),
            0);
  EXPECT_EQ(gate.available(), 4);
}

TEST(ThreadGroup, AnExceptionWakesEveryWaitAndArrivesUnchanged) {
  Channel<int> full(0);
  Channel<int> empty(0);
  Semaphore closed(0);
  EXPECT_EQ(boom_from([&] {
              ThreadGroup threads;
              threads.spawn([&] { full.send(1); });
              threads.spawn([&] { (void)closed.acquire(); });
              threads.spawn([&] {
                ThreadGroup inner;
                inner.spawn([&] { (void)empty.receive(); });
                inner.join();
              });
              threads.spawn([] {
                wait_for_rest();
                throw Boom{7};
              });
              (void)empty.receive();  // The owner's wait too.
            }),
            7);
  EXPECT_EQ(wait_for_rest(), 0U);
}

TEST(ThreadGroup, AnExceptionInItsOwnerWakesItsThreads) {
  Channel<int> empty(0);
  EXPECT_EQ(boom_from([&] {
              ThreadGroup outer;
              outer.spawn([&] {
                ThreadGroup inner;
                inner.spawn([&] { (void)empty.receive(); });
                throw Boom{3};
              });
              (void)empty.receive();
            }),
            3);
}

TEST(ThreadGroup, ReleasesCapturesWhenTheThreadEndsNotWhenItIsJoined) {
  Semaphore gate(1);
  ThreadGroup threads;
  threads.spawn([permit = gate.acquire()] {});
  wait_for_rest();
  EXPECT_EQ(gate.available(), 1);
}

TEST(ThreadGroup, JoinsFinishedThreadsAlongTheWay) {
  Semaphore gate(8);
  std::atomic<int> done = 0;
  ThreadGroup threads;
  for (int i = 0; i < 50'000; ++i) threads.spawn([&, permit = gate.acquire()] { ++done; });
  threads.join();
  EXPECT_EQ(done, 50'000);
}

using ThreadGroupWithoutThreads = NeedsKernelView;

TEST_F(ThreadGroupWithoutThreads, IfThreadThreeOfEightCannotStartTheFirstTwoAreJoined) {
  Channel<int> jobs(0);
  Semaphore gate(8);
  int started = 0;
  const auto start_eight = [&] {
    std::optional<NoMoreThreads> shortage;
    ThreadGroup threads;
    for (; started < 8; ++started) {
      if (started == 2) shortage.emplace();
      threads.spawn([&, permit = gate.acquire()] { (void)jobs.receive(); });
    }
  };
  EXPECT_THROW(start_eight(), std::system_error);
  EXPECT_EQ(started, 2);
  EXPECT_EQ(gate.available(), 8);  // The third thread's permit too.
  EXPECT_EQ(wait_for_rest(), 0U);
}

TEST(ThreadGroup, TenThousandCyclesLeaveNoThread) {
  int sum = 0;
  for (int i = 0; i < 10'000; ++i) {
    Channel<int> channel(0);
    ThreadGroup threads;
    threads.spawn([&] { sum += channel.receive().value_or(0); });
    channel.send(1);
  }
  EXPECT_EQ(sum, 10'000);
  EXPECT_EQ(wait_for_rest(), 0U);
}

}  // namespace
}  // namespace backpressure::test
