cmake_minimum_required(VERSION 3.24...4.0)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  # -O3 makes the first build a third longer, and nothing here faster.
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags for release builds")
endif()
project(backpressure VERSION 1.0.0 LANGUAGES CXX
        DESCRIPTION "Ways to limit concurrency, run side by side and measured")

include(GNUInstallDirs)
find_package(Threads REQUIRED)

add_library(backpressure_bounded_map INTERFACE)
add_library(backpressure::bounded_map ALIAS backpressure_bounded_map)
set_target_properties(backpressure_bounded_map PROPERTIES EXPORT_NAME bounded_map)
target_include_directories(backpressure_bounded_map INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/fixed_workers/include>")
target_compile_features(backpressure_bounded_map INTERFACE cxx_std_20)
target_link_libraries(backpressure_bounded_map INTERFACE Threads::Threads)

include(cmake/Supported.cmake)

# Inside another project there are only the two public targets, and the checker is built on demand.
if(NOT PROJECT_IS_TOP_LEVEL)
  if(BACKPRESSURE_SUPPORTED)
    add_subdirectory(common EXCLUDE_FROM_ALL)
  endif()
  return()
endif()

if(NOT BACKPRESSURE_SUPPORTED)
  message(FATAL_ERROR "backpressure needs Linux or WSL with GCC 12 or later, or Clang 19 or later "
    "on libstdc++; on this system use the one-line `docker run` command in README.md.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(BUILD_TESTING "Build the tests, examples and benchmarks" ON)

include(cmake/Dependencies.cmake)
add_subdirectory(common)
add_subdirectory(compare)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/Install.cmake)
