#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "checker/experiment.hpp"
#include "checker/linux/threads.hpp"
#include "checker/patience.hpp"

namespace backpressure {

/// Watches a run from a thread of its own. Each time the process comes to rest it reads the four
/// quantities and moves the simulated clock on, until there is an outcome.
class Monitor {
 public:
  /// Make it on the thread that will watch, before the subject starts.
  Monitor(Stage& stage, OnProgress on_progress);

  Run watch();

 private:
  // Each returns a Run if the run is over. `proved`: the process is truly at rest.
  std::optional<Run> look();
  std::optional<Run> after_return(bool proved);
  std::optional<Run> in_stall(bool proved);
  std::optional<Run> without_timers(bool proved);

  Run over_budget();
  Activity scan();
  void sample();
  bool advance_clock(bool proved);
  void send_progress();
  void pause(Duration look_took);

  [[nodiscard]] std::int64_t live(std::size_t threads) const;
  [[nodiscard]] bool timers_tick_for_ever() const;
  [[nodiscard]] Run conclude(Run observation) const;

  Stage& stage_;
  const OnProgress on_progress_;
  Threads threads_;
  std::size_t threads_at_start_ = 0;
  Patience patience_;

  Figures figures_;
  Frame last_frame_;
  std::optional<Figures> stall_;  // Set when a stall has been judged and lifted.

  std::uint64_t timers_at_rest_ = 0;  // Whoever sleeps on one of these has been seen asleep.
  std::size_t just_woken_ = 0;
  std::int64_t events_at_last_jump_ = -1;
  Duration time_of_last_event_{};
  int idle_jumps_ = 0;

  Duration pause_{};
  std::chrono::steady_clock::time_point last_sample_;
  std::chrono::steady_clock::time_point last_progress_;
};

}  // namespace backpressure
