# Our own programs link this target, and enter a run's process by a call in their `main`.
add_library(backpressure_checker STATIC
  check.cpp
  child.cpp
  examine.cpp
  judge.cpp
  messages.cpp
  monitor.cpp
  process.cpp
  real_driver.cpp
  rest.cpp
  run.cpp
  scenarios.cpp
  simulated_driver.cpp
  stage.cpp
  timekeeper.cpp
  words.cpp)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(backpressure_checker PRIVATE
    linux/intercepted_polls.cpp
    linux/intercepted_threads.cpp
    linux/intercepted_time.cpp
    linux/intercepted_waits.cpp
    linux/kernel_view.cpp
    linux/this_process.cpp
    linux/wrapped_main.cpp)
  # It needs an object file of its own, which only programs that use --wrap=main link.
  set_source_files_properties(linux/wrapped_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  target_sources(backpressure_checker PRIVATE portable.cpp)
endif()
target_include_directories(backpressure_checker PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(backpressure_checker PUBLIC backpressure_common ${CMAKE_DL_LIBS})

# Users link this one. Their `main` stays as it is, because the linker puts that call before it.
add_library(backpressure_checks INTERFACE)
add_library(backpressure::checks ALIAS backpressure_checks)
set_target_properties(backpressure_checks PROPERTIES EXPORT_NAME checks)
target_link_libraries(backpressure_checks INTERFACE backpressure_checker)
# The archive is also named first, or the linker would skip a library that holds main (gtest_main).
add_library(backpressure::backpressure_checker ALIAS backpressure_checker)
target_link_options(backpressure_checks INTERFACE "$<$<PLATFORM_ID:Linux>:LINKER:--wrap=main,--undefined=__wrap_main>"
  "$<TARGET_FILE:backpressure::backpressure_checker>")
