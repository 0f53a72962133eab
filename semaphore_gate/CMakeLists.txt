add_library(semaphore_gate STATIC
  semaphore_gate.cpp
  variants/acquire_first.cpp)
target_link_libraries(semaphore_gate PUBLIC backpressure_common)
