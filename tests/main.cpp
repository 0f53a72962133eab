#include <gtest/gtest.h>

#include "checker/run.hpp"

int main(int argc, char** argv) {
  backpressure::enter_run_if_asked(argv[0]);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
