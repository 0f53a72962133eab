#include "compare/compiled_file.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include "build_info.hpp"
#include "compare/parse.hpp"

namespace backpressure {
namespace {

namespace fs = std::filesystem;

// The file may have a main of its own: the linker's --wrap sends the start of the program here.
constexpr const char* entry_point = R"(#include <backpressure/check_main.hpp>
extern "C" int __wrap_main() { backpressure_check_main(); return 1; }
)";

// Ctrl-C reaches the compiler by itself. We take ours after the directory has been removed.
class ScratchDirectory {
 public:
  ScratchDirectory() {
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    std::string name = fs::temp_directory_path() / "backpressure-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), name);
    pthread_sigmask(SIG_BLOCK, &interrupt, &usual_signals);
    path = name;
  }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
    pthread_sigmask(SIG_SETMASK, &usual_signals, nullptr);
  }

  fs::path path;
  sigset_t usual_signals{};
};

// No shell is involved, so file names and flags stay text.
bool succeeds(std::vector<std::string> command, const sigset_t& signals) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &files, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

// The build directory, or the installation's prefix.
fs::path home() {
  const fs::path directory = fs::read_symlink("/proc/self/exe").parent_path();
  return fs::exists(directory / build_info::checks_library) ? directory : directory.parent_path();
}

}  // namespace

CompiledFile::CompiledFile(const std::string& file,
                           const std::vector<std::string>& compiler_flags) {
  if (!fs::is_regular_file(file) || access(file.c_str(), R_OK) != 0) {
    throw UsageError(
        fmt::format("cannot read {}: no such file, or no permission", in_quotes(file)));
  }
  const ScratchDirectory scratch;
  const fs::path main = scratch.path / "check.cpp";
  const fs::path executable = scratch.path / "check";
  std::ofstream(main) << entry_point;

  std::vector<std::string> command{build_info::compiler,
                                   "-std=c++23",
                                   "-pthread",
                                   "-isystem",
                                   home() / build_info::include_directory,
                                   "-include",
                                   fs::path(".") / file,
                                   main,
                                   "-o",
                                   executable,
                                   home() / build_info::checks_library,
                                   home() / build_info::common_library,
                                   "-ldl",
                                   "-Wl,--wrap=main"};
  for (const auto& flags : {build_info::sanitizer_flags(), compiler_flags}) {
    command.insert(command.end(), flags.begin(), flags.end());
  }
  if (succeeds(command, scratch.usual_signals))
    executable_ = open(executable.c_str(), O_RDONLY | O_CLOEXEC);
  if (executable_ < 0) throw UsageError(fmt::format("{} did not compile", in_quotes(file)));
}

CompiledFile::~CompiledFile() { close(executable_); }

Program CompiledFile::program() const {
  return {fmt::format("/proc/{}/fd/{}", getpid(), executable_)};
}

}  // namespace backpressure
