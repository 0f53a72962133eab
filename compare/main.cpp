#include "checker/run.hpp"
#include "compare/command_line.hpp"

int main(int argc, char** argv) {
  backpressure::enter_run_if_asked(argv[0]);
  return backpressure::run_program({argv + 1, argv + argc});
}
