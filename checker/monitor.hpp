#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "checker/patience.hpp"
#include "checker/peaks.hpp"
#include "checker/rest.hpp"
#include "checker/stage.hpp"

namespace backpressure {

/// Watches a run from a thread of its own, until it has an ending. This class looks and keeps the
/// figures. When to look, and when the run is over, is up to the driver for the run's clock.
class Monitor {
 public:
  /// Make it on the thread that will watch, before the subject starts.
  Monitor(Stage& the_stage, OnProgress on_progress);

  Run watch();

  // ---- For the drivers ----

  /// Sleeps for `pause`, and looks at the threads. `jumps` counts the moves of the simulated clock.
  Activity look(Duration pause, std::int64_t jumps = 0);

  /// An ending that needs no rest to be seen. `leaving` threads may be on their way out.
  [[nodiscard]] std::optional<Ending> cut_off(std::int64_t leaving = 0) const;

  /// Reads the quantities. Returns whether `peaks` has a new pair of readings.
  bool sample();

  /// The ending once the subject has returned, or nothing if it is too early to say.
  [[nodiscard]] std::optional<Ending> after_return(bool at_rest) const;

  Stage& stage;
  SimulatedClock* const timeouts = take_over_timeouts();
  Patience patience;
  Peaks peaks;
  Figures figures;

 private:
  [[nodiscard]] std::int64_t live() const;
  void send_progress();
  Ending confirmed(Ending ending);
  Run conclude(Ending ending);

  const OnProgress on_progress_;
  RestProbe probe_;
  std::chrono::steady_clock::time_point last_look_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point last_progress_;
  Duration cpu_time_;
};

/// The two drivers. Each sets `figures.elapsed` if it can be trusted.
Ending drive_simulated_clock(Monitor& monitor);
Ending drive_real_clock(Monitor& monitor);

}  // namespace backpressure
