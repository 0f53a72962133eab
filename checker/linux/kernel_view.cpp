// How the checker knows from /proc that threads are at rest. docs/how-it-measures.md has the
// method.
#include <fcntl.h>
#include <linux/futex.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <thread>

#include "checker/linux/interception.hpp"
#include "checker/run.hpp"
#include "checker/system.hpp"
#include "common/blocks/census.hpp"

namespace backpressure {
namespace {

using namespace std::chrono_literals;

constexpr const char* tasks = "/proc/self/task/";

std::vector<int> all_threads() {
  std::vector<int> threads;
  for (const auto& entry : std::filesystem::directory_iterator(tasks)) {
    threads.push_back(std::stoi(entry.path().filename()));
  }
  std::ranges::sort(threads);
  return threads;
}

std::int64_t count_threads() {
  static const int folder = open(tasks, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  struct stat status{};
  fstat(folder, &status);
  return static_cast<std::int64_t>(status.st_nlink) - 2;  // A link for each, "." and "..".
}

// One of a thread's files in /proc. It reads as empty once the thread has ended.
class ThreadFile {
 public:
  ThreadFile(int thread, const char* name)
      : file_(open((tasks + std::to_string(thread) + '/' + name).c_str(), O_RDONLY | O_CLOEXEC)) {}
  ThreadFile(const ThreadFile&) = delete;
  ThreadFile& operator=(const ThreadFile&) = delete;
  ~ThreadFile() { close(file_); }

  [[nodiscard]] std::string read() const {
    std::array<char, 8192> text;  // NOLINT: left uninitialised on purpose
    const ssize_t size = pread(file_, text.data(), text.size(), 0);
    return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
  }

 private:
  int file_;
};

// From a `status` file: how often the thread has left a CPU, or nothing unless it is asleep.
std::optional<std::string> sleep_mark(const std::string& status) {
  const std::size_t switches = status.find("\nvoluntary_ctxt_switches:");
  if (!status.contains("\nState:\tS") || switches == std::string::npos) return std::nullopt;
  return status.substr(switches, status.find('\n', status.find("nonvoluntary")) - switches);
}

// From a `syscall` file: the system call that a thread is blocked in.
struct Call {
  long number = -1;  // Stays -1 if it is not blocked in one.
  std::array<unsigned long, 4> arguments{};

  explicit Call(const std::string& text) {
    char* rest = nullptr;
    const long first = std::strtol(text.c_str(), &rest, 10);
    if (rest == text.c_str()) return;
    number = first;
    for (unsigned long& argument : arguments) argument = std::strtoul(rest, &rest, 16);
  }

  // Whether the arguments are those of a futex wait with no timeout.
  [[nodiscard]] bool looks_like_endless_futex() const {
    const int command = static_cast<int>(arguments[1]) & FUTEX_CMD_MASK;
    return (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && arguments[3] == 0;
  }
};

struct Kernel {
  long futex;  // The call's number in /proc. Under an emulator that is the host's number.
  std::vector<int> foreign_threads;  // A sanitizer's or an emulator's.
};

// Parks a thread in a futex wait, and trusts /proc only if it shows just that.
std::optional<Kernel> self_test() try {
  constexpr int parked_value = 0x5eed;
  std::vector<int> users{gettid()};  // Libraries that were loaded before us may have started more.
  if (threads_ever_started() > 0) users = all_threads();

  std::atomic<int> word = parked_value;
  std::atomic<int> id = 0;
  std::thread parked([&] {
    id = gettid();
    while (word == parked_value)
      syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, parked_value, nullptr);
  });
  long futex = -1;
  for (int doubts = 0; futex < 0 && doubts < 200; std::this_thread::sleep_for(10us)) {
    if (id == 0) continue;
    const std::string status = ThreadFile(id, "status").read();
    const Call call(ThreadFile(id, "syscall").read());
    const bool as_expected =
        sleep_mark(status) && call.looks_like_endless_futex() && call.arguments[2] == parked_value;
    if (as_expected && count_threads() >= 2) futex = call.number;
    if (!status.contains("\nState:\tR")) ++doubts;  // A busy machine may keep it waiting for a CPU.
  }
  word = 0;
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
  parked.join();
  if (futex < 0) return std::nullopt;

  Kernel kernel{.futex = futex, .foreign_threads = {}};
  for (const int thread : all_threads()) {
    if (thread != id && std::ranges::count(users, thread) == 0)
      kernel.foreign_threads.push_back(thread);
  }
  census::identify = +[] { return int{gettid()}; };
  return kernel;
} catch (const std::filesystem::filesystem_error&) {
  return std::nullopt;
}

const std::optional<Kernel>& kernel() {
  static const std::optional<Kernel> tested = [] {
    const char* probe = std::getenv("BACKPRESSURE_PROBE");
    return probe != nullptr && strcasecmp(probe, "blocks") == 0 ? std::nullopt : self_test();
  }();
  return tested;
}

class ProcView final : public KernelView {
 public:
  explicit ProcView(const Kernel& kernel) : futex_(kernel.futex), ignored_(kernel.foreign_threads) {
    ignored_.push_back(gettid());
  }

  [[nodiscard]] std::int64_t count() const override {
    return count_threads() - std::ssize(ignored_);
  }

  // One look at each thread is not enough: A, not yet looked at, may wake B, already looked at, and
  // then fall asleep. So there are two passes. A thread that is asleep in both, and has not left a
  // CPU in between, was asleep at the moment between the passes.
  Activity scan(const std::function<std::vector<int>()>& known_asleep) override {
    const std::string last_busy = last_was_busy_ ? files_of(restless_).status.read() : "";
    if (!last_busy.empty() && !sleep_mark(last_busy)) return Activity::busy;
    if (count() != std::ssize(threads_)) relist();

    std::vector<int> skipped = known_asleep();
    std::ranges::sort(skipped);
    std::vector<std::pair<int, std::string>> marks;
    for (const int thread : threads_) {
      if (std::ranges::binary_search(skipped, thread)) continue;
      const std::string status = files_of(thread).status.read();
      const std::optional<std::string> mark = sleep_mark(status);
      if (status.empty()) forget(thread);
      if (!mark) return found(Activity::busy, thread);
      marks.emplace_back(thread, *mark);
    }
    Activity all = found(Activity::at_rest, 0);
    for (const auto& [thread, mark] : marks) {
      const Files& files = files_of(thread);
      const Call call(
          files.syscall.read());  // First, since it waits until the thread is off its CPU.
      if (call.number < 0 || sleep_mark(files.status.read()) != mark)
        return found(Activity::busy, thread);
      if (!waits_for_this_process(call)) all = found(Activity::outside, thread);
    }
    // The count also catches a listing that skipped a thread, as it may when another ends.
    return count() == std::ssize(threads_) ? all : Activity::busy;
  }

  [[nodiscard]] std::string restless_thread() const override {
    static const std::map<long, const char*> names{
        {SYS_read, "read"},
        {SYS_write, "write"},
        {SYS_recvfrom, "recv"},
        {SYS_recvmsg, "recvmsg"},
        {SYS_sendto, "send"},
        {SYS_accept, "accept"},
        {SYS_accept4, "accept"},
        {SYS_connect, "connect"},
        {SYS_ppoll, "poll, select or epoll_wait"},
        {SYS_wait4, "waitpid"},
        {SYS_flock, "flock"},
        {SYS_futex, "a wait on the real clock"},
        {SYS_rt_sigtimedwait, "sigwait"},
        {SYS_clock_nanosleep, "a sleep on the real clock"}};
    std::string name = ThreadFile(restless_, "comm").read();
    if (name.empty()) return "its threads keep starting and ending";
    name.pop_back();
    const std::string who =
        restless_ == getpid() ? "the caller's thread" : "a thread named \"" + name + '"';
    if (last_was_busy_) return who + " spins or computes";
    const long call = Call(ThreadFile(restless_, "syscall").read()).number;
    return who + " is blocked in " +
           (names.contains(call) && futex_ == SYS_futex ? names.at(call)
                                                        : "system call " + std::to_string(call));
  }

 private:
  struct Files {
    explicit Files(int thread) : status(thread, "status"), syscall(thread, "syscall") {}
    ThreadFile status;
    ThreadFile syscall;
  };

  Activity found(Activity activity, int thread) {
    last_was_busy_ = activity == Activity::busy;
    restless_ = thread;
    return activity;
  }

  // Opening the files costs more than reading them, so those of the first threads stay open.
  const Files& files_of(int thread) {
    constexpr std::size_t most_open = 128;
    if (!open_.contains(thread) && open_.size() >= most_open) open_.erase(std::prev(open_.end()));
    return open_.try_emplace(thread, thread).first->second;
  }

  // It has ended, and the kernel may give its id to another.
  void forget(int thread) {
    open_.erase(thread);
    threads_.clear();
  }

  void relist() {
    threads_ = all_threads();
    std::erase_if(threads_, [&](int thread) { return std::ranges::count(ignored_, thread) > 0; });
    std::erase_if(open_, [&](const auto& entry) {
      return !std::ranges::binary_search(threads_, entry.first);
    });
  }

  // Whether only another thread of this process, or the simulated clock, can end this call.
  [[nodiscard]] bool waits_for_this_process(const Call& call) const {
    if (call.number == futex_) return call.looks_like_endless_futex();
    if (futex_ != SYS_futex || !timeouts_are_simulated()) return false;
    if (call.number == SYS_read) {
      std::error_code error;
      const auto file = std::filesystem::read_symlink(
          "/proc/self/fd/" + std::to_string(call.arguments[0]), error);
      return file == "anon_inode:[eventfd]" || file == "anon_inode:[timerfd]";
    }
    // Every kind of poll has been turned into this one.
    siginfo_t child{};
    const bool has_children = waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
    return call.number == SYS_ppoll && call.arguments[2] == 0 && !has_opened_a_socket() &&
           !has_children;
  }

  const long futex_;
  std::vector<int> ignored_;
  std::vector<int> threads_;  // Sorted.
  std::map<int, Files> open_;
  int restless_ = 0;
  bool last_was_busy_ = false;
};

}  // namespace

bool has_kernel_view() { return kernel().has_value(); }

std::unique_ptr<KernelView> KernelView::open() {
  const std::optional<Kernel>& tested = kernel();
  return tested ? std::make_unique<ProcView>(*tested) : nullptr;
}

}  // namespace backpressure
