#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

#include "checker/run.hpp"
#include "common/world/simulated_downloader.hpp"
#include "common/world/simulated_source.hpp"

namespace backpressure {

/// The world of one run and the call of its subject, shared by the subject's threads and the
/// monitor's. Make it on the thread that will call the subject.
struct Stage {
  Stage(Subject the_subject, const Workload& the_workload, const RunOptions& the_options);

  void call_subject();

  const Subject subject;
  const Workload& workload;
  const RunOptions& options;
  const std::unique_ptr<Clock> clock;  ///< A SimulatedClock or a RealClock, as the workload says.
  Ledger ledger;
  CallbackThread callbacks;
  SimulatedSource source;
  SimulatedDownloader downloader;

  // How the call ended. The rest is written before `has_returned`, and read after it.
  std::atomic<bool> has_returned = false;
  Returned returned;
  std::exception_ptr exception;
  Duration elapsed{};
  Counts counts_at_return;
  std::vector<std::int64_t> streamed;  ///< The values, if they are to be kept.
  bool streamed_wrong_value = false;
};

}  // namespace backpressure
