#include "checker/linux/child_process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <system_error>
#include <utility>
#include <vector>

#include "checker/linux/threads.hpp"

namespace backpressure {
namespace {

constexpr const char* parent_variable = "BACKPRESSURE_PARENT";
constexpr int link_to_parent = 3;  // The child's end of the socket.
constexpr int poll_milliseconds = 100;
constexpr int silent_polls_allowed = 150;  // Counted, not timed, so that Ctrl-Z does no harm.

bool started_as_child = false;

// Runs before the program's own static objects, which may hang or start threads.
[[gnu::constructor(101)]] void notice_parent() {
  const char* parent = std::getenv(parent_variable);
  if (parent == nullptr) return;
  started_as_child = true;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (std::to_string(getppid()) != parent) _exit(EXIT_FAILURE);  // It died before that call.
  unsetenv(parent_variable);
  fcntl(link_to_parent, F_SETFD, FD_CLOEXEC);
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  prepare_for_scans();
}

struct Header {
  std::size_t size;
  std::size_t is_last;
};

class Link {
 public:
  explicit Link(int socket) : socket_(socket) {}

  // A peer that has died is noticed by whoever reads.
  void write(std::string_view body, bool is_last) const {
    const std::string message =
        to_bytes(Header{.size = body.size(), .is_last = is_last ? 1U : 0U}).append(body);
    for (std::string_view rest = message; !rest.empty();) {
      const ssize_t size = ready(POLLOUT) ? send(socket_, rest.data(), rest.size(), flags) : 0;
      if (size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN)) return;
      if (size > 0) rest.remove_prefix(static_cast<std::size_t>(size));
    }
  }

  // The last message, or nothing if the peer ends or falls silent first.
  std::optional<std::string> read(const std::function<void(std::string_view)>& on_news) {
    while (const std::optional<std::string> bytes = read_exactly(sizeof(Header))) {
      const auto header = from_bytes<Header>(*bytes);
      std::optional<std::string> body = read_exactly(header.size);
      if (!body || header.is_last != 0) return body;
      if (on_news) on_news(*body);
    }
    return std::nullopt;
  }

  [[nodiscard]] bool fell_silent() const { return fell_silent_; }

 private:
  static constexpr int flags = MSG_DONTWAIT | MSG_NOSIGNAL;

  [[nodiscard]] bool ready(short event) const {
    pollfd watched{.fd = socket_, .events = event, .revents = 0};
    for (int silent = 0; silent < silent_polls_allowed && !fell_silent_;) {
      const int result = poll(&watched, 1, poll_milliseconds);
      if (result > 0) return true;
      if (result == 0) ++silent;
    }
    fell_silent_ = true;
    return false;
  }

  [[nodiscard]] std::optional<std::string> read_exactly(std::size_t wanted) const {
    std::string bytes(wanted, '\0');
    for (std::size_t have = 0; have < wanted;) {
      const ssize_t size = ready(POLLIN) ? recv(socket_, &bytes[have], wanted - have, flags) : 0;
      if (size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN)) return std::nullopt;
      if (size > 0) have += static_cast<std::size_t>(size);
    }
    return bytes;
  }

  int socket_;
  mutable bool fell_silent_ = false;
};

// A child and our end of its socket.
class Process {
 public:
  explicit Process(const std::string& program) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail(errno);
    socket_ = ends[0];

    std::string name = "backpressure-child";
    std::string marker = parent_variable + ('=' + std::to_string(getpid()));
    const std::array<char*, 2> arguments{name.data(), nullptr};
    std::vector<char*> environment{marker.data()};
    for (char** variable = environ; *variable != nullptr; ++variable) {
      environment.push_back(*variable);
    }
    environment.push_back(nullptr);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], link_to_parent);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    const int error =
        posix_spawn(&id_, program.c_str(), &files, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    if (error != 0) {
      close(socket_);
      fail(error);
    }
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (id_ != 0) end();
    close(socket_);
  }

  [[nodiscard]] int socket() const { return socket_; }

  // Kills the child unless it has already ended, and returns its wait status.
  int end() {
    kill(id_, SIGKILL);
    int status = 0;
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    id_ = 0;
    return status;
  }

 private:
  [[noreturn]] static void fail(int error) {
    throw std::system_error(error, std::generic_category(), "cannot start a process for the run");
  }

  pid_t id_ = 0;
  int socket_ = -1;
};

// Calls `visit(module)` for the program and each shared library.
template <class Visit>
void for_each_module(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* context) {
        (*static_cast<Visit*>(context))(*module);
        return 0;
      },
      &visit);
}

// Held for good by the thread that replies, so that nothing follows the reply.
std::mutex talking_to_parent;

}  // namespace

CodeAddress CodeAddress::locate(std::uintptr_t address) {
  CodeAddress found;
  for_each_module([&](const dl_phdr_info& module) {
    const std::uintptr_t relative = address - module.dlpi_addr;
    for (const auto& segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
      if (segment.p_type == PT_LOAD && relative - segment.p_vaddr < segment.p_memsz) {
        found = {.module = module.dlpi_name, .offset = relative};
      }
    }
  });
  return found;
}

std::uintptr_t CodeAddress::resolve() const {
  link_map* map = nullptr;
  void* handle = dlopen(module.empty() ? nullptr : module.c_str(), RTLD_LAZY);
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) {
    throw std::runtime_error("cannot load " + module);
  }
  return map->l_addr + offset;
}

std::expected<std::string, ChildFailure> ask_child(const Child& child, std::string_view request) {
  if (started_as_child) {
    throw std::logic_error(
        "backpressure::check must be called after main has started, in a program that links the "
        "CMake target backpressure::checks (or passes -Wl,--wrap=main,--undefined=main)");
  }
  Process process(child.program);
  Link link(process.socket());
  link.write(to_bytes(Request{.main = CodeAddress::of(child.main), .body = std::string(request)}),
             true);
  if (std::optional<std::string> reply = link.read(child.on_news)) return std::move(*reply);

  const int status = process.end();
  if (link.fell_silent()) {
    return std::unexpected(ChildFailure{.silent = true, .what = "gave no sign of life for 15 s"});
  }
  std::string what = WIFSIGNALED(status)
                         ? std::string("was ended by a signal: ") + strsignal(WTERMSIG(status))
                         : "exited with status " + std::to_string(WEXITSTATUS(status));
  return std::unexpected(ChildFailure{.silent = false, .what = std::move(what)});
}

bool is_child() { return started_as_child; }

Request request_from_parent() {
  const std::optional<std::string> bytes = Link(link_to_parent).read({});
  if (!bytes) _exit(EXIT_FAILURE);
  return from_bytes<Request>(*bytes);
}

void tell_parent(std::string_view news) {
  const std::lock_guard lock(talking_to_parent);
  Link(link_to_parent).write(news, false);
}

void reply_to_parent(std::string_view reply) {
  talking_to_parent.lock();
  Link(link_to_parent).write(reply, true);
  // Even _exit would let ThreadSanitizer linger for a second over threads that are blocked.
  while (true) kill(getpid(), SIGKILL);
}

}  // namespace backpressure
