#include <cerrno>
#include <cstdio>
#include <exception>
#include <system_error>

#include "checker/run.hpp"
#include "compare/cli/command_line.hpp"
#include "compare/cli/parse.hpp"

// The exit status is 0 when done, 1 if a batch or a check failed, and 2 for bad usage.
int main(int argc, char** argv) {
  using namespace backpressure;
  enter_run_if_asked(argv[0]);
  try {
    Request request;
    const Command command = parse_command_line({argv + 1, argv + argc}, request);
    const int status = command != nullptr ? command(request) : 0;
    if (std::fflush(stdout) == 0) return status;
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}
