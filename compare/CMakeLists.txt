# Every .cpp file in a strategy folder is built, so a new strategy needs no change here.
set(patterns)
foreach(folder IN ITEMS "*" "*/variants" "*/pitfalls")
  list(APPEND patterns "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
endforeach()
file(GLOB strategies CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${patterns})
list(FILTER strategies EXCLUDE REGEX "^(common|compare|examples|tests|docs|build[^/]*)/")
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" page/page.*)

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
list(TRANSFORM strategies PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE strategy_sources)
list(TRANSFORM embedded PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE embedded_sources)
add_custom_command(
  OUTPUT "${generated}/stamp"
  BYPRODUCTS "${generated}/strategies.hpp" "${generated}/embedded_files.cpp"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUT=${generated}"
          "-DSTRATEGIES=${strategies}" "-DEMBEDDED=${embedded}"
          -P "${PROJECT_SOURCE_DIR}/cmake/Generate.cmake"
  DEPENDS ${strategy_sources} ${embedded_sources} "${PROJECT_SOURCE_DIR}/cmake/Generate.cmake"
  VERBATIM)
add_custom_target(backpressure_generated DEPENDS "${generated}/stamp")

add_library(backpressure_strategies OBJECT ${strategy_sources})
target_include_directories(backpressure_strategies PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(backpressure_strategies PUBLIC
  backpressure::checks backpressure::bounded_map Asio::Asio)
target_precompile_headers(backpressure_strategies REUSE_FROM backpressure_checks)
set_target_properties(backpressure_strategies PROPERTIES POSITION_INDEPENDENT_CODE ON)

# The program but for its main, which the tests and the benchmarks link too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(backpressure_compare STATIC ${sources} "${generated}/embedded_files.cpp")
add_dependencies(backpressure_compare backpressure_generated)
target_include_directories(backpressure_compare PUBLIC "${PROJECT_SOURCE_DIR}" "${generated}")
target_link_libraries(backpressure_compare
  PUBLIC backpressure_strategies fmt::fmt nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
# Optimising text handling would double the first build and gain nothing that a user could notice.
target_compile_options(backpressure_compare PRIVATE -O0)
target_precompile_headers(backpressure_compare PRIVATE ${standard_headers} <filesystem> <fmt/format.h>)

# `check` finds the headers and the library beside the program, as it does once installed.
file(GLOB public_headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/common/include/backpressure/*"
     "${PROJECT_SOURCE_DIR}/fixed_workers/include/backpressure/*")
foreach(header IN LISTS public_headers)
  cmake_path(GET header FILENAME name)
  configure_file("${header}"
    "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_INCLUDEDIR}/backpressure/${name}" COPYONLY)
endforeach()
set_target_properties(backpressure_checks PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}")
string(REGEX MATCHALL "-f(no-)?sanitize[^ ]*" sanitizers "${CMAKE_CXX_FLAGS}")
list(TRANSFORM sanitizers REPLACE ".+" "\"\\0\"")
list(JOIN sanitizers ", " sanitizers)
configure_file(build_info.hpp.in "${generated}/build_info.hpp" @ONLY)

add_executable(backpressure main.cpp)
target_link_libraries(backpressure PRIVATE backpressure_compare)
set_target_properties(backpressure PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" INSTALL_RPATH_USE_LINK_PATH ON)
