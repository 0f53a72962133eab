#include "common/blocks/thread_group.hpp"

#include <stdexcept>
#include <utility>

namespace backpressure {
namespace {

// The innermost group that this thread belongs to or has made. Passing a token to every wait would
// be more explicit, and would double the length of each lesson.
thread_local ThreadGroup* current_group = nullptr;

}  // namespace

ThreadGroup::ThreadGroup() : outer_(std::exchange(current_group, this)) {
  if (outer_ != nullptr) {
    follow_outer_.emplace(outer_->stop_.get_token(), [this] { stop(outer_->error_); });
  }
}

ThreadGroup::~ThreadGroup() {
  // The exception in flight is not available to a destructor, so our threads unwind with another.
  if (std::uncaught_exceptions() > exceptions_at_start_) {
    stop(std::make_exception_ptr(std::runtime_error("the thread group's owner failed")));
  }
  join_all();
  current_group = outer_;
}

void ThreadGroup::spawn(Task task) {
  join_finished();  // Unjoined threads keep their stacks, and some 32,000 exhaust a process.
  rethrow();
  const std::lock_guard lock(mutex_);
  std::list<std::thread> node(1);
  node.front() = std::thread(
      [this, self = node.begin(), task = std::move(task), ticket = census::Ticket()]() mutable {
        ticket.claim();
        run(task);
        const std::lock_guard finishing(mutex_);
        finished_.splice(finished_.end(), running_, self);
        if (running_.empty() && all_ended_) std::exchange(all_ended_, nullptr)->wake();
      });
  running_.splice(running_.end(), node);
}

void ThreadGroup::join() {
  join_all();
  rethrow();
}

std::stop_token ThreadGroup::stop_token() {
  return current_group != nullptr ? current_group->stop_.get_token() : std::stop_token();
}

void ThreadGroup::throw_if_stopped() {
  census::this_thread();  // Every block calls this, so the census learns of each thread that uses
                          // one.
  if (current_group != nullptr) current_group->rethrow();
}

void ThreadGroup::run(Task& task) {
  current_group = this;
  try {
    if (!stop_.stop_requested()) task();
  } catch (...) {
    fail(std::current_exception());
  }
  task = nullptr;  // After fail(), so that whoever gets a captured permit finds the group stopped.
}

void ThreadGroup::fail(const std::exception_ptr& error) {
  ThreadGroup* group = this;
  while (group != nullptr && group->stop(error)) group = group->outer_;
}

// Returns whether this was the first error.
bool ThreadGroup::stop(const std::exception_ptr& error) {
  std::unique_lock lock(mutex_);
  const bool first = !error_;
  if (first) error_ = error;
  lock.unlock();
  stop_.request_stop();
  return first;
}

void ThreadGroup::rethrow() const {
  if (stop_.stop_requested()) std::rethrow_exception(error_);
}

void ThreadGroup::join_finished() {
  std::list<std::thread> finished;
  {
    const std::lock_guard lock(mutex_);
    finished.swap(finished_);
  }
  for (std::thread& thread : finished) thread.join();
}

void ThreadGroup::join_all() {
  std::unique_lock lock(mutex_);
  const auto signal = running_.empty() ? nullptr : all_ended_ = std::make_shared<Signal>();
  lock.unlock();
  if (signal) {
    census::this_thread().joining = true;
    signal->wait();
    census::this_thread().joining = false;
  }
  join_finished();
}

}  // namespace backpressure
