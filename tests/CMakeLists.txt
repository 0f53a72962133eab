include(GoogleTest)

add_executable(count_lines ../examples/count_lines.cpp)
target_link_libraries(count_lines PRIVATE backpressure::bounded_map)
set_target_properties(count_lines PROPERTIES CXX_STANDARD 20 RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# The tests build these through `check`. This target is for editors and clang-tidy.
add_library(backpressure_examples OBJECT EXCLUDE_FROM_ALL
  ../examples/async_per_item.cpp ../examples/asio_post.cpp ../examples/asio_permits.cpp
  bounded_map_misuse.cpp)
target_link_libraries(backpressure_examples PRIVATE backpressure::checks backpressure::bounded_map Asio::Asio)

set(tbb_flags "")
if(TBB_FOUND)
  target_sources(backpressure_examples PRIVATE ../examples/tbb_pipeline.cpp)
  target_link_libraries(backpressure_examples PRIVATE TBB::tbb)
  # ThreadSanitizer cannot see the synchronisation inside an uninstrumented oneTBB.
  if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
    set(tbb_flags "'-I$<TARGET_PROPERTY:TBB::tbb,INTERFACE_INCLUDE_DIRECTORIES>' '$<TARGET_FILE:TBB::tbb>' '-Wl,-rpath,$<TARGET_FILE_DIR:TBB::tbb>'")
  endif()
endif()

# No test should come near the timeout. It is there so that a broken one fails and does not hang.
function(add_tests target library)
  add_executable(${target} main.cpp ${ARGN})
  target_link_libraries(${target} PRIVATE ${library} backpressure::bounded_map GTest::gtest)
  target_precompile_headers(${target} PRIVATE ${standard_headers} <future> <random> <gtest/gtest.h>)
  target_compile_options(${target} PRIVATE -O0)
  gtest_discover_tests(${target} NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

# The strategies, their blocks, the checker and bounded_map.
add_tests(backpressure_tests backpressure_catalog
  backpressure_test.cpp
  blocks_test.cpp
  bounded_map_recipes_test.cpp
  bounded_map_test.cpp
  bounded_map_types_test.cpp
  census_test.cpp
  checker_test.cpp
  clock_test.cpp
  contract_test.cpp
  elastic_pool_test.cpp
  fixed_workers_test.cpp
  foreign_code_test.cpp
  overload_test.cpp
  patience_test.cpp
  scenarios_test.cpp
  timing_test.cpp)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(backpressure_tests PRIVATE timeouts_test.cpp)
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize=thread") # It cannot see into them.
    pkg_check_modules(libraries QUIET IMPORTED_TARGET glib-2.0 libuv)
  endif()
  if(libraries_FOUND)
    target_sources(backpressure_tests PRIVATE libraries_test.cpp)
    target_link_libraries(backpressure_tests PRIVATE PkgConfig::libraries)
  endif()
endif()

# The program.
add_tests(backpressure_program_tests backpressure_compare
  examples_test.cpp
  overload_command_test.cpp
  program_test.cpp
  sweep_test.cpp)
add_dependencies(backpressure_program_tests backpressure count_lines)
target_compile_definitions(backpressure_program_tests PRIVATE
  PROGRAM_PATH="$<TARGET_FILE:backpressure>" COUNT_LINES_PATH="$<TARGET_FILE:count_lines>"
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" COMPILER="${CMAKE_CXX_COMPILER}" TBB_FLAGS="${tbb_flags}")

function(add_misuse_test name case sentence)
  add_test(NAME BoundedMapMisuse.${name} COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only -D${case}
    "-I${PROJECT_SOURCE_DIR}/fixed_workers/include" "${CMAKE_CURRENT_SOURCE_DIR}/bounded_map_misuse.cpp")
  set_tests_properties(BoundedMapMisuse.${name} PROPERTIES PASS_REGULAR_EXPRESSION "bounded_map: ${sentence}")
endfunction()
add_misuse_test(NotARange NOT_A_RANGE "the first argument must be a range")
add_misuse_test(WorkThatCannotTakeTheItem WRONG_WORK "work must take one item")
add_misuse_test(ASinkThatCannotTakeTheResult WRONG_SINK "the sink must take the result")
add_misuse_test(ASinkThatReturnsANumber WRONG_ANSWER "the sink must return void, or bool")
add_misuse_test(AStreamOfStringViews STRING_VIEWS "a single-pass range may overwrite")
add_misuse_test(AStreamOfItemsThatHoldSpans NESTED_SPANS "a single-pass range may overwrite")

add_executable(backpressure_matrix matrix.cpp)
target_link_libraries(backpressure_matrix PRIVATE backpressure_compare)
target_compile_options(backpressure_matrix PRIVATE -O0)
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/CTestCustom.cmake"
  CONTENT "set(CTEST_CUSTOM_POST_TEST [[\"$<TARGET_FILE:backpressure_matrix>\"]])\n")

add_subdirectory(benchmarks)
