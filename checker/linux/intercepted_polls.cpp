// The waits of event loops: poll, select, epoll and timerfd. Each becomes a ppoll with no timeout,
// which is the one kind that the kernel's view takes for rest.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <array>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "checker/linux/interception.hpp"

namespace backpressure {
namespace {

std::atomic<bool> opened_a_socket = false;

Deadline deadline_after_ms(int milliseconds) {
  const timespec span{.tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1'000'000L};
  return deadline_after(milliseconds < 0 ? nullptr : &span);
}

// The alarm makes one more file readable, which is polled with the others.
int poll_until(std::span<pollfd> files, Deadline deadline, const sigset_t* signals) {
  constexpr timespec no_wait{};
  const int ready = real<"ppoll">(files.data(), files.size(), &no_wait, signals);
  if (ready != 0 || has_passed(deadline)) return ready;
  const int bell = deadline ? eventfd(0, EFD_CLOEXEC) : -1;
  std::vector<pollfd> all(files.begin(), files.end());
  all.push_back({.fd = bell, .events = POLLIN, .revents = 0});
  int result = 0;
  {
    const Alarm alarm(deadline, [bell] { eventfd_write(bell, 1); });
    result = real<"ppoll">(all.data(), all.size(), static_cast<timespec*>(nullptr), signals);
  }
  if (bell >= 0) close(bell);
  std::copy_n(all.begin(), files.size(), files.begin());
  return result - (all.back().revents != 0 ? 1 : 0);
}

int select_until(int count, std::array<fd_set*, 3> sets, Deadline deadline,
                 const sigset_t* signals) {
  constexpr std::array<short, 3> events{POLLIN, POLLOUT, POLLPRI};
  std::vector<pollfd> files;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    for (int file = 0; sets.at(set) != nullptr && file < count; ++file) {
      if (FD_ISSET(file, sets.at(set))) files.push_back({file, events.at(set), 0});
    }
  }
  timeval no_wait{};
  return poll_until(files, deadline, signals) < 0
             ? -1
             : real<"select">(count, sets[0], sets[1], sets[2], &no_wait);
}

int epoll_until(int epoll, epoll_event* events, int room, Deadline deadline,
                const sigset_t* signals) {
  for (pollfd file{.fd = epoll, .events = POLLIN, .revents = 0};
       ;) {  // Another thread may be first.
    if (const int ready = real<"epoll_wait">(epoll, events, room, 0); ready != 0) return ready;
    if (const int ready = poll_until({&file, 1}, deadline, signals); ready <= 0) return ready;
  }
}

// The kernel fires a timerfd from an interrupt, and until then the process would seem to be at
// rest.
void expire(int file) {
  constexpr itimerspec long_ago{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_nsec = 1}};
  pollfd fired{.fd = file, .events = POLLIN, .revents = 0};
  if (real<"timerfd_settime">(file, int{TFD_TIMER_ABSTIME}, &long_ago,
                              static_cast<itimerspec*>(nullptr)) == 0) {
    real<"poll">(&fired, nfds_t{1}, 2);
  }
}

// The kernel's timer behind a timerfd stays unset until its simulated time has come.
void set_timer_file(int file, Deadline deadline, Duration period) {
  static std::mutex mutex;
  static auto& alarms = *new std::map<int, std::optional<Alarm>>;  // Threads may outlast `main`.
  const std::lock_guard lock(mutex);
  alarms[file].emplace(deadline, [file] { expire(file); }, period);
}

}  // namespace

bool has_opened_a_socket() { return opened_a_socket; }

int our_socket(int domain, int type, int protocol) asm("socket");
int our_socket(int domain, int type, int protocol) {
  opened_a_socket = true;
  return real<"socket">(domain, type, protocol);
}

int our_poll(pollfd* files, nfds_t count, int milliseconds) asm("poll");
int our_poll(pollfd* files, nfds_t count, int milliseconds) {
  if (!on_simulated_time()) return real<"poll">(files, count, milliseconds);
  return poll_until({files, count}, deadline_after_ms(milliseconds), nullptr);
}

// What _FORTIFY_SOURCE turns a call of poll into.
int our_checked_poll(pollfd* files, nfds_t count, int milliseconds,
                     std::size_t size) asm("__poll_chk");
int our_checked_poll(pollfd* files, nfds_t count, int milliseconds, std::size_t size) {
  if (count > size / sizeof(pollfd)) return real<"__poll_chk">(files, count, milliseconds, size);
  return our_poll(files, count, milliseconds);
}

int our_ppoll(pollfd* files, nfds_t count, const timespec* span,
              const sigset_t* signals) asm("ppoll");
int our_ppoll(pollfd* files, nfds_t count, const timespec* span, const sigset_t* signals) {
  if (!on_simulated_time()) return real<"ppoll">(files, count, span, signals);
  return poll_until({files, count}, deadline_after(span), signals);
}

int our_select(int count, fd_set* in, fd_set* out, fd_set* odd, timeval* span) asm("select");
int our_select(int count, fd_set* in, fd_set* out, fd_set* odd, timeval* span) {
  if (!on_simulated_time()) return real<"select">(count, in, out, odd, span);
  const timespec exact =
      span != nullptr ? timespec{span->tv_sec, 1000 * span->tv_usec} : timespec{};
  return select_until(count, {in, out, odd}, deadline_after(span != nullptr ? &exact : nullptr),
                      nullptr);
}

int our_pselect(int count, fd_set* in, fd_set* out, fd_set* odd, const timespec* span,
                const sigset_t* signals) asm("pselect");
int our_pselect(int count, fd_set* in, fd_set* out, fd_set* odd, const timespec* span,
                const sigset_t* signals) {
  if (!on_simulated_time()) return real<"pselect">(count, in, out, odd, span, signals);
  return select_until(count, {in, out, odd}, deadline_after(span), signals);
}

int our_epoll_wait(int epoll, epoll_event* events, int room, int milliseconds) asm("epoll_wait");
int our_epoll_wait(int epoll, epoll_event* events, int room, int milliseconds) {
  if (!on_simulated_time()) return real<"epoll_wait">(epoll, events, room, milliseconds);
  return epoll_until(epoll, events, room, deadline_after_ms(milliseconds), nullptr);
}

int our_epoll_pwait(int epoll, epoll_event* events, int room, int milliseconds,
                    const sigset_t* signals) asm("epoll_pwait");
int our_epoll_pwait(int epoll, epoll_event* events, int room, int milliseconds,
                    const sigset_t* signals) {
  if (!on_simulated_time()) return real<"epoll_pwait">(epoll, events, room, milliseconds, signals);
  return epoll_until(epoll, events, room, deadline_after_ms(milliseconds), signals);
}

int our_timerfd_settime(int file, int flags, const itimerspec* time,
                        itimerspec* old) asm("timerfd_settime");
int our_timerfd_settime(int file, int flags, const itimerspec* time, itimerspec* old) {
  if (!on_simulated_time()) return real<"timerfd_settime">(file, flags, time, old);
  constexpr itimerspec unset{};
  const timespec* first =
      time->it_value.tv_sec == 0 && time->it_value.tv_nsec == 0 ? nullptr : &time->it_value;
  if (real<"timerfd_settime">(file, 0, &unset, old) != 0) return -1;
  set_timer_file(file,
                 (flags & TFD_TIMER_ABSTIME) != 0 ? deadline_at(first) : deadline_after(first),
                 duration_of(time->it_interval));
  return 0;
}

}  // namespace backpressure
