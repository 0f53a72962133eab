#pragma once

#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

#include "common/blocks/channel.hpp"
#include "common/world/workload.hpp"

namespace backpressure {

/// Runs a strategy's callbacks, one after another. A callback may block, sleep or throw, so it must
/// not run on the checker's thread, which fires the simulated clock's timers. The real clock has a
/// thread of its own, so there a callback runs at once.
class CallbackThread {
 public:
  explicit CallbackThread(ClockKind clock) : needed_(clock == ClockKind::simulated) {}
  ~CallbackThread() { callbacks_.close(); }

  /// Starts the thread if it is needed. Call it on one of the strategy's threads, before `run`.
  void prepare() {
    if (!needed_ || started_) return;
    const std::lock_guard lock(starting_);
    if (started_) return;
    thread_ = std::jthread([this, ticket = census::Ticket()]() mutable {
      ticket.claim();
      while (auto callback = callbacks_.receive()) (*callback)();
    });
    started_ = true;
  }

  void run(auto callback) { needed_ ? (void)callbacks_.send(std::move(callback)) : callback(); }

  /// How many threads run callbacks: the real clock's, ours, or none. They do not count as live.
  [[nodiscard]] int threads() const { return !needed_ || started_ ? 1 : 0; }

 private:
  const bool needed_;
  Channel<Clock::Callback> callbacks_{unbounded};
  std::mutex starting_;
  std::atomic<bool> started_ = false;
  std::jthread thread_;
};

}  // namespace backpressure
