#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "checker/run.hpp"
#include "common/world/real_clock.hpp"
#include "common/world/simulated_clock.hpp"
#include "common/world/simulated_downloader.hpp"
#include "common/world/simulated_source.hpp"

namespace backpressure {

/// How the call of the subject ended. The rest is written before `returned`, and read after.
struct Return {
  std::atomic<bool> returned = false;
  Returned reply;
  std::exception_ptr exception;
  Duration elapsed{};
  Counts counts;                     ///< At that moment.
  std::vector<std::int64_t> values;  ///< Those streamed, if they are to be kept.
  bool streamed_wrong_value = false;
};

/// The world of one run, shared by the subject's threads and the monitor's.
struct Stage {
  Stage(const Workload& the_workload, const RunOptions& the_options);

  const Workload& workload;
  const RunOptions& options;
  const ThreadId caller;
  const std::unique_ptr<SimulatedClock> simulated_clock;  ///< Exactly one of these two exists.
  const std::unique_ptr<RealClock> real_clock;
  Clock& clock;
  Ledger ledger;
  SimulatedSource source;
  SimulatedDownloader downloader;
  Return call;
};

/// Where the monitor's findings go. `end` must end the process: the subject may never return.
struct Reporter {
  OnProgress progress;
  void (*end)(const Run&);
};

/// Calls `subject` on this thread while a monitor thread watches it.
[[noreturn]] void experiment(const Subject& subject, const Workload& workload,
                             const RunOptions& options, const Reporter& reporter);

}  // namespace backpressure
