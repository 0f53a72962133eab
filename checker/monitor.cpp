#include "checker/monitor.hpp"

#include <algorithm>
#include <ctime>
#include <thread>
#include <utility>

#include "checker/growth.hpp"
#include "checker/judge.hpp"
#include "checker/words.hpp"

namespace backpressure {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

Duration cpu_time_of_other_threads() {
  const auto read = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
  };
  return read(CLOCK_PROCESS_CPUTIME_ID) - read(CLOCK_THREAD_CPUTIME_ID);
}

bool stalls_all(const Stage& stage) { return stage.options.faults.stall == Stall::every_item; }

}  // namespace

Monitor::Monitor(Stage& the_stage, OnProgress on_progress)
    : stage(the_stage),
      patience(stage.options.patience),
      peaks(stalls_all(stage) ? first_offer : first_memory_reading),
      on_progress_(std::move(on_progress)),
      cpu_time_(cpu_time_of_other_threads()) {}

Run Monitor::watch() {
  const bool real = stage.workload.clock == ClockKind::real;
  return conclude(confirmed(real ? drive_real_clock(*this) : drive_simulated_clock(*this)));
}

Activity Monitor::look(Duration pause, std::int64_t jumps) {
  std::this_thread::sleep_for(pause);
  const Activity activity = probe_.look();
  const auto now = steady_clock::now();
  // Reading CPU time visits every thread, so it is left out while looks come in quick succession.
  const Duration cpu = pause < 200us ? cpu_time_ : cpu_time_of_other_threads();
  patience.observe({.activity = activity,
                    .progress = stage.ledger.counts().events() + jumps,
                    .threads = probe_.threads(),
                    .wall_time = now - last_look_,
                    .cpu_time = std::min<Duration>(cpu - cpu_time_, 2 * (now - last_look_))});
  last_look_ = now;
  cpu_time_ = cpu;
  if (now - last_progress_ > 100ms) send_progress();
  return activity;
}

std::optional<Ending> Monitor::cut_off(std::int64_t leaving) const {
  if (probe_.is_blind() || (!probe_.has_kernel() && patience.ran_out_unseen())) {
    return Ending::unseen;
  }
  if (std::cmp_greater_equal(live() - leaving, stage.workload.max_threads)) {
    return Ending::thread_budget;
  }
  if (stage.ledger.counts().waiting() < 0) return Ending::repeated_item;
  return std::nullopt;
}

bool Monitor::sample() {
  const Frame frame = stage.ledger.sample(live(), stage.source.upstream());
  return peaks.add(frame, stalls_all(stage) ? stage.ledger.counts().taken : frame.finished);
}

std::optional<Ending> Monitor::after_return(bool at_rest) const {
  const Ending ending = judge_return(stage);
  // A thread that is not at rest may yet download the items that are missing.
  if (ending == Ending::dropped_items && !at_rest && !patience.ran_out()) return std::nullopt;
  return ending;
}

// The caller's thread is not one that the subject has started.
std::int64_t Monitor::live() const { return probe_.threads() - 1 - stage.callbacks.threads(); }

void Monitor::send_progress() {
  last_progress_ = steady_clock::now();
  on_progress_({.items = stage.workload.items,
                .finished = stage.ledger.counts().finished,
                .live = live(),
                .time = stage.clock->now()});
}

// Without the kernel's view, what looks like a fault may be a thread that the blocks did not start
// and that has not got going yet. It is given half a second to show itself.
Ending Monitor::confirmed(Ending ending) {
  if (probe_.has_kernel()) return ending;
  if (ending == Ending::never_at_rest) return Ending::unseen;
  const Outcome outcome = outcome_of(ending);
  if (outcome == Outcome::deadlock || outcome == Outcome::wrong_result) {
    for (int wait = 0; wait < 50 && !probe_.is_blind(); ++wait) std::this_thread::sleep_for(10ms);
  }
  return probe_.is_blind() ? Ending::unseen : ending;
}

Run Monitor::conclude(Ending ending) {
  figures.counts = stage.ledger.counts();
  figures.peak = peaks.now.peak;
  figures.peak_upstream = std::max(peaks.upstream, stage.source.most_upstream());
  figures.peak_in_memory = peaks.in_memory;
  figures.taken_at_peak_memory = peaks.taken_at_peak_memory;
  figures.ended_at = stage.clock->now();
  figures.idle_thread_seconds = peaks.idle_thread_seconds;
  figures.peak_bytes_in_flight =
      stage.downloader.server().peak_transfers() * stage.workload.body_size;
  figures.peak_memory = peak_memory();
  figures.threads_left = peaks.last.live;
  if (!stalls_all(stage)) judge_long_run(peaks, figures);

  std::string cause = ending == Ending::never_at_rest ? probe_.restless_thread() : "";
  std::vector<std::int64_t> values;
  if (stage.has_returned) {
    if (stage.exception) cause = judge_exception(stage.exception).second;
    values = note_returned(stage, figures);
  }
  const Outcome outcome = outcome_of(ending);
  if (outcome == Outcome::out_of_threads || outcome >= Outcome::crashed) {
    figures.peak = {};  // The run was cut off at an arbitrary moment.
    figures.elapsed.reset();
  }
  Run run = outcome == Outcome::deadlock
                ? hung(ending, figures, stage.workload, blocked_threads(stage, live() + 1))
                : ended(ending, figures, stage.workload, cause);
  run.values = std::move(values);
  if (ending != Ending::unseen) run.recording = stage.ledger.recording();
  return run;
}

}  // namespace backpressure
