# libc++ 19 keeps std::stop_token behind this flag. With libstdc++ the flag changes nothing.
set(enable_stop_token
  "$<$<AND:$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,15>>:-fexperimental-library>")

# Sets BACKPRESSURE_HAS_CXX23 if this system can build more than bounded_map.hpp.
function(backpressure_check_compiler)
  include(CheckCXXSourceCompiles)
  if(UNIX AND "cxx_std_23" IN_LIST CMAKE_CXX_COMPILE_FEATURES)
    set(CMAKE_CXX_STANDARD 23)
    set(CMAKE_REQUIRED_QUIET ON)
    if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
      set(CMAKE_REQUIRED_FLAGS -fexperimental-library)
    endif()
    check_cxx_source_compiles([[
      #include <expected>
      #include <stop_token>
      int main() { return *std::expected<int, std::stop_token>(); }
    ]] BACKPRESSURE_HAS_CXX23)
  endif()
  if(NOT BACKPRESSURE_HAS_CXX23)
    unset(BACKPRESSURE_HAS_CXX23 CACHE) # So that it is asked again once the user has mended it.
  endif()
endfunction()
backpressure_check_compiler()
