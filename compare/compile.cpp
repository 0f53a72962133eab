#include "compare/compile.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

#include <fmt/format.h>

#include "build_info.hpp"
#include "compare/cli/parse.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it.

namespace backpressure {
namespace {

namespace fs = std::filesystem;

// No shell is involved, so file names and flags stay text.
bool succeeds(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

// The build directory, or the installation's prefix.
fs::path home(const std::string& our_name) {
  fs::path program = our_name;
  const char* path = std::getenv("PATH");
  std::istringstream folders(our_name.contains('/') || path == nullptr ? "" : path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    program = fs::path(folder) / our_name;
    if (fs::is_regular_file(program) && access(program.c_str(), X_OK) == 0) break;
  }
  const fs::path directory = fs::canonical(program).parent_path();
  return fs::exists(directory / build_info::checks_library) ? directory : directory.parent_path();
}

// The file is included, so that its function may be static or have default arguments. It may have
// a main of its own, because the linker's --wrap sends the start of the program to ours.
std::string program_around(const std::string& file) {
  const std::string path = fs::absolute(file);
  if (path.find_first_of("\r\n") != std::string::npos || (path.contains('"') && path.contains('>')))
    throw UsageError(fmt::format("C++ cannot #include the path {}: rename it", in_quotes(path)));
  return "#include " + (path.contains('"') ? '<' + path + '>' : '"' + path + '"') + R"(
#include <backpressure/check_main.hpp>
extern "C" int __wrap_main() { backpressure_check_main(); return 1; }
)";
}

void require_cxx23(const std::vector<std::string>& flags) {
  std::string standard;  // The compiler obeys the last one.
  for (const std::string& flag : flags) {
    if (flag.contains("-std=") && flag.starts_with('-') && flag.contains("++")) standard = flag;
  }
  for (const char* older : {"98", "03", "0x", "11", "1y", "14", "1z", "17", "2a", "20"}) {
    if (!standard.ends_with(older)) continue;
    throw UsageError(fmt::format(
        "download_all needs C++23, so leave out {0}: compile older code on its own (c++ {0} -c "
        "pool.cpp) and name pool.o after --",
        standard));
  }
}

}  // namespace

Program compile(const std::string& file, const std::vector<std::string>& compiler_flags,
                const std::string& our_name, const ScratchFolder& folder) {
  if (access(file.c_str(), R_OK) != 0 || !fs::is_regular_file(file)) {
    throw UsageError(
        fmt::format("cannot read {}: no such file, or no permission", in_quotes(file)));
  }
  require_cxx23(compiler_flags);
  const fs::path source = folder.path() / "check.cpp";
  const fs::path program = folder.path() / "check";
  std::ofstream(source) << program_around(file);

  const fs::path prefix = home(our_name);
  std::vector<std::string> command = build_info::compile_command();
  command.insert(command.end(), {"-isystem", prefix / build_info::include_directory, source});
  command.insert(command.end(), compiler_flags.begin(), compiler_flags.end());
  // The libraries come last, because the user's other files may need them too.
  command.insert(command.end(),
                 {prefix / build_info::checks_library, prefix / build_info::common_library, "-ldl",
                  "-Wl,--wrap=main", "-o", program});
  if (!succeeds(command) || !fs::exists(program)) {
    throw UsageError(fmt::format("{} did not compile", in_quotes(file)));
  }
  return {program};
}

}  // namespace backpressure
