#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "checker/peaks.hpp"

// What counts as growth, and where the checker stops looking for a bound.
namespace backpressure {

inline constexpr std::int64_t thread_ceiling = 400;
inline constexpr std::size_t item_ceiling = 409'600;       ///< `first_offer`, doubled 14 times.
inline constexpr std::size_t stall_thread_budget = 1'000;  ///< For one that leaps past the ceiling.
inline constexpr std::int64_t slow_item_ceiling = 6'400;   ///< If each is taken after a timeout.
inline constexpr std::int64_t first_memory_reading = 1'000;  ///< In finished items.

/// The input has doubled, so a quantity that follows it has risen by more than half.
inline bool rose(std::int64_t half, std::int64_t full) { return full > half + (half / 2) + 2; }

/// Growth can be seen at any time, but a bound only at true rest.
inline Growth growth_of(bool has_risen, bool at_rest) {
  if (has_risen) return Growth::grows;
  return at_rest ? Growth::bounded : Growth::unknown;
}

inline bool threads_pile_up(std::int64_t half, std::int64_t full) {
  return full >= thread_ceiling && rose(half, full);
}

/// The allocator's growth between the last two readings, for each item. 0 if it is only noise.
inline std::optional<double> bytes_per_item(const Peaks& peaks) {
  constexpr std::int64_t noise = 4096;
  if (!peaks.half.bytes || !peaks.full.bytes) return std::nullopt;
  const std::int64_t bytes = *peaks.full.bytes - *peaks.half.bytes;
  if (bytes <= noise) return 0;
  return static_cast<double>(bytes) / static_cast<double>(peaks.full.items - peaks.half.items);
}

}  // namespace backpressure
