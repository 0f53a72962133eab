# Each library comes from the system if it is there, and otherwise from a pinned archive.
include(FetchContent)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")

FetchContent_Declare(CLI11
  URL https://github.com/CLIUtils/CLI11/archive/v2.7.2.tar.gz
  URL_HASH SHA256=46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da
  FIND_PACKAGE_ARGS 2.1)
FetchContent_Declare(fmt
  URL https://github.com/fmtlib/fmt/archive/12.2.0.tar.gz
  URL_HASH SHA256=8b852bb5aa6e7d8564f9e81394055395dd1d1936d38dfd3a17792a02bebd7af0
  FIND_PACKAGE_ARGS 9)
FetchContent_Declare(nlohmann_json
  URL https://github.com/nlohmann/json/archive/v3.12.0.tar.gz
  URL_HASH SHA256=4b92eb0c06d10683f7447ce9406cb97cd4b453be18d7279320f7b2f025c10187
  FIND_PACKAGE_ARGS 3.10)
FetchContent_Declare(Asio
  URL https://github.com/chriskohlhoff/asio/archive/asio-1-36-0.tar.gz
  URL_HASH SHA256=0310a76b27e1854f09f696b30de57dc490b5e1b17faed1eb8c9a2891f956e52b
  FIND_PACKAGE_ARGS)
FetchContent_Declare(GTest
  URL https://github.com/google/googletest/archive/refs/tags/v1.18.0.tar.gz
  URL_HASH SHA256=6e3191c1455468b3fc35a417fb565c1c5071aee1b7e7f85e30cf48a98d37d8b5
  FIND_PACKAGE_ARGS 1.11)
FetchContent_Declare(benchmark
  URL https://github.com/google/benchmark/archive/v1.9.5.tar.gz
  URL_HASH SHA256=9631341c82bac4a288bef951f8b26b41f69021794184ece969f8473977eaa340
  FIND_PACKAGE_ARGS 1.7)

set(BACKPRESSURE_FMT fmt::fmt CACHE STRING
  "Use fmt::fmt-header-only if the system's fmt was built for another standard library")
set(FMT_INSTALL OFF)
set(FMT_MODULE OFF)
set(INSTALL_GTEST OFF)
set(BUILD_GMOCK OFF)
set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
set(BENCHMARK_ENABLE_WERROR OFF)

FetchContent_MakeAvailable(CLI11 fmt nlohmann_json Asio)
if(BUILD_TESTING)
  FetchContent_MakeAvailable(GTest benchmark)
  find_package(TBB CONFIG QUIET)
endif()

if(NOT Asio_INCLUDE_DIR)
  set(Asio_INCLUDE_DIR "${asio_SOURCE_DIR}/asio/include")
endif()
add_library(Asio::Asio INTERFACE IMPORTED)
target_include_directories(Asio::Asio INTERFACE "${Asio_INCLUDE_DIR}")
target_link_libraries(Asio::Asio INTERFACE Threads::Threads)
# Asio 1.22 does not recognise Clang 19's coroutines by itself.
target_compile_definitions(Asio::Asio INTERFACE ASIO_HAS_CO_AWAIT ASIO_HAS_STD_COROUTINE)
