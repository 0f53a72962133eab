# All of common/ is one library, backpressure::checks. It depends on no other.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(backpressure_checks STATIC ${sources})
add_library(backpressure::checks ALIAS backpressure_checks)
set_target_properties(backpressure_checks PROPERTIES EXPORT_NAME checks POSITION_INDEPENDENT_CODE ON)
target_include_directories(backpressure_checks
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_features(backpressure_checks PUBLIC cxx_std_23)
target_link_libraries(backpressure_checks PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
# Each run is a second start of the program, which must not reach main: see checker/linux/.
# The library comes first too, or the linker would see no use for one that holds main (gtest_main).
target_link_options(backpressure_checks INTERFACE
  "LINKER:--wrap=main,--undefined=__wrap_main" "$<TARGET_FILE:backpressure::checks>")

# Parsing these is most of the time that a small file takes to compile.
set(standard_headers <algorithm> <chrono> <condition_variable> <deque> <expected> <functional>
    <memory> <mutex> <optional> <ranges> <string> <thread> <variant> <vector>)
if(PROJECT_IS_TOP_LEVEL)
  target_precompile_headers(backpressure_checks PRIVATE ${standard_headers})
  set(standard_headers ${standard_headers} PARENT_SCOPE)
endif()
