# The list of strategies, for the program, the tests and the benchmarks.
add_library(backpressure_catalog STATIC catalog.cpp)
target_link_libraries(backpressure_catalog PUBLIC ${strategy_folders} backpressure_checker)
target_precompile_headers(backpressure_catalog REUSE_FROM backpressure_common)

# The report shows each strategy's source, so the program carries those files and the page's own.
set(embedded card.js controls.js elements.js page.css page.html page.js)
list(TRANSFORM embedded PREPEND compare/page/)
foreach(folder IN LISTS strategy_folders)
  get_target_property(sources ${folder} SOURCES)
  list(TRANSFORM sources PREPEND ${folder}/)
  list(APPEND embedded ${sources})
endforeach()
list(TRANSFORM embedded PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE embedded_paths)
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
add_custom_command(
  OUTPUT "${generated}/embedded_files.cpp"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUT=${generated}/embedded_files.cpp"
          "-DFILES=${embedded}" -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS ${embedded_paths} "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  VERBATIM)

# The program but for its main, which the tests and the benchmarks link too.
add_library(backpressure_compare STATIC
  cli/command_line.cpp
  cli/parse.cpp
  cli/workload_flags.cpp
  commands.cpp
  compile.cpp
  measure.cpp
  output_file.cpp
  page/deciding_line.cpp
  page/page.cpp
  page/replay.cpp
  report.cpp
  views/overload_table.cpp
  views/records.cpp
  views/remarks.cpp
  views/sweep_table.cpp
  views/text.cpp
  views/timeline.cpp
  views/verdict_table.cpp
  "${generated}/embedded_files.cpp")
target_include_directories(backpressure_compare PRIVATE "${generated}")
target_link_libraries(backpressure_compare
  PUBLIC backpressure_catalog ${BACKPRESSURE_FMT} nlohmann_json::nlohmann_json
  PRIVATE backpressure::bounded_map CLI11::CLI11)
# Optimising text handling would double the first build and gain nothing that a user could notice.
target_compile_options(backpressure_compare PRIVATE -O0)

# `check` finds the headers and the libraries beside the program, as it does once installed.
foreach(header IN ITEMS common/include/backpressure/batch.hpp common/include/backpressure/move_only_function.hpp
    checker/include/backpressure/check.hpp checker/include/backpressure/check_main.hpp
    fixed_workers/include/backpressure/bounded_map.hpp)
  cmake_path(GET header FILENAME name)
  configure_file("${PROJECT_SOURCE_DIR}/${header}"
    "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_INCLUDEDIR}/backpressure/${name}" COPYONLY)
endforeach()
set_target_properties(backpressure_checker backpressure_common PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}")
string(REGEX MATCHALL "-f(no-)?sanitize[^ ]*|-stdlib=[^ ]*" inherited_flags "${CMAKE_CXX_FLAGS}")
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  list(APPEND inherited_flags -fexperimental-library)
endif()
# The examples need Asio. It is searched last, so that a user's own copy comes first.
set(compile_command "${CMAKE_CXX_COMPILER}" -std=c++23 -pthread ${inherited_flags} -idirafter "${Asio_INCLUDE_DIR}")
list(TRANSFORM compile_command REPLACE ".+" "\"\\0\"")
list(JOIN compile_command ", " compile_command)
configure_file(build_info.hpp.in "${generated}/build_info.hpp" @ONLY)

add_executable(backpressure main.cpp)
target_link_libraries(backpressure PRIVATE backpressure_compare)
set_target_properties(backpressure PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" INSTALL_RPATH_USE_LINK_PATH ON)
