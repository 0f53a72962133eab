// The clock of a subject's own timeouts, and the functions that read the time or sleep.
#include <dlfcn.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "checker/linux/interception.hpp"
#include "checker/system.hpp"
#include "common/blocks/signal.hpp"

namespace backpressure {
namespace {

using namespace std::chrono_literals;

// Longer spans mean "for ever", and cutting them here keeps all sums from overflowing.
constexpr std::chrono::seconds longest_span = std::chrono::years(150);

Duration real_time(clockid_t clock) {
  timespec time{};
  real<"clock_gettime">(clock, &time);
  return duration_of(time);
}

struct Simulation {
  SimulatedClock clock;
  const Duration wall_at_start = real_time(CLOCK_REALTIME);
  const Duration steady_at_start = real_time(CLOCK_MONOTONIC);

  // Static objects may wait before the run begins. Then this thread moves the clock in real time.
  std::mutex mutex;
  bool taken_over = false;  // Guarded by mutex, like the thread.
  std::jthread stand_in;
};

std::atomic<Simulation*> simulation = nullptr;
thread_local bool keeps_the_time = false;

SimulatedClock& timeouts() { return simulation.load()->clock; }

void make_sure_time_moves() {
  Simulation& all = *simulation;
  const std::lock_guard lock(all.mutex);
  if (all.taken_over || all.stand_in.joinable()) return;
  all.stand_in = std::jthread([](const std::stop_token& stop) {
    for (keeps_the_time = true; !stop.stop_requested(); timeouts().fire()) {
      std::this_thread::sleep_for(1ms);
      timeouts().skip(1ms);
    }
  });
}

// Code that spins until the clock has moved would spin for ever. So when a thread keeps reading the
// same time, the clock of timeouts creeps on, and faster if the thread goes on. The world's time
// stays as it is, as it does while a thread computes.
Duration read_clock() {
  constexpr int readings_per_step = 8;
  constexpr int slow_readings = 10'000;
  thread_local Duration last{};
  thread_local std::int64_t readings = 0;
  readings = last == timeouts().now() ? readings + 1 : 1;
  if (readings % readings_per_step == 0) timeouts().skip(readings < slow_readings ? 10us : 1000us);
  return last = timeouts().now();
}

// Clocks of CPU time stay real.
std::optional<Duration> start_of(clockid_t clock) {
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)
    return simulation.load()->wall_at_start;
  const bool steady = clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW ||
                      clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_BOOTTIME;
  return steady ? std::optional(simulation.load()->steady_at_start) : std::nullopt;
}

int sleep_for(timespec span) {
  sleep_until(deadline_after(&span));
  return 0;
}

}  // namespace

void* find_real(const char* name) {
  const int usual_errno = errno;
  // Clang links a sanitizer into the program, so our definition has replaced its usual name.
  void* function = has_sanitizer_allocator()
                       ? dlsym(RTLD_DEFAULT, (std::string("__interceptor_") + name).c_str())
                       : nullptr;
#if defined(__GLIBC__) && defined(__x86_64__)
  // Before glibc 2.36, dlsym would give a version that is meant for an older kind of object.
  if (function == nullptr && std::string_view(name) == "pthread_cond_timedwait") {
    function = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  }
#endif
  if (function == nullptr) function = dlsym(RTLD_NEXT, name);
  dlerror();
  errno = usual_errno;
  return function;
}

void report_missing(const char* name) {
  std::fprintf(stderr, "backpressure::checks cannot find %s: link without -static.\n", name);
  std::abort();
}

void simulate_timeouts() { simulation = new Simulation; }

bool timeouts_are_simulated() { return simulation != nullptr; }

bool on_simulated_time() { return timeouts_are_simulated() && !keeps_the_time; }

SimulatedClock* take_over_timeouts() {
  if (!timeouts_are_simulated()) return nullptr;
  keeps_the_time = true;
  std::jthread stand_in;  // Stopped and joined on the way out, after the lock has been released.
  const std::lock_guard lock(simulation.load()->mutex);
  simulation.load()->taken_over = true;
  stand_in.swap(simulation.load()->stand_in);
  return &timeouts();
}

Duration duration_of(const timespec& time) {
  const std::chrono::seconds seconds(time.tv_sec);
  return std::clamp(seconds, -longest_span, longest_span) + Duration(time.tv_nsec);
}

Deadline deadline_after(const timespec* span) {
  if (span == nullptr || duration_of(*span) >= longest_span) return std::nullopt;
  return timeouts().now() + duration_of(*span);
}

// A condition variable does not say which clock it uses, but the two are decades apart.
Deadline deadline_at(const timespec* moment) {
  if (moment == nullptr || duration_of(*moment) >= longest_span) return std::nullopt;
  const Duration on_wall_clock = duration_of(*moment) - simulation.load()->wall_at_start;
  return on_wall_clock > -24h ? on_wall_clock
                              : duration_of(*moment) - simulation.load()->steady_at_start;
}

bool has_passed(Deadline deadline) { return deadline && *deadline <= timeouts().now(); }

void sleep_until(Deadline deadline) {
  if (has_passed(deadline)) return;
  Signal signal;
  const Alarm alarm(deadline, [&] { signal.wake(); });
  signal.wait();
}

int retry_until(Deadline deadline, const std::function<int()>& attempt) {
  for (;; sleep_until(timeouts().now() + 1ms)) {
    if (const int error = attempt(); error != EBUSY) return error;
    if (has_passed(deadline)) return ETIMEDOUT;
  }
}

struct Alarm::State : std::enable_shared_from_this<State> {
  ~State() { const std::lock_guard lock(mutex); }  // For ThreadSanitizer, as in Signal.

  // Needs mutex.
  void set(Duration when) {
    timer = timeouts().set(when, [self = shared_from_this()] {
      const std::lock_guard lock(self->mutex);
      if (!self->ring) return;
      self->ring();
      if (self->period > Duration::zero()) self->set(timeouts().now() + self->period);
    });
  }

  std::mutex mutex;            // Guards the rest.
  std::function<void()> ring;  // Empty once the alarm has been destroyed.
  Duration period{};
  SimulatedClock::Timer timer;
};

Alarm::Alarm(Deadline deadline, std::function<void()> ring, Duration period) {
  if (!deadline) return;
  make_sure_time_moves();
  state_ = std::make_shared<State>();
  const std::lock_guard lock(state_->mutex);
  state_->ring = std::move(ring);
  state_->period = period;
  state_->set(*deadline);
}

Alarm::~Alarm() {
  if (!state_) return;
  const std::lock_guard lock(state_->mutex);
  state_->ring = nullptr;
  timeouts().cancel(state_->timer);
}

// Each function gets the C library's name through `asm`, so that it need not match that library's
// declaration, which differs between versions.
int our_clock_gettime(clockid_t clock, timespec* time) asm("clock_gettime");
int our_clock_gettime(clockid_t clock, timespec* time) {
  const std::optional<Duration> start = on_simulated_time() ? start_of(clock) : std::nullopt;
  if (!start) return real<"clock_gettime">(clock, time);
  const Duration now = *start + read_clock();
  *time = {.tv_sec = now / 1s, .tv_nsec = (now % 1s).count()};
  return 0;
}

int our_timespec_get(timespec* time, int base) asm("timespec_get");
int our_timespec_get(timespec* time, int base) {
  if (!on_simulated_time() || base != TIME_UTC) return real<"timespec_get">(time, base);
  our_clock_gettime(CLOCK_REALTIME, time);
  return base;
}

int our_gettimeofday(timeval* time, void* zone) asm("gettimeofday");
int our_gettimeofday(timeval* time, void* zone) {
  const int result = real<"gettimeofday">(time, zone);
  if (on_simulated_time() && time != nullptr) {
    const Duration now = simulation.load()->wall_at_start + read_clock();
    *time = {.tv_sec = now / 1s, .tv_usec = now % 1s / 1us};
  }
  return result;
}

time_t our_time(time_t* copy) asm("time");
time_t our_time(time_t* copy) {
  if (!on_simulated_time()) return real<"time", time_t>(copy);
  const time_t now = (simulation.load()->wall_at_start + read_clock()) / 1s;
  return copy != nullptr ? *copy = now : now;
}

int our_nanosleep(const timespec* span, timespec* left) asm("nanosleep");
int our_nanosleep(const timespec* span, timespec* left) {
  return on_simulated_time() ? sleep_for(*span) : real<"nanosleep">(span, left);
}

int our_clock_nanosleep(clockid_t clock, int flags, const timespec* time,
                        timespec* left) asm("clock_nanosleep");
int our_clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  if (!on_simulated_time() || !start_of(clock))
    return real<"clock_nanosleep">(clock, flags, time, left);
  sleep_until((flags & TIMER_ABSTIME) != 0 ? deadline_at(time) : deadline_after(time));
  return 0;
}

int our_usleep(useconds_t span) asm("usleep");
int our_usleep(useconds_t span) {
  return on_simulated_time() ? sleep_for({.tv_sec = 0, .tv_nsec = 1000L * span})
                             : real<"usleep">(span);
}

int our_sleep(unsigned seconds) asm("sleep");
int our_sleep(unsigned seconds) {
  return on_simulated_time() ? sleep_for({.tv_sec = seconds, .tv_nsec = 0})
                             : real<"sleep">(seconds);
}

}  // namespace backpressure
