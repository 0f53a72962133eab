#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>

#include "checker/system.hpp"

namespace backpressure {

/// How long to wait for a subject that is neither at rest nor getting anywhere: it spins, or it
/// waits for real input or output. Only time that the subject itself loses is counted, and not
/// time that a busy machine keeps from it, so load cannot change a verdict.
class Patience {
 public:
  struct Look {
    Activity activity;
    std::int64_t progress;  ///< Any number that changes when an item or the clock moves.
    std::int64_t threads;
    Duration wall_time;  ///< Both since the last look.
    Duration cpu_time;
  };

  explicit Patience(Duration limit) : limit_(limit) {}

  void observe(const Look& look) {
    const Duration gap = std::min(look.wall_time, longest_gap);  // Any more was our own delay.
    const bool was_outside = std::exchange(outside_, look.activity == Activity::outside);
    lost_.wall += gap;
    lost_.cpu += look.cpu_time;
    if (was_outside && outside_) lost_.outside += gap;
    total_ += gap;

    // Starting or ending many threads is progress too. Doing both for ever is not.
    if (std::exchange(progress_, look.progress) != look.progress) {
      fewest_threads_ = most_threads_ = look.threads;
      lost_ = {};
    } else if (look.threads < fewest_threads_ || look.threads > most_threads_) {
      fewest_threads_ = std::min(fewest_threads_, look.threads);
      most_threads_ = std::max(most_threads_, look.threads);
      lost_ = {};
    }
    spins_ = spins_ || lost_.cpu > limit_ / 2;
  }

  /// Whether to go on as if it were at rest. Doing so too early blurs the figures, which are then
  /// withheld, but a bound or a deadlock is never reported on this ground.
  [[nodiscard]] bool may_assume_rest() const {
    return lost_.outside > moment || (spins_ && lost_.cpu > moment) || ran_out();
  }

  /// Whether to stop waiting for it to move.
  [[nodiscard]] bool ran_out() const {
    return lost_.outside > limit_ || lost_.cpu > limit_ || lost_.wall > last_resort;
  }

  /// The same where the kernel cannot be asked, so that only the wall clock can tell.
  [[nodiscard]] bool ran_out_unseen() const { return lost_.wall > limit_; }

  /// Whether the whole run has lasted so long that it should be offered no more input.
  [[nodiscard]] bool run_is_long() const { return total_ > last_resort; }

 private:
  static constexpr Duration moment = std::chrono::milliseconds(5);
  static constexpr Duration longest_gap = std::chrono::milliseconds(50);
  // For a thread that neither sleeps nor computes, such as one stuck on a dead disk.
  static constexpr Duration last_resort = std::chrono::seconds(20);

  Duration limit_;
  struct {
    Duration wall{}, outside{}, cpu{};
  } lost_;  // Since the last progress.
  Duration total_{};
  bool outside_ = false;
  bool spins_ = false;
  std::int64_t progress_ = -1;
  std::int64_t fewest_threads_ = 0;
  std::int64_t most_threads_ = 0;
};

}  // namespace backpressure
