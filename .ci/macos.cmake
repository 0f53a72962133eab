# A toolchain file that builds for arm64 macOS with zig, on Debian. MACOS_INCLUDE is a folder that
# holds Debian's header-only libraries and none of its C library's headers.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_CXX_COMPILER zig c++ -target aarch64-macos)
set(CMAKE_CXX_FLAGS_INIT
  "-g0 -fno-sanitize=undefined -U_LIBCPP_ENABLE_CXX17_REMOVED_UNEXPECTED_FUNCTIONS -idirafter $ENV{MACOS_INCLUDE}")
find_program(CMAKE_AR llvm-ar-19)
find_program(CMAKE_RANLIB llvm-ranlib-19)
find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool-19)
