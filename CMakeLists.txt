cmake_minimum_required(VERSION 3.24...4.0)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  # -O3 makes the first build a third longer, and nothing here faster.
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags for release builds")
endif()
project(backpressure VERSION 1.1.0 LANGUAGES CXX
        DESCRIPTION "Ways to limit concurrency, run side by side and measured")

set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # We have none, and scanning needs a tool that may be missing.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include(GNUInstallDirs)
include(cmake/Compiler.cmake)
find_package(Threads REQUIRED)

add_library(backpressure_bounded_map INTERFACE)
add_library(backpressure::bounded_map ALIAS backpressure_bounded_map)
set_target_properties(backpressure_bounded_map PROPERTIES EXPORT_NAME bounded_map)
target_include_directories(backpressure_bounded_map INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/fixed_workers/include>")
target_compile_features(backpressure_bounded_map INTERFACE cxx_std_20)
target_compile_options(backpressure_bounded_map INTERFACE ${enable_stop_token})
target_link_libraries(backpressure_bounded_map INTERFACE Threads::Threads)

include_directories("${PROJECT_SOURCE_DIR}") # Our files include each other by their full paths.

# Inside another project there are only the two public targets, and the checker is built on demand.
if(NOT PROJECT_IS_TOP_LEVEL)
  if(BACKPRESSURE_HAS_CXX23)
    add_subdirectory(common EXCLUDE_FROM_ALL)
    add_subdirectory(checker EXCLUDE_FROM_ALL)
  endif()
  return()
endif()

if(NOT BACKPRESSURE_HAS_CXX23)
  message(FATAL_ERROR "backpressure needs GCC 12 or Clang 19 (or later) on Linux, macOS or WSL, but "
    "${CMAKE_CXX_COMPILER} (${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}) did not compile a "
    "small C++23 program. Name another, as in `CXX=g++-12 ./run`, or use the Docker line in README.md.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(BUILD_TESTING "Build the tests, examples and benchmarks" ON)
include(cmake/Dependencies.cmake)

add_subdirectory(common)
add_subdirectory(naive_per_task)
add_subdirectory(semaphore_gate)
add_subdirectory(token_pool)
add_subdirectory(fixed_workers)
add_subdirectory(checker)

# Parsing these is most of the time that a small file takes to compile.
set(standard_headers <algorithm> <chrono> <condition_variable> <deque> <expected> <functional>
    <memory> <mutex> <optional> <ranges> <string> <thread> <variant> <vector>)
target_precompile_headers(backpressure_common PRIVATE ${standard_headers})
set(strategy_folders naive_per_task semaphore_gate token_pool fixed_workers)
foreach(target IN ITEMS ${strategy_folders} backpressure_checker)
  target_precompile_headers(${target} REUSE_FROM backpressure_common)
endforeach()

add_subdirectory(compare)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

# Compiling the machinery several files at a time nearly halves the first build. The lessons are
# left out, so that an edit to one rebuilds only that file.
option(BACKPRESSURE_UNITY_BUILD "Compile the machinery several files at a time" ON)
set_target_properties(backpressure_common backpressure_checker backpressure_compare PROPERTIES
  UNITY_BUILD ${BACKPRESSURE_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
# The program is built last, so it comes in parts that keep two cores busy.
set_target_properties(backpressure_compare PROPERTIES UNITY_BUILD_BATCH_SIZE 7)

include(cmake/Install.cmake)
