#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <utility>
#include <variant>

#include "common/blocks/signal.hpp"
#include "common/blocks/thread_group.hpp"

namespace backpressure {

/// Wakes a thread when it goes out of scope. Declare it before the lock, so that the thread does
/// not wake only to block on a mutex that is still held.
class Wakeup {
 public:
  Wakeup() = default;
  Wakeup(const Wakeup&) = delete;
  Wakeup& operator=(const Wakeup&) = delete;
  ~Wakeup() {
    if (signal_) signal_->wake();
  }

  void set(std::shared_ptr<Signal> signal) { signal_ = std::move(signal); }

 private:
  std::shared_ptr<Signal> signal_;
};

/// Blocked threads in order of arrival, each with a parcel that whoever serves it may fill or
/// empty. Only the thread that is served wakes up; one condition variable for all would wake a
/// thousand threads to admit one. Every call needs the owner's mutex.
template <class Parcel = std::monostate>
class WaitQueue {
 public:
  /// Releases `lock` until this thread is served, and returns its parcel. If the thread's group
  /// stops first, leaves the queue and throws the reason.
  Parcel wait(std::unique_lock<std::mutex>& lock, Parcel parcel = {}) {
    const auto self = std::make_shared<Waiter>(std::move(parcel));
    waiters_.push_back(self);
    lock.unlock();
    self->wait(ThreadGroup::stop_token());
    lock.lock();
    if (!self->served) {
      std::erase(waiters_, self);
      ThreadGroup::throw_if_stopped();
    }
    return std::move(self->parcel);
  }

  [[nodiscard]] bool empty() const { return waiters_.empty(); }

  /// The parcel of the thread that has waited longest. The queue must not be empty.
  Parcel& first() { return waiters_.front()->parcel; }

  /// Lets that thread go on when `wakeup` is destroyed.
  void serve_first(Wakeup& wakeup) {
    waiters_.front()->served = true;
    wakeup.set(std::move(waiters_.front()));
    waiters_.pop_front();
  }

  /// Lets every thread go on, with its parcel as it is.
  void serve_all() {
    while (!empty()) {
      Wakeup wakeup;
      serve_first(wakeup);
    }
  }

 private:
  struct Waiter : Signal {
    explicit Waiter(Parcel contents) : parcel(std::move(contents)) {}
    Parcel parcel;
    bool served = false;
  };

  std::deque<std::shared_ptr<Waiter>> waiters_;
};

}  // namespace backpressure
