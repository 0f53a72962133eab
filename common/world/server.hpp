#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <queue>
#include <vector>

#include "common/world/clock.hpp"
#include "common/world/workload.hpp"

namespace backpressure {

/// The far side of a download: a pool of connections, and behind it a remote with a quota. It
/// works out when a call will end, so the caller needs one timer and no further waiting.
/// Thread-safe.
class Server {
 public:
  struct Answer {
    Duration at;
    bool refused;  ///< Over the quota. The refusal takes as long to arrive as a body would.
  };

  explicit Server(const Workload& workload) : workload_(workload) {}

  Answer call(Duration now, Duration latency);

  /// The most calls that have had a connection at once. Counted only if there is a pool or a body.
  [[nodiscard]] std::size_t peak_transfers() const;

 private:
  Duration connect(Duration now, Duration latency);  // Needs mutex_.
  bool admit(Duration now);                          // Needs mutex_.

  const Workload& workload_;
  mutable std::mutex mutex_;
  // All guarded by mutex_.
  std::priority_queue<Duration, std::vector<Duration>, std::greater<>> busy_until_;
  Duration last_start_{};
  std::deque<Duration> admitted_;  // Within the last second.
  std::size_t peak_transfers_ = 0;
};

}  // namespace backpressure
