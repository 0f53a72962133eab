#pragma once

#include <memory>
#include <mutex>

#include "common/blocks/wait_queue.hpp"

namespace backpressure {

/// A fixed number of permits, given out first come, first served. It must outlive them.
class Semaphore {
  struct Release {
    void operator()(Semaphore* semaphore) const { semaphore->release(); }
  };

 public:
  /// Goes back when it is destroyed, like `defer sem.Release(1)` in Go. That is the only way to
  /// release, so nobody can release more than they hold.
  using Permit = std::unique_ptr<Semaphore, Release>;

  explicit Semaphore(int permits) : free_(permits) {}

  /// Waits until a permit is free. If the thread's group stops, throws the reason and holds none.
  [[nodiscard]] Permit acquire() {
    {
      std::unique_lock lock(mutex_);
      if (free_ > 0) {
        --free_;
      } else {
        waiters_.wait(lock);
      }
    }
    Permit permit(this);
    ThreadGroup::throw_if_stopped();
    return permit;
  }

  /// Never waits: the permit is empty if none is free.
  [[nodiscard]] Permit try_acquire() {
    const std::lock_guard lock(mutex_);
    if (free_ == 0) return nullptr;
    --free_;
    return Permit(this);
  }

  /// Permits that nobody holds at this moment.
  [[nodiscard]] int available() const {
    const std::lock_guard lock(mutex_);
    return free_;
  }

 private:
  // A waiter gets the permit directly, so that a newcomer cannot overtake it.
  void release() {
    Wakeup wakeup;
    const std::lock_guard lock(mutex_);
    if (waiters_.empty()) {
      ++free_;
    } else {
      waiters_.serve_first(wakeup);
    }
  }

  mutable std::mutex mutex_;
  int free_;             // Guarded by mutex_. 0 whenever somebody waits.
  WaitQueue<> waiters_;  // Guarded by mutex_.
};

using Permit = Semaphore::Permit;

}  // namespace backpressure
