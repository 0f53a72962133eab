#pragma once

#include <mutex>
#include <stop_token>
#include <utility>
#include <vector>

#include "common/blocks/thread_group.hpp"
#include "common/blocks/wait_queue.hpp"
#include "common/world/clock.hpp"

namespace backpressure::fixed_workers::elastic {

/// Between no workers and `limit`, as the work requires. It has no queue of tasks.
class Pool {
 public:
  using Task = ThreadGroup::Task;

  Pool(int limit, Clock& clock, Duration expiry) : limit_(limit), clock_(clock), expiry_(expiry) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { close(); }

  /// Gives `task` to the most recently idle worker, so that the others can expire; else to a new
  /// one; else waits. Returns false, without running it, if the pool is closed first.
  bool submit(Task task) {
    std::unique_lock lock(mutex_);
    while (!closed_ && idle_.empty() && workers_ == limit_) submitters_.wait(lock);
    if (closed_) return false;
    if (idle_.empty()) {
      threads_.spawn([this, task = std::move(task)]() mutable {
        for (; task; task = wait_for_task()) task();
      });
      ++workers_;
    } else {
      idle_.back()->task = std::move(task);
      idle_.back()->wake.request_stop();
      idle_.pop_back();
    }
    return true;
  }

  /// Refuses further tasks, blocked ones too. Those that have been accepted still run.
  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    for (IdleWorker* worker : idle_) worker->wake.request_stop();
    submitters_.serve_all();
  }

  /// Closes the pool, waits for its workers, and throws the first exception of any task.
  void join() {
    close();
    threads_.join();
  }

 private:
  struct IdleWorker {
    Task task;
    std::stop_source wake;
  };

  // Returns no task if the worker is to end.
  Task wait_for_task() {
    IdleWorker self;
    {
      Wakeup wakeup;
      const std::lock_guard lock(mutex_);
      if (closed_) return nullptr;
      idle_.push_back(&self);
      if (!submitters_.empty()) submitters_.serve_first(wakeup);
    }
    clock_.sleep_for(expiry_, self.wake.get_token());
    const std::lock_guard lock(mutex_);
    // Not the sleep but the list decides: a task may have come just as the time ran out.
    if (std::erase(idle_, &self) > 0) --workers_;
    ThreadGroup::throw_if_stopped();
    return std::move(self.task);
  }

  const int limit_;
  Clock& clock_;
  const Duration expiry_;
  std::mutex mutex_;
  int workers_ = 0;  // Guarded by mutex_, like the next three.
  std::vector<IdleWorker*> idle_;
  WaitQueue<> submitters_;
  bool closed_ = false;
  ThreadGroup threads_;
};

}  // namespace backpressure::fixed_workers::elastic
