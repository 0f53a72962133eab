#pragma once

#include <pthread.h>

#include <chrono>
#include <cstddef>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "checker/linux/threads.hpp"

namespace backpressure::test {

inline const bool ready_for_scans = (prepare_for_scans(), true);

/// Returns when every other thread is blocked for good or has ended, and how many are left. This
/// is how a test knows that something will not happen, which no length of sleep could show.
inline std::size_t wait_for_rest() {
  Threads threads;
  while (threads.scan([] { return std::vector<ThreadId>(); }) != Activity::at_rest) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return threads.count();
}

/// Holds threads until it is opened.
class Door {
 public:
  void wait() const { std::shared_future<void>(opened_).wait(); }
  void open() { promise_.set_value(); }

 private:
  std::promise<void> promise_;
  std::shared_future<void> opened_ = promise_.get_future();
};

/// While this exists the system refuses new threads: each would need a stack larger than memory.
class NoMoreThreads {
 public:
  NoMoreThreads() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, std::size_t{1} << 58U);
    pthread_setattr_default_np(&huge);
    pthread_attr_destroy(&huge);
  }
  NoMoreThreads(const NoMoreThreads&) = delete;
  NoMoreThreads& operator=(const NoMoreThreads&) = delete;
  ~NoMoreThreads() {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

 private:
  pthread_attr_t usual_{};
};

/// Not a std::exception, so that only code which passes it on unchanged can deliver it.
struct Boom {
  int item;
};

/// The item whose Boom `call` throws, or -1 if it returns.
template <class Call>
int boom_from(Call call) {
  try {
    call();
  } catch (const Boom& boom) {
    return boom.item;
  }
  return -1;
}

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace backpressure::test
