#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "checker/linux/threads.hpp"
#include "common/world/clock.hpp"

namespace backpressure {

/// How long to wait for a subject that is neither at rest nor getting anywhere.
///
/// It counts only time that the subject chose to lose: time asleep on the real clock, and CPU time.
/// Time that a busy machine keeps from it does not count, so load cannot change a verdict.
class Patience {
 public:
  /// Call after each scan. `events` counts what the subject has done, `threads` is how many it has.
  void observe(Activity activity, std::int64_t events, std::size_t threads) {
    const auto now = std::chrono::steady_clock::now();
    // A long gap means that we were kept waiting ourselves.
    const Duration gap = std::min<Duration>(now - last_look_, longest_gap);
    if (activity == Activity::dozing) dozed_ += gap;
    since_progress_ += gap;
    last_look_ = now;
    cpu_ = cpu_time_of_other_threads();

    if (events != events_) fewest_threads_ = most_threads_ = threads;
    // Starting or ending many threads is progress. Doing both for ever is not.
    if (events != events_ || threads < fewest_threads_ || threads > most_threads_) renew();
    events_ = events;
    fewest_threads_ = std::min(fewest_threads_, threads);
    most_threads_ = std::max(most_threads_, threads);
  }

  /// Call when the checker has made something happen, such as a jump of the clock.
  void expect_progress() { events_ = -1; }

  /// Whether it has been still for long enough to go on as if it were at rest. Doing that too
  /// early blurs the figures, which are then withheld, but no verdict rests on it.
  bool grace_is_over() {
    if (cpu_ - cpu_at_progress_ > cpu_grace_) cpu_grace_ = short_grace;  // It is known to spin.
    return still_for(short_grace, cpu_grace_);
  }

  /// Whether to stop waiting for it to move.
  [[nodiscard]] bool ran_out() const { return still_for(doze_limit, cpu_limit); }

  /// Whether a stalled run has lasted too long, even though the subject still moves.
  [[nodiscard]] bool stall_ran_out() const {
    return ran_out() || dozed_ > doze_limit || cpu_ > 3 * cpu_limit;
  }

  /// What it was mostly doing while it got nowhere.
  [[nodiscard]] const char* habit() const {
    return dozed_ > cpu_ ? "sleeps, polls or waits with a timeout" : "spins or computes";
  }

 private:
  static constexpr Duration short_grace = std::chrono::milliseconds(5);
  static constexpr Duration longest_gap = std::chrono::milliseconds(50);
  static constexpr Duration doze_limit = std::chrono::seconds(2);
  static constexpr Duration cpu_limit = std::chrono::seconds(3);
  // For a thread that neither sleeps nor computes, such as one stuck on a dead disk.
  static constexpr Duration last_resort = std::chrono::seconds(30);

  void renew() {
    since_progress_ = Duration::zero();
    dozed_at_progress_ = dozed_;
    cpu_at_progress_ = cpu_;
  }

  [[nodiscard]] bool still_for(Duration doze, Duration cpu) const {
    return dozed_ - dozed_at_progress_ > doze || cpu_ - cpu_at_progress_ > cpu ||
           since_progress_ > last_resort;
  }

  std::chrono::steady_clock::time_point last_look_ = std::chrono::steady_clock::now();
  Duration since_progress_{};
  Duration dozed_{};
  Duration cpu_{};
  Duration dozed_at_progress_{};
  Duration cpu_at_progress_{};
  Duration cpu_grace_ = std::chrono::seconds(1);
  std::int64_t events_ = -1;
  std::size_t fewest_threads_ = 0;
  std::size_t most_threads_ = 0;
};

}  // namespace backpressure
