#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "common/world/clock.hpp"

// bounded_map and its peers, each doing the same job: read items one at a time, work on at most
// `limit` at once, and deliver the results one at a time, with at most `window` in between.
namespace backpressure::bench {

struct Race {
  int limit = 4;
  int window = 4 * limit;
  std::uint64_t cpu_rounds = 0;
  Duration wait{};
  Duration rare_wait{};  ///< One item in 32 waits this long instead.
  Duration source_wait{};
  Duration sink_wait{};
  std::size_t result_bytes = 0;
  std::int64_t items_per_call = 0;  ///< 0 means all in one call.
  bool any_order = false;
  bool collect = false;
  bool one_core = false;
  Duration length = std::chrono::milliseconds(40);  ///< Of the timed run, roughly.
};

enum class Contender : std::uint8_t { bounded_map, tbb, asio };

/// Those in this build, bounded_map first.
std::vector<Contender> contenders();
std::string_view to_string(Contender contender);

/// Seconds an item, in a new process. A peer's pool of `threads` is made and warmed up before the
/// timing starts. Throws if a result is lost, wrong or out of order.
double time_per_item(const Race& race, Contender contender, int threads);

}  // namespace backpressure::bench
