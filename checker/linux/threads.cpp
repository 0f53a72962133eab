// How the checker knows that a process is at rest. docs/how-it-measures.md gives the argument.
#include "checker/linux/threads.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <system_error>
#include <thread>

namespace backpressure {
namespace {

constexpr const char* task_directory = "/proc/self/task";

std::vector<ThreadId> all_threads() {
  std::vector<ThreadId> threads;
  for (const auto& entry : std::filesystem::directory_iterator(task_directory)) {
    threads.push_back(std::stoi(entry.path().filename()));
  }
  std::ranges::sort(threads);
  return threads;
}

int open_file(int directory, ThreadId thread, const char* name) {
  const std::string path = std::to_string(thread) + '/' + name;
  return openat(directory, path.c_str(), O_RDONLY | O_CLOEXEC);
}

// The start of one of a thread's files, as it is now. Empty if the thread has ended.
std::string read_file(int file) {
  std::array<char, 128> text{};
  const ssize_t size = pread(file, text.data(), text.size(), 0);
  return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

// Two for each thread of a usual budget, as far as the system allows.
rlim_t usable_files() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return std::min<rlim_t>(files.rlim_max, 4500);
}

// The system call that a thread is blocked in, read as if it were futex(2).
struct Call {
  long number = -1;  // Stays -1 if the thread is not blocked in a call.
  unsigned long operation = 0;
  unsigned long value = 0;
  unsigned long timeout = 0;

  explicit Call(const std::string& text) {
    char* rest = nullptr;
    const long first = std::strtol(text.c_str(), &rest, 10);
    if (rest == text.c_str()) return;
    number = first;
    std::strtoul(rest, &rest, 16);  // The futex's address.
    operation = std::strtoul(rest, &rest, 16);
    value = std::strtoul(rest, &rest, 16);
    timeout = std::strtoul(rest, &rest, 16);
  }

  [[nodiscard]] bool waits_for_ever() const {
    const int command = static_cast<int>(operation) & FUTEX_CMD_MASK;
    return number == SYS_futex && timeout == 0 &&
           (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET);
  }
};

long context_switches(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return usage.ru_nvcsw + usage.ru_nivcsw;
}

// How often any other thread, living or ended, has left a CPU.
long switches_of_other_threads() {
  while (true) {
    const long own = context_switches(RUSAGE_THREAD);
    const long all = context_switches(RUSAGE_SELF);
    if (context_switches(RUSAGE_THREAD) == own) return all - own;
  }
}

Duration cpu_time(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

// Threads that a sanitizer starts along with a program's first.
const std::vector<ThreadId>& sanitizer_threads() {
  static const std::vector<ThreadId> threads = [] {
    const std::vector<ThreadId> before = all_threads();
    ThreadId first = 0;
    std::thread([&first] { first = this_thread_id(); }).join();
    std::vector<ThreadId> after = all_threads();
    while (std::ranges::binary_search(after, first)) {  // It outlasts the join by a moment.
      std::this_thread::sleep_for(std::chrono::microseconds(20));
      after = all_threads();
    }
    std::vector<ThreadId> added;
    std::ranges::set_difference(all_threads(), before, std::back_inserter(added));
    return added;
  }();
  return threads;
}

}  // namespace

// A thread's two files. Opening them costs more than reading them, so they stay open.
struct Threads::Files {
  Files(int directory, ThreadId thread)
      : stat(open_file(directory, thread, "stat")),
        syscall(open_file(directory, thread, "syscall")) {}
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;
  ~Files() {
    close(stat);
    close(syscall);
  }

  int stat;
  int syscall;
};

Threads::Threads()
    : directory_(open(task_directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
      most_open_((std::max<rlim_t>(usable_files(), 256) - 256) / 2),
      ignored_(sanitizer_threads()) {
  if (read_file(Files(directory_, this_thread_id()).syscall).empty()) {
    throw std::system_error(errno, std::generic_category(), "/proc/self/task/*/syscall");
  }
  ignore(this_thread_id());
}

Threads::~Threads() { close(directory_); }

void Threads::ignore(ThreadId thread) { ignored_.push_back(thread); }

std::size_t Threads::count() const {
  struct stat status{};
  fstat(directory_, &status);
  return status.st_nlink - 2 - ignored_.size();  // A link for each thread, "." and "..".
}

// One look at each thread is not enough by itself: A, not yet looked at, may wake B, already
// looked at, and then fall asleep. But falling asleep is a context switch, so the count of those
// gives A away; and if A ends instead, its files are gone.
Activity Threads::scan(const std::function<std::vector<ThreadId>()>& still_asleep) {
  if (last_busy_ && activity_of(*last_busy_) == Activity::busy) return Activity::busy;
  last_busy_.reset();
  while (true) {
    if (const std::optional<Activity> activity = try_scan(still_asleep)) return *activity;
  }
}

// Returns nothing if a thread turns out to have ended.
std::optional<Activity> Threads::try_scan(
    const std::function<std::vector<ThreadId>()>& still_asleep) {
  const long switches = switches_of_other_threads();
  if (count() > list_.size()) relist();

  std::vector<ThreadId> skipped = still_asleep();
  std::ranges::sort(skipped);
  Activity all = Activity::at_rest;
  for (const ThreadId thread : list_) {
    if (std::ranges::binary_search(skipped, thread)) continue;
    const std::optional<Activity> activity = activity_of(thread);
    if (!activity) {
      open_.erase(thread);
      std::erase(list_, thread);
      // With threads coming and going all the time, our caller must still get its turn.
      return count() > list_.size() ? std::optional(Activity::busy) : std::nullopt;
    }
    all = std::min(all, *activity);
    if (all == Activity::busy) {
      last_busy_ = thread;
      return all;
    }
  }
  // The count also catches a listing that skipped a thread, as it may when another ends.
  const bool unchanged = count() == list_.size() && switches_of_other_threads() == switches;
  return unchanged ? all : Activity::busy;
}

void Threads::relist() {
  list_ = all_threads();
  std::erase_if(list_, [&](ThreadId thread) { return std::ranges::count(ignored_, thread) > 0; });
  std::erase_if(open_,
                [&](const auto& entry) { return !std::ranges::binary_search(list_, entry.first); });
}

// Both files are needed, in this order. `stat` shows a thread that has been woken and has not run
// yet. `syscall` answers only once the thread is off its CPU, and says what it waits for.
std::optional<Activity> Threads::activity_of(ThreadId thread) {
  if (open_.size() > most_open_) open_.erase(std::prev(open_.end()));
  std::unique_ptr<Files>& files = open_[thread];
  if (!files) files = std::make_unique<Files>(directory_, thread);

  const std::string status = read_file(files->stat);  // "id (name) state ..."
  const std::size_t name_end = status.rfind(')');
  if (name_end == std::string::npos) return std::nullopt;
  if (status.compare(name_end, 3, ") S") != 0) return Activity::busy;
  const Call call(read_file(files->syscall));
  if (call.number < 0) return Activity::busy;
  return call.waits_for_ever() ? Activity::at_rest : Activity::dozing;
}

// A join waits on a word that holds the other thread's id until the kernel clears it.
std::optional<ThreadId> Threads::joining(ThreadId thread) const {
  const Call call(read_file(Files(directory_, thread).syscall));
  const auto other = static_cast<ThreadId>(call.value);
  const bool shared_with_kernel = (call.operation & FUTEX_PRIVATE_FLAG) == 0;
  if (call.waits_for_ever() && shared_with_kernel && std::ranges::binary_search(list_, other)) {
    return other;
  }
  return std::nullopt;
}

ThreadId this_thread_id() {
  thread_local const ThreadId id = gettid();
  return id;
}

void prepare_for_scans() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, usable_files());
  setrlimit(RLIMIT_NOFILE, &files);
  // Once there are threads, each growth of the table of open files takes milliseconds.
  close(fcntl(STDIN_FILENO, F_DUPFD, static_cast<int>(usable_files() - 1)));
  sanitizer_threads();
}

Duration cpu_time_of_other_threads() {
  return cpu_time(CLOCK_PROCESS_CPUTIME_ID) - cpu_time(CLOCK_THREAD_CPUTIME_ID);
}

// getrusage's figure would start from the parent's.
std::uint64_t peak_memory() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

void sharpen_sleeps() { prctl(PR_SET_TIMERSLACK, 1000); }

}  // namespace backpressure
