#pragma once

#include <cstddef>
#include <deque>
#include <limits>
#include <mutex>
#include <optional>
#include <utility>

#include "common/blocks/wait_queue.hpp"

namespace backpressure {

/// The capacity of a channel whose `send` never waits. Go has no such channel; C++ code gets one
/// from a std::queue and a mutex.
inline constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();

/// A first-in, first-out queue between threads, like Go's `chan`. If the calling thread's group
/// has stopped, `send` and `receive` throw the reason (see ThreadGroup).
template <class T>
class Channel {
 public:
  explicit Channel(std::size_t capacity) : capacity_(capacity) {}

  /// Waits while the channel is full: this wait is the backpressure. With capacity 0 it returns
  /// only when a receiver has the value. Returns false, and leaves `value` untouched, if the
  /// channel is closed first.
  bool send(T&& value) {
    ThreadGroup::throw_if_stopped();
    Wakeup wakeup;
    std::unique_lock lock(mutex_);
    if (closed_) return false;
    return put(std::move(value), wakeup) || senders_.wait(lock, &value) == nullptr;
  }
  bool send(const T& value) { return send(T(value)); }

  /// Like `send`, but returns false where that would wait.
  bool try_send(T&& value) {
    Wakeup wakeup;
    const std::lock_guard lock(mutex_);
    return !closed_ && put(std::move(value), wakeup);
  }

  /// Waits while the channel is empty. Returns nothing once it is both closed and empty.
  [[nodiscard]] std::optional<T> receive() {
    ThreadGroup::throw_if_stopped();
    Wakeup wakeup;
    std::unique_lock lock(mutex_);
    if (!senders_.empty()) {  // We are about to make room for the first of them.
      buffer_.push_back(std::move(*senders_.first()));
      senders_.first() = nullptr;
      senders_.serve_first(wakeup);
    }
    if (buffer_.empty()) return closed_ ? std::nullopt : receivers_.wait(lock);
    std::optional<T> value(std::move(buffer_.front()));
    buffer_.pop_front();
    return value;
  }

  /// Wakes everyone who waits. What is already in the channel can still be received.
  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    senders_.serve_all();
    receivers_.serve_all();
  }

 private:
  // Moves from `value` only if it returns true. Needs mutex_.
  bool put(T&& value, Wakeup& wakeup) {
    if (!receivers_.empty()) {
      receivers_.first().emplace(std::move(value));
      receivers_.serve_first(wakeup);
      return true;
    }
    if (buffer_.size() == capacity_) return false;
    buffer_.push_back(std::move(value));
    return true;
  }

  const std::size_t capacity_;
  std::mutex mutex_;
  std::deque<T> buffer_;                   // Guarded by mutex_, like all below.
  WaitQueue<T*> senders_;                  // A sender's pointer is cleared when its value is taken.
  WaitQueue<std::optional<T>> receivers_;  // Nobody is here unless buffer_ is empty.
  bool closed_ = false;
};

}  // namespace backpressure
