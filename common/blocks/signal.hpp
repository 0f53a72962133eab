#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace backpressure {

/// Puts one thread to sleep until another wakes it, once. Share it through a std::shared_ptr: the
/// sleeper may be gone before `wake` returns.
///
/// It is not a std::binary_semaphore because GCC 12's can lose a wake-up (GCC bug 104928).
class Signal {
 public:
  /// Returns once `wake` has been called, before or after this call, or `stop` has fired.
  void wait(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { wake(); });
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return woken_; });
  }

  void wake() {
    {
      const std::lock_guard lock(mutex_);
      woken_ = true;
    }
    changed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;  // Guarded by mutex_.
};

}  // namespace backpressure
