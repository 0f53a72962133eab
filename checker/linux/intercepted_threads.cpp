// The kernel forgets a thread when it ends, but its stack stays until it is joined. So starts and
// joins are counted here.
#include <pthread.h>

#include "checker/linux/interception.hpp"
#include "checker/system.hpp"
#include "common/blocks/census.hpp"

namespace backpressure {
namespace {

std::atomic<std::int64_t> started = 0;
std::atomic<std::int64_t> unjoined = 0;

int released(int error) {
  if (error == 0) --unjoined;
  return error;
}

int join_until(pthread_t thread, void** result, Deadline deadline) {
  return released(
      retry_until(deadline, [&] { return real<"pthread_tryjoin_np">(thread, result); }));
}

}  // namespace

std::int64_t threads_ever_started() { return started; }
std::int64_t unjoined_threads() { return unjoined; }

int our_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
               void* argument) asm("pthread_create");
int our_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
               void* argument) {
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(attributes, &state);
  const int error = real<"pthread_create">(thread, attributes, start, argument);
  if (error == 0) ++started;
  if (error == 0 && state == PTHREAD_CREATE_JOINABLE) ++unjoined;
  return error;
}

int our_detach(pthread_t thread) asm("pthread_detach");
int our_detach(pthread_t thread) { return released(real<"pthread_detach">(thread)); }

int our_join(pthread_t thread, void** result) asm("pthread_join");
int our_join(pthread_t thread, void** result) {
  if (on_simulated_time()) census::this_thread().joining = true;  // For the account of a deadlock.
  const int error = real<"pthread_join">(thread, result);
  if (on_simulated_time()) census::this_thread().joining = false;
  return released(error);
}

int our_tryjoin(pthread_t thread, void** result) asm("pthread_tryjoin_np");
int our_tryjoin(pthread_t thread, void** result) {
  return released(real<"pthread_tryjoin_np">(thread, result));
}

int our_timedjoin(pthread_t thread, void** result,
                  const timespec* moment) asm("pthread_timedjoin_np");
int our_timedjoin(pthread_t thread, void** result, const timespec* moment) {
  if (on_simulated_time()) return join_until(thread, result, deadline_at(moment));
  return released(real<"pthread_timedjoin_np">(thread, result, moment));
}

int our_clockjoin(pthread_t thread, void** result, clockid_t clock,
                  const timespec* moment) asm("pthread_clockjoin_np");
int our_clockjoin(pthread_t thread, void** result, clockid_t clock, const timespec* moment) {
  if (on_simulated_time()) return join_until(thread, result, deadline_at(moment));
  return released(real<"pthread_clockjoin_np">(thread, result, clock, moment));
}

}  // namespace backpressure
