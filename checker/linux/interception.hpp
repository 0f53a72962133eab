#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <functional>
#include <memory>
#include <optional>

#include "common/world/simulated_clock.hpp"

// The program defines the C library's functions for time, timed waits and threads itself, so they
// come first for its shared libraries too. In a run's process they turn each timed wait into an
// untimed one and a timer on a simulated clock. Everywhere else they only pass the call on.
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace backpressure {

inline bool has_sanitizer_allocator() {
  return &__sanitizer_get_current_allocated_bytes != nullptr;
}

/// The function that a call of `name` would have reached without us: a sanitizer's or libc's.
/// Null if there is none.
void* find_real(const char* name);
[[noreturn]] void report_missing(const char* name);

template <std::size_t size>
struct FunctionName {
  constexpr FunctionName(const char (&name)[size]) { std::copy_n(name, size, text); }  // NOLINT
  char text[size]{};                                                                   // NOLINT
};

// Each function is looked up before `main`, because a later lookup would clear the user's dlerror
// and be unsafe in a signal handler. Only a call that comes even earlier does its own lookup.
template <FunctionName name>
inline std::atomic<void*> real_function = nullptr;
template <FunctionName name>
inline const bool looked_up = (real_function<name> = find_real(name.text)) != nullptr;

template <FunctionName name, class Result = int, class... Arguments>
Result real(Arguments... arguments) {
  (void)&looked_up<name>;
  void* function = real_function<name>.load(std::memory_order_relaxed);
  if (function == nullptr) function = real_function<name> = find_real(name.text);
  if (function == nullptr) report_missing(name.text);
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

/// From now on time is simulated in this process. See `take_over_timeouts`.
void simulate_timeouts();
bool timeouts_are_simulated();

/// Whether it is simulated for the calling thread, as it is for all but the one that moves it.
bool on_simulated_time();

Duration duration_of(const timespec& time);

/// A moment on the clock of timeouts. Nothing means never.
using Deadline = std::optional<Duration>;
Deadline deadline_after(const timespec* span);
Deadline deadline_at(const timespec* moment);  ///< Of the wall clock or the steady one.
bool has_passed(Deadline deadline);
void sleep_until(Deadline deadline);

/// For a lock or a join, where nothing tells us when to try again: calls `attempt` each simulated
/// millisecond while it says EBUSY. Returns its answer, or ETIMEDOUT.
int retry_until(Deadline deadline, const std::function<int()>& attempt);

/// Calls `ring` at the deadline, and then after each `period` if that is not 0, until destroyed.
class Alarm {
 public:
  Alarm(Deadline deadline, std::function<void()> ring, Duration period = {});
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

std::int64_t threads_ever_started();

/// Whether a poll may be waiting for another process or machine.
bool has_opened_a_socket();

}  // namespace backpressure
