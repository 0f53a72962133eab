#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "common/world/clock.hpp"

namespace backpressure {

/// The quantities at one moment.
struct Frame {
  Duration time{};
  std::int64_t running = 0;
  std::int64_t live = 0;
  std::int64_t waiting = 0;
  std::int64_t held = 0;
  std::int64_t upstream = 0;   ///< Items that have arrived and have not been taken.
  std::int64_t in_memory = 0;  ///< Items that were taken and are neither finished nor refused.
  std::int64_t finished = 0;   ///< So far, like the next two. The late ones are among them.
  std::int64_t refused = 0;
  std::int64_t late = 0;
  Duration response{};  ///< From arrival to end, for the slowest of the downloads that ended last.
};

/// The first frame that shows an item in each of its places.
struct ItemHistory {
  static constexpr std::uint32_t never = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t taken = never;
  std::uint32_t has_thread = never;  ///< The thread that will run this item, and no other, exists.
  std::uint32_t started = never;
  std::uint32_t finished = never;
  std::uint32_t delivered = never;
  std::uint32_t refused = never;
  bool failed = false;
  bool late = false;
};

/// A run as the timeline and the report draw it.
struct Recording {
  std::vector<Frame> frames;
  std::vector<ItemHistory> items;
};

}  // namespace backpressure
