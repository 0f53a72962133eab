#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "checker/run.hpp"
#include "checker/system.hpp"

namespace backpressure {

/// The peaks of a run so far, and what they were when it had got half as far.
class Peaks {
 public:
  struct Reading {
    std::int64_t items = 0;  ///< How far the run had got.
    Peak peak{.measured = true};
    std::int64_t unjoined = 0;  ///< The peak of `unjoined_threads()`.
    std::optional<std::int64_t> bytes{};
  };

  /// The first reading is kept at `first` items, and each next one at twice the last.
  explicit Peaks(std::int64_t first) : next_(first) {}

  /// Returns whether `items` has doubled, so that `half` and `full` are new.
  bool add(const Frame& frame, std::int64_t items) {
    const std::int64_t idle = std::max<std::int64_t>(last.live - last.running, 0);
    idle_thread_seconds += static_cast<double>(idle) * to_seconds(frame.time - last.time);
    last = frame;
    now.items = items;
    raise(now.peak.running, frame.running);
    raise(now.peak.live, frame.live);
    raise(now.peak.waiting, frame.waiting);
    raise(now.peak.held, frame.held);
    raise(now.unjoined, unjoined_threads());
    raise(upstream, frame.upstream);
    if (frame.in_memory > in_memory)
      taken_at_peak_memory = frame.in_memory + frame.finished + frame.refused;
    raise(in_memory, frame.in_memory);
    if (items < next_) return false;
    next_ = 2 * items;
    half = full;
    full = now;
    full.bytes = allocated_bytes();
    return true;
  }

  Frame last;
  Reading now, half, full;
  std::int64_t upstream = 0;
  std::int64_t in_memory = 0;
  std::int64_t taken_at_peak_memory = 0;
  double idle_thread_seconds = 0;

 private:
  static void raise(std::int64_t& peak, std::int64_t value) { peak = std::max(peak, value); }

  std::int64_t next_;
};

}  // namespace backpressure
