#pragma once

#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include <backpressure/move_only_function.hpp>

#include "common/blocks/signal.hpp"

namespace backpressure {

/// Threads that end before their scope does: Go's WaitGroup, plus an answer to exceptions.
///
/// The first exception in any of its threads stops the group, and nothing else does. From then on
/// `spawn`, `join`, and every channel or semaphore wait in the group's threads and in the thread
/// that made the group, throw that same exception. So nobody stays blocked on a partner that has
/// died, and the caller sees the cause.
///
/// Make it a local variable, after everything that its threads use. A group made within another
/// stops when that one does, and the other way round.
class ThreadGroup {
 public:
  using Task = MoveOnlyFunction<void()>;

  ThreadGroup();
  ThreadGroup(const ThreadGroup&) = delete;
  ThreadGroup& operator=(const ThreadGroup&) = delete;

  /// Waits for every thread. If an exception is leaving the scope, stops the group first.
  ~ThreadGroup();

  /// Runs `task` on a new thread. What it captured (a permit, a token) is destroyed as soon as it
  /// ends. Throws std::system_error, and destroys `task`, if the system has no thread to give.
  void spawn(Task task);

  /// Waits for every thread, then throws the exception that stopped the group, if any.
  void join();

  /// For code that waits: the token that fires when the calling thread's group stops, and a way
  /// to throw the reason. Outside any group, neither does anything.
  static std::stop_token stop_token();
  static void throw_if_stopped();

 private:
  void run(Task& task);
  void fail(const std::exception_ptr& error);
  bool stop(const std::exception_ptr& error);
  void rethrow() const;
  void join_finished();
  void join_all();

  ThreadGroup* const outer_;
  const int exceptions_at_start_ = std::uncaught_exceptions();
  std::stop_source stop_;

  std::mutex mutex_;
  std::exception_ptr error_;           // Set once under mutex_, before stop_ fires.
  std::list<std::thread> running_;     // Guarded by mutex_.
  std::list<std::thread> finished_;    // Guarded by mutex_. Ended, but not yet joined.
  std::shared_ptr<Signal> all_ended_;  // Guarded by mutex_. Set while the owner waits to join.

  std::optional<std::stop_callback<std::function<void()>>> follow_outer_;
};

}  // namespace backpressure
