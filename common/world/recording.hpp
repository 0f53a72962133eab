#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "common/world/clock.hpp"

namespace backpressure {

/// The four quantities at one moment.
struct Frame {
  Duration time{};
  std::int64_t running = 0;
  std::int64_t live = 0;
  std::int64_t waiting = 0;
  std::int64_t held = 0;
};

/// The first frame that shows an item in each of its places.
struct ItemHistory {
  static constexpr std::uint32_t never = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t taken = never;
  std::uint32_t has_thread = never;  ///< The thread that will run this item, and no other, exists.
  std::uint32_t started = never;
  std::uint32_t finished = never;
  std::uint32_t delivered = never;
  bool failed = false;
};

/// A run as the timeline and the report draw it.
struct Recording {
  std::vector<Frame> frames;
  std::vector<ItemHistory> items;
};

}  // namespace backpressure
