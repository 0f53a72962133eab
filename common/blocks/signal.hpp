#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>

#include "common/blocks/census.hpp"

namespace backpressure {

/// Puts one thread to sleep until another wakes it, once. Every block waits in this way. Share it
/// through a std::shared_ptr: the sleeper may be gone before `wake` returns.
///
/// It is not a std::binary_semaphore, which can lose a wake-up in GCC up to 15 (GCC bug 104928).
class Signal {
 public:
  using Deadline = std::optional<std::chrono::steady_clock::time_point>;

  ~Signal() { show_order(); }

  /// Returns once `wake` has been called (before or after this call), `stop` has fired, or the
  /// deadline has passed.
  void wait(const std::stop_token& stop = {}, Deadline deadline = {}) {
    const std::stop_callback on_stop(stop, [this] { wake(); });
    std::unique_lock lock(mutex_);
    if (woken_) return;
    sleeper_ = &census::this_thread();
    census::set_asleep(*sleeper_, true);
    if (!deadline) {
      changed_.wait(lock, [this] { return woken_; });
    } else if (!changed_.wait_until(lock, *deadline, [this] { return woken_; })) {
      count_as_awake();
    }
  }

  void wake() {
    census::this_thread();  // If the blocks did not start this thread, the census must know of it.
    {
      const std::lock_guard lock(mutex_);
      woken_ = true;
      count_as_awake();  // The waker does this, so the two are never both counted as asleep.
    }
    changed_.notify_one();
    show_order();
  }

 private:
  // The shared_ptr puts every use before the destruction. But if only a user's code is built with
  // ThreadSanitizer, that sees our mutexes and not our atomics, and would report a race.
  void show_order() { const std::lock_guard lock(mutex_); }

  void count_as_awake() {
    if (sleeper_ != nullptr) census::set_asleep(*std::exchange(sleeper_, nullptr), false);
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;                 // Guarded by mutex_.
  census::Thread* sleeper_ = nullptr;  // Guarded by mutex_.
};

}  // namespace backpressure
