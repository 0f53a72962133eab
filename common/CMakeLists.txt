add_library(backpressure_common STATIC
  batch.cpp
  blocks/census.cpp
  blocks/thread_group.cpp
  world/ledger.cpp
  world/real_clock.cpp
  world/server.cpp
  world/simulated_clock.cpp
  world/simulated_downloader.cpp
  world/simulated_source.cpp
  world/workload.cpp)
target_include_directories(backpressure_common PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_compile_features(backpressure_common PUBLIC cxx_std_23)
target_compile_options(backpressure_common PUBLIC ${enable_stop_token})
target_link_libraries(backpressure_common PUBLIC Threads::Threads)
