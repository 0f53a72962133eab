// The linker's --wrap=main sends the start of the program here. A child has then constructed its
// static objects, like any other start, and turns to its request in place of `main`.
#include "common/checker/linux/child_process.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" int __real_main(int argc, char** argv, char** environment);

extern "C" int __wrap_main(int argc, char** argv, char** environment) {
  if (!backpressure::is_child()) return __real_main(argc, argv, environment);
  const backpressure::Request request = backpressure::request_from_parent();
  request.main.as<void(std::string_view)>()(request.body);
  return 1;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
