#include <gtest/gtest.h>

#include "checker/run.hpp"
#include "common/blocks/census.hpp"

int main(int argc, char** argv) {
  backpressure::enter_run_if_asked(argv[0]);
  // So that `wait_for_rest` can see this process: the kernel's view is tested while there is one
  // thread, and the blocks count that thread as one of theirs.
  backpressure::census::Ticket().claim();
  backpressure::has_kernel_view();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
