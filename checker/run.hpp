#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <backpressure/check.hpp>

#include "checker/subject.hpp"
#include "common/world/ledger.hpp"
#include "common/world/recording.hpp"
#include "common/world/workload.hpp"

namespace backpressure {

struct RunOptions {
  bool record = false;       ///< Keep a Recording. Needs made-up ids.
  bool keep_values = false;  ///< Bring the results back.
  bool time_only = false;    ///< Look so seldom that timing is undisturbed, and peaks are rough.
};

/// The numbers from one run.
struct Figures {
  Peak peak;
  Counts counts;                    ///< At the end, or in a stalled run when the stall was judged.
  bool proved = true;               ///< False if the checker had to assume that it was at rest.
  std::optional<Duration> elapsed;  ///< If the subject returned and the clock can be trusted.
  double idle_thread_seconds = 0;   ///< Live threads beyond the running downloads, over time.
  std::uint64_t peak_bytes_in_flight = 0;
  std::uint64_t peak_memory = 0;
  std::int64_t threads_left = 0;   ///< Live after the subject returned.
  std::int64_t dropped = 0;        ///< Taken and never downloaded, though the subject returned.
  bool streamed = false;           ///< The subject returned a StreamResult.
  bool hit_thread_budget = false;  ///< As opposed to the system's own limit.
  bool threw_downloader_bug = false;
  std::optional<Error> error;  ///< What the subject returned, if it was an error.
};

/// What one run showed.
struct Run {
  Outcome outcome = Outcome::ok;
  std::string detail{};  ///< Why the outcome is not `ok`.
  std::string waits{};   ///< After a deadlock: who waits for what, a line each.
  Figures figures{};
  std::vector<std::int64_t> values{};
  Recording recording{};
};

/// Sent about ten times a second while a run lasts.
struct Progress {
  std::size_t items = 0;
  std::int64_t finished = 0;
  std::int64_t live = 0;
  Duration time{};
};
using OnProgress = std::function<void(const Progress&)>;

/// Call it first in `main`. Each run is a second start of the program, and in that process this
/// call carries out the run and never returns. In any other process it returns at once.
void enter_run_if_asked(const char* program_name);

/// Runs `subject` once, in a process of its own, and judges what it did. Always returns.
Run run(const Subject& subject, const Workload& workload, const RunOptions& options = {},
        const OnProgress& on_progress = {});

}  // namespace backpressure
