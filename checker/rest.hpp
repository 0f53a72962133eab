#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "checker/system.hpp"

namespace backpressure {

/// Tells whether every thread but the one that made it is at rest. The blocks' census answers if it
/// can, and the kernel is asked only about the threads that the census cannot vouch for. Without
/// the kernel's view, the thread that makes it must have a census::Ticket.
class RestProbe {
 public:
  Activity look();

  /// How many other threads there were at the last look.
  [[nodiscard]] std::int64_t threads() const { return threads_; }

  [[nodiscard]] bool has_kernel() const { return kernel_ != nullptr; }

  /// Whether a thread has shown itself that neither the census nor the kernel can follow.
  [[nodiscard]] bool is_blind() const;

  [[nodiscard]] std::string restless_thread() const;

 private:
  const std::unique_ptr<KernelView> kernel_ = KernelView::open();
  std::int64_t threads_ = 0;
  std::uint64_t changes_ = 0;       // The census's, at the last look.
  std::uint64_t last_scanned_ = 0;  // The same, at the last scan that found rest.
  int quiet_looks_ = 0;             // Looks since the census last changed.
  bool needs_scans_ = false;        // A scan has found threads asleep outside the blocks.
};

}  // namespace backpressure
