#include "compare/compile.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "build_info.hpp"
#include "checker/process.hpp"
#include "checker/system.hpp"
#include "compare/cli/parse.hpp"

namespace backpressure {
namespace {

namespace fs = std::filesystem;

// The build directory, or the installation's prefix.
fs::path home() {
  const fs::path directory = fs::path(own_program().value_or("")).parent_path();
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
                const ScratchFolder& folder) {
  if (access(file.c_str(), R_OK) != 0 || !fs::is_regular_file(file)) {
    throw UsageError(
        fmt::format("cannot read {}: no such file, or no permission", in_quotes(file)));
  }
  require_cxx23(compiler_flags);
  const fs::path source = folder.path() / "check.cpp";
  const fs::path program = folder.path() / "check";
  std::ofstream(source) << program_around(file);

  const fs::path prefix = home();
  std::vector<std::string> command = build_info::compile_command();
  command.insert(command.end(), {"-isystem", prefix / build_info::include_directory, source});
  command.insert(command.end(), compiler_flags.begin(), compiler_flags.end());
  // The libraries come last, because the user's other files may need them too.
  command.insert(command.end(),
                 {prefix / build_info::checks_library, prefix / build_info::common_library, "-ldl",
                  "-Wl,--wrap=main", "-o", program});
  if (Process(command, {{.in_child = STDOUT_FILENO, .ours = STDERR_FILENO}}).wait() != 0 ||
      !fs::exists(program)) {
    throw UsageError(fmt::format("{} did not compile", in_quotes(file)));
  }
  return {program};
}

}  // namespace backpressure
