// For programs that link backpressure::checks. The linker's --wrap=main sends their start here, so
// that a run's process constructs its static objects and then carries out the run in place of main.
#include "checker/run.hpp"

extern "C" int __real_main(int argc, char** argv, char** environment);

extern "C" int __wrap_main(int argc, char** argv, char** environment) {
  backpressure::enter_run_if_asked(argv[0]);
  return __real_main(argc, argv, environment);
}
