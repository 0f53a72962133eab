#include "common/world/server.hpp"

#include <algorithm>

namespace backpressure {

Server::Answer Server::call(Duration now, Duration latency) {
  if (workload_.connections == 0 && workload_.remote_rate == 0 && workload_.body_size == 0) {
    return {.at = now + latency, .refused = false};
  }
  const std::lock_guard lock(mutex_);
  const Duration start = connect(now, latency);
  return {.at = start + latency, .refused = !admit(start)};
}

std::size_t Server::peak_transfers() const {
  const std::lock_guard lock(mutex_);
  return peak_transfers_;
}

// Books a connection, first come, first served, and returns when the call gets it.
Duration Server::connect(Duration now, Duration latency) {
  Duration start = std::max(now, last_start_);
  if (workload_.connections != 0 && busy_until_.size() == workload_.connections) {
    start = std::max(start, busy_until_.top());
  }
  while (!busy_until_.empty() && busy_until_.top() <= start) busy_until_.pop();
  busy_until_.push(start + latency);
  peak_transfers_ = std::max(peak_transfers_, busy_until_.size());
  last_start_ = start;
  return start;
}

bool Server::admit(Duration now) {
  if (workload_.remote_rate == 0) return true;
  while (!admitted_.empty() && admitted_.front() + std::chrono::seconds(1) <= now) {
    admitted_.pop_front();
  }
  if (admitted_.size() == workload_.remote_rate) return false;
  admitted_.push_back(now);
  return true;
}

}  // namespace backpressure
