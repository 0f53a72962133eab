// Timed waits for another thread: condition variables, futexes, semaphores and locks.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>

#include <cerrno>
#include <chrono>
#include <climits>

#include "checker/linux/interception.hpp"

namespace backpressure {
namespace {

int fail_with(int error) {
  errno = error;
  return -1;
}

// The alarm wakes the other waiters too, as a condition variable is allowed to.
int wait_on_condition(pthread_cond_t* condition, pthread_mutex_t* mutex, Deadline deadline) {
  if (has_passed(deadline)) {
    pthread_mutex_unlock(mutex);  // As the real wait would, or a loop of these would starve others.
    pthread_mutex_lock(mutex);
    return ETIMEDOUT;
  }
  const Alarm alarm(deadline, [condition] { pthread_cond_broadcast(condition); });
  const int error = pthread_cond_wait(condition, mutex);
  return error == 0 && has_passed(deadline) ? ETIMEDOUT : error;
}

long futex(long word, long operation, long value, long mask) {
  return real<"syscall", long>(long{SYS_futex}, word, operation, value, 0L, 0L, mask);
}

long wait_on_futex(long word, long operation, long value, long mask, Deadline deadline) {
  if (has_passed(deadline)) return fail_with(ETIMEDOUT);
  operation &= ~FUTEX_CLOCK_REALTIME;
  const Alarm alarm(
      deadline, [=] { futex(word, FUTEX_WAKE | (operation & FUTEX_PRIVATE_FLAG), INT_MAX, 0); });
  const long result = futex(word, operation, value, mask);
  return result == 0 && has_passed(deadline) ? fail_with(ETIMEDOUT) : result;
}

// Only a post could end a semaphore's own wait, so we wait for a post to any, and try again.
std::atomic<int> posts = 0;

int wait_on_semaphore(sem_t* semaphore, Deadline deadline) {
  for (int seen = posts; sem_trywait(semaphore) != 0; seen = posts) {
    if (has_passed(deadline)) return fail_with(ETIMEDOUT);
    wait_on_futex(reinterpret_cast<long>(&posts), FUTEX_WAIT_PRIVATE, seen, 0, deadline);
  }
  return 0;
}

template <FunctionName name, auto try_lock, class Lock, class... Clock>
int timed_lock(Lock* lock, const timespec* moment, Clock... clock) {
  if (!on_simulated_time()) return real<name>(lock, clock..., moment);
  return retry_until(deadline_at(moment), [lock] { return try_lock(lock); });
}

}  // namespace

using Moment = const timespec*;

int our_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                       Moment moment) asm("pthread_cond_timedwait");
int our_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, Moment moment) {
  if (!on_simulated_time()) return real<"pthread_cond_timedwait">(condition, mutex, moment);
  return wait_on_condition(condition, mutex, deadline_at(moment));
}

int our_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                       Moment moment) asm("pthread_cond_clockwait");
int our_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                       Moment moment) {
  if (!on_simulated_time()) return real<"pthread_cond_clockwait">(condition, mutex, clock, moment);
  return wait_on_condition(condition, mutex, deadline_at(moment));
}

// std::future, GLib and Qt wait on futexes through this.
long our_syscall(long number, long a, long b, long c, long d, long e, long f) asm("syscall");
long our_syscall(long number, long a, long b, long c, long d, long e, long f) {
  const long command = b & FUTEX_CMD_MASK & INT_MAX;
  const bool timed_wait =
      number == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && d != 0;
  if (!timed_wait || !on_simulated_time()) return real<"syscall", long>(number, a, b, c, d, e, f);
  const auto* time = reinterpret_cast<Moment>(d);  // NOLINT(performance-no-int-to-ptr)
  return wait_on_futex(a, b, c, f,
                       command == FUTEX_WAIT ? deadline_after(time) : deadline_at(time));
}

int our_sem_post(sem_t* semaphore) asm("sem_post");
int our_sem_post(sem_t* semaphore) {
  const int result = real<"sem_post">(semaphore);
  if (timeouts_are_simulated()) {
    ++posts;
    futex(reinterpret_cast<long>(&posts), FUTEX_WAKE_PRIVATE, INT_MAX, 0);
  }
  return result;
}

int our_sem_timedwait(sem_t* semaphore, Moment moment) asm("sem_timedwait");
int our_sem_timedwait(sem_t* semaphore, Moment moment) {
  if (!on_simulated_time()) return real<"sem_timedwait">(semaphore, moment);
  return wait_on_semaphore(semaphore, deadline_at(moment));
}

int our_sem_clockwait(sem_t* semaphore, clockid_t clock, Moment moment) asm("sem_clockwait");
int our_sem_clockwait(sem_t* semaphore, clockid_t clock, Moment moment) {
  if (!on_simulated_time()) return real<"sem_clockwait">(semaphore, clock, moment);
  return wait_on_semaphore(semaphore, deadline_at(moment));
}

int our_timedlock(pthread_mutex_t* lock, Moment moment) asm("pthread_mutex_timedlock");
int our_timedlock(pthread_mutex_t* lock, Moment moment) {
  return timed_lock<"pthread_mutex_timedlock", pthread_mutex_trylock>(lock, moment);
}

int our_clocklock(pthread_mutex_t* lock, clockid_t clock,
                  Moment moment) asm("pthread_mutex_clocklock");
int our_clocklock(pthread_mutex_t* lock, clockid_t clock, Moment moment) {
  return timed_lock<"pthread_mutex_clocklock", pthread_mutex_trylock>(lock, moment, clock);
}

int our_clockrdlock(pthread_rwlock_t* lock, clockid_t clock,
                    Moment moment) asm("pthread_rwlock_clockrdlock");
int our_clockrdlock(pthread_rwlock_t* lock, clockid_t clock, Moment moment) {
  return timed_lock<"pthread_rwlock_clockrdlock", pthread_rwlock_tryrdlock>(lock, moment, clock);
}

int our_clockwrlock(pthread_rwlock_t* lock, clockid_t clock,
                    Moment moment) asm("pthread_rwlock_clockwrlock");
int our_clockwrlock(pthread_rwlock_t* lock, clockid_t clock, Moment moment) {
  return timed_lock<"pthread_rwlock_clockwrlock", pthread_rwlock_trywrlock>(lock, moment, clock);
}

int our_timedrdlock(pthread_rwlock_t* lock, Moment moment) asm("pthread_rwlock_timedrdlock");
int our_timedrdlock(pthread_rwlock_t* lock, Moment moment) {
  return timed_lock<"pthread_rwlock_timedrdlock", pthread_rwlock_tryrdlock>(lock, moment);
}

int our_timedwrlock(pthread_rwlock_t* lock, Moment moment) asm("pthread_rwlock_timedwrlock");
int our_timedwrlock(pthread_rwlock_t* lock, Moment moment) {
  return timed_lock<"pthread_rwlock_timedwrlock", pthread_rwlock_trywrlock>(lock, moment);
}

}  // namespace backpressure
