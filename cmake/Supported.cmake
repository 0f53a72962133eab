# Sets BACKPRESSURE_SUPPORTED if this system can build more than bounded_map.hpp.
include(CheckCXXSourceCompiles)

function(backpressure_check_support)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND "cxx_std_23" IN_LIST CMAKE_CXX_COMPILE_FEATURES)
    set(CMAKE_CXX_STANDARD 23)
    set(CMAKE_REQUIRED_QUIET ON)
    check_cxx_source_compiles([[
      #include <version>
      #if !__cpp_lib_expected || !__cpp_lib_move_only_function || !__cpp_lib_jthread
      #error
      #endif
      int main() {}
    ]] BACKPRESSURE_SUPPORTED)
  endif()
endfunction()

backpressure_check_support()
