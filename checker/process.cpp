#include "checker/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>

extern "C" char** environ;  // NOLINT(readability-redundant-declaration): macOS has no header for it

namespace backpressure {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);  // The last stays null.
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace

Process::Process(std::vector<std::string> command, const std::vector<File>& files,
                 std::vector<std::string> variables) {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    variables.emplace_back(*variable);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const File& file : files) {
    if (file.ours == File::nothing) {
      posix_spawn_file_actions_addopen(&actions, file.in_child, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, file.ours, file.in_child);
    }
  }
  sigset_t none_blocked;
  sigemptyset(&none_blocked);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &none_blocked);

  const int error = posix_spawnp(&id_, command[0].c_str(), &actions, &attributes,
                                 pointers_to(command).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + command[0]);
  }
}

int Process::wait() {
  while (id_ != 0 && waitpid(id_, &status_, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return status_;
}

int Process::kill() {
  if (id_ != 0) ::kill(id_, SIGKILL);
  return wait();
}

}  // namespace backpressure
