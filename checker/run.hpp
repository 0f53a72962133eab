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

/// How long a subject may spin, or wait for real input or output, while no item moves.
inline constexpr Duration default_patience = std::chrono::seconds(2);

struct RunOptions {
  bool record = false;       ///< Keep a Recording. Needs made-up ids.
  bool keep_values = false;  ///< Bring the results back.
  bool time_only = false;    ///< Look so seldom that timing is undisturbed, and peaks are rough.
  bool read_memory = false;  ///< Find `bytes_per_finished_item`.
  Duration patience = default_patience;
  Faults faults{};
};

/// How a run ended. judge.cpp decides that, and words.cpp puts it into English.
enum class Ending : std::uint8_t {
  well,
  never_at_rest,  ///< A thread spins, or waits for real input or output.
  silent,         ///< The run's process stopped answering.
  thread_budget,
  no_more_threads,  ///< The system's own limit.
  repeated_item,
  dropped_items,
  other_ids,
  stopped_early,
  refused_everything,
  swallowed_exception,
  wrong_error,
  wrong_values,
  leaked_work,
  hang,
  hang_with_timers,  ///< Timers still fire, but no item has moved for a simulated hour.
  threw,
  terminated,
  killed,
  unseen,  ///< The blocks cannot see its threads, and the kernel cannot be asked.
};

/// What a subject did while every download was stalled and ever more input was on offer.
struct Stalled {
  Growth running = Growth::unknown;
  Growth live = Growth::unknown;
  Growth waiting = Growth::unknown;
  Counts counts;                ///< When the checker had seen enough.
  bool after_timeouts = false;  ///< It took items when timeouts of its own fired.

  [[nodiscard]] bool grows() const {
    return running == Growth::grows || live == Growth::grows || waiting == Growth::grows;
  }
};

/// The numbers from one run.
struct Figures {
  Peak peak;
  std::int64_t peak_upstream = 0;   ///< Items that had arrived and had not been taken.
  std::int64_t peak_in_memory = 0;  ///< Items that were taken and neither finished nor refused.
  std::int64_t taken_at_peak_memory = 0;  ///< When that peak was first reached.
  Counts counts;
  std::optional<Duration> elapsed;  ///< If the subject returned and the clock can be trusted.
  Duration ended_at{};              ///< However the run ended.
  double idle_thread_seconds = 0;   ///< Live threads beyond the running downloads, over time.
  std::uint64_t peak_bytes_in_flight = 0;
  std::uint64_t peak_memory = 0;
  std::int64_t threads_left = 0;  ///< Live after the subject returned.
  Stalled stalled;                ///< Only in a run with every download stalled.

  // These compare the thousandth finished item with the two thousandth.
  bool threads_piled_up = false;  ///< The number of threads rose with the items.
  bool unjoined = false;          ///< Most of those had ended and had not been joined.
  std::optional<double> bytes_per_finished_item;

  bool streamed = false;  ///< The subject returned a StreamResult.
  bool threw_downloader_bug = false;
  std::optional<Error> error;  ///< What the subject returned, if it was an error.
};

/// What one run showed.
struct Run {
  Ending ending = Ending::well;
  Outcome outcome = Outcome::ok;  ///< The kind of that ending.
  bool returns_void = false;  ///< The subject does, so it promises less than the batch contract.
  std::string detail{};       ///< Why the outcome is not `ok`.
  std::string waits{};        ///< After a deadlock: who waits for what, a line each.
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

/// Runs `subject` once, in a process of its own, and judges what it did. Whatever the subject does,
/// this returns. If the checker itself cannot work, it throws std::runtime_error.
Run run(const Subject& subject, const Workload& workload, const RunOptions& options = {},
        const OnProgress& on_progress = {});

/// Whether the kernel shows what each thread waits for. That takes Linux, a self-test that has
/// passed, and no BACKPRESSURE_PROBE=blocks. Without it, only code built from the blocks is seen.
bool has_kernel_view();

}  // namespace backpressure
