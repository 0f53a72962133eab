#pragma once

#include <pthread.h>

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

#include <gtest/gtest.h>

#include "checker/rest.hpp"
#include "checker/run.hpp"
#include "common/blocks/channel.hpp"

namespace backpressure::test {

/// For tests of code that the blocks cannot see, and tests that use Linux's own functions.
class NeedsKernelView : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_kernel_view()) GTEST_SKIP() << "needs Linux: only its /proc shows these threads";
  }
};

/// Returns when every other thread is blocked for good or has ended, and how many are left. This
/// is how a test knows that something will not happen, which no length of sleep could show.
inline std::size_t wait_for_rest() {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  RestProbe probe;
  for (; probe.look() != Activity::at_rest; std::this_thread::sleep_for(20us)) {
    if (std::chrono::steady_clock::now() < deadline) continue;
    ADD_FAILURE() << "The threads did not come to rest in a minute: " << probe.restless_thread();
    std::fflush(stdout);
    std::abort();  // The test would go on to join them, and hang.
  }
  return static_cast<std::size_t>(probe.threads());
}

/// Holds threads until it is opened. It must outlive them.
class Door {
 public:
  void wait() const { (void)opened_.receive(); }
  void open() { opened_.close(); }

 private:
  mutable Channel<bool> opened_{0};
};

/// While this exists the system refuses new threads: each would need a stack larger than memory.
/// It works only on Linux, so use it in a NeedsKernelView test.
class [[maybe_unused]] NoMoreThreads {
#ifdef __linux__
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
#endif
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
