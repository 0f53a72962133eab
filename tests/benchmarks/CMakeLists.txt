set(untimed_sources batch.cpp machine.cpp main.cpp strategy_benchmarks.cpp suite.cpp)
add_executable(backpressure_bench ${untimed_sources} peer_benchmarks.cpp)
target_link_libraries(backpressure_bench PRIVATE
  backpressure_compare backpressure::bounded_map benchmark::benchmark CLI11::CLI11)
set_target_properties(backpressure_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# These files hold no code that is timed, and they build sooner unoptimised.
set_source_files_properties(${untimed_sources} PROPERTIES COMPILE_OPTIONS -O0)
if(TBB_FOUND)
  target_link_libraries(backpressure_bench PRIVATE TBB::tbb)
  target_compile_definitions(backpressure_bench PRIVATE BACKPRESSURE_HAS_TBB)
endif()
