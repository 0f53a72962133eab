add_library(token_pool STATIC
  token_pool.cpp
  variants/rendezvous.cpp
  variants/ticker.cpp
  variants/token_bucket.cpp)
target_link_libraries(token_pool PUBLIC backpressure_common)
