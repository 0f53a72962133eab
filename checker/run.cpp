// The program's side of a run: it starts a process, sends the plan, and waits for the answer. That
// process is a second start of this program. A plain fork would be shorter, but the copy of a
// program with threads inherits their locks and not the threads.
#include "checker/run.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <system_error>

#include "checker/child.hpp"
#include "checker/messages.hpp"
#include "checker/process.hpp"
#include "checker/system.hpp"
#include "checker/words.hpp"

namespace backpressure {
namespace {

const char* name_of_program = nullptr;  // Set if this program enters a run when it is asked to.

// A run's process, and our end of its socket.
struct Child {
  Child(const std::string& program, const Plan& plan) {
    const char* clock = plan.workload.clock == ClockKind::real ? " real" : " simulated";
    std::vector<std::string> variables{parent_variable + ('=' + std::to_string(getpid())) + clock};
    // glibc would count the freed blocks that each thread keeps as memory in use.
    if (plan.options.read_memory)
      variables.emplace_back("GLIBC_TUNABLES=glibc.malloc.tcache_count=0");

    static std::mutex starting;  // So that no other run's process inherits this socket.
    const std::lock_guard lock(starting);
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) {
      const int error = errno;
      throw std::system_error(error, std::generic_category(), "cannot make a socket for the run");
    }
    link.emplace(ends[0]).limit_silence();
    const Link theirs(ends[1]);
    process.emplace(std::vector{program},
                    std::vector<Process::File>{{socket_in_child, ends[1]},
                                               {STDIN_FILENO, Process::File::nothing},
                                               {STDOUT_FILENO, Process::File::nothing}},
                    variables);
  }

  std::optional<Link> link;
  std::optional<Process> process;
};

std::string how_it_ended(int status) {
  if (WIFSIGNALED(status))
    return std::string("was ended by a signal: ") + strsignal(WTERMSIG(status));
  return "exited with status " + std::to_string(WEXITSTATUS(status));
}

Run await(Link& link, Process& process, const OnProgress& on_progress) {
  const auto receive = [&] {
    std::optional<Link::Received> message = link.receive();
    if (message && message->kind == Message::trouble) {
      throw std::runtime_error("the checker itself failed: " + message->as<std::string>());
    }
    return message;
  };
  const auto how = [&] {
    return link.fell_silent() ? "gave no sign of life for 15 s" : how_it_ended(process.kill());
  };
  const std::optional<Link::Received> begun = receive();
  if (!begun)
    throw std::runtime_error("the run's process " + how() + " before it could call the function");

  std::optional<Link::Received> message = receive();
  for (; message && message->kind == Message::progress; message = receive()) {
    if (on_progress) on_progress(message->as<Progress>());
  }
  Run run = message ? message->as<Run>()
                    : ended(link.fell_silent() ? Ending::silent : Ending::killed, {}, {}, how());
  run.returns_void = begun->as<bool>();
  return run;
}

}  // namespace

void enter_run_if_asked(const char* program_name) {
  if (is_child()) serve(std::nullopt);
  name_of_program = program_name;
}

Run run(const Subject& subject, const Workload& workload, const RunOptions& options,
        const OnProgress& on_progress) {
  if (name_of_program == nullptr) {
    throw std::logic_error(
        "backpressure::check must be called after main has started, in a program on Linux that "
        "links the CMake target backpressure::checks");
  }
  Plan plan{.workload = workload, .options = options, .kind = subject.index()};
  std::string program = own_program().value_or(name_of_program);
  std::visit(
      [&]<class Kind>(const Kind& code) {
        if constexpr (std::is_pointer_v<Kind>) {
          const auto address = reinterpret_cast<std::uintptr_t>(code);
          plan.library = library_of(address);
          plan.offset = address - base_of(plan.library);
        } else {
          program = code.path;
        }
      },
      subject);

  Child child(program, plan);
  // NOLINTBEGIN(bugprone-unchecked-optional-access): the constructor sets both
  child.link->send(Message::plan, plan);
  return await(*child.link, *child.process, on_progress);
  // NOLINTEND(bugprone-unchecked-optional-access)
}

}  // namespace backpressure
