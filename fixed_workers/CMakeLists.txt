add_library(fixed_workers STATIC
  fixed_workers.cpp
  variants/coroutines.cpp
  variants/elastic.cpp
  variants/shared_channel.cpp
  variants/shedding.cpp
  variants/streaming.cpp
  pitfalls/early_return.cpp
  pitfalls/join_without_done.cpp
  pitfalls/unbounded_queue.cpp
  pitfalls/worker_exits.cpp)
target_link_libraries(fixed_workers PUBLIC backpressure_common PRIVATE backpressure::bounded_map Asio::Asio)
