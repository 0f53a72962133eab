# Standalone Asio ships no CMake package. Cached as Asio_INCLUDE_DIR.
find_path(Asio_INCLUDE_DIR asio/experimental/channel.hpp)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Asio REQUIRED_VARS Asio_INCLUDE_DIR)
