#include "checker/monitor.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "checker/judge.hpp"
#include "common/blocks/signal.hpp"

namespace backpressure {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

ThreadId thread_of(RealClock& clock) {
  ThreadId thread = 0;
  const auto known = std::make_shared<Signal>();
  clock.call_at(Duration::zero(), [&thread, known] {
    thread = this_thread_id();
    known->wake();
  });
  known->wait({});
  return thread;
}

Run inconclusive(std::string why) {
  return {.outcome = Outcome::inconclusive, .detail = std::move(why)};
}

}  // namespace

Monitor::Monitor(Stage& stage, OnProgress on_progress)
    : stage_(stage), on_progress_(std::move(on_progress)) {
  sharpen_sleeps();
  if (stage_.real_clock) threads_.ignore(thread_of(*stage_.real_clock));
  threads_at_start_ = threads_.count();
  figures_.peak.measured = true;
}

Run Monitor::watch() {
  while (true) {
    const auto start = steady_clock::now();
    send_progress();
    if (std::optional<Run> observation = look()) return conclude(std::move(*observation));
    pause(steady_clock::now() - start);
  }
}

std::optional<Run> Monitor::look() {
  // Threads that the clock has just woken may be on their way out while their successors start.
  const auto budget = static_cast<std::int64_t>(stage_.workload.max_threads);
  const std::size_t threads = threads_.count();
  if (live(threads) >= budget + static_cast<std::int64_t>(just_woken_)) return over_budget();

  const bool real_timers = stage_.real_clock && stage_.real_clock->pending() > 0;
  const Activity activity = scan();
  const bool proved = activity == Activity::at_rest;
  const Counts counts = stage_.ledger.counts();
  patience_.observe(activity, counts.events(), threads);
  if (counts.started > counts.taken) return judge_counts(counts, stage_.workload);

  if (stage_.real_clock) {
    // Real time does not wait for rest, so a subject that is never at rest is sampled in motion.
    const Duration longest_gap = std::min<Duration>(100ms, stage_.workload.latency);
    if (activity != Activity::busy || steady_clock::now() - last_sample_ > longest_gap) sample();
    if (!stage_.call.returned && (real_timers || counts.running() > 0)) {
      patience_.expect_progress();
      return std::nullopt;
    }
  }

  const bool stalled = stage_.workload.stalled && !stall_;
  if (!proved && !patience_.grace_is_over() && !(stalled && patience_.stall_ran_out())) {
    return std::nullopt;
  }
  sample();
  if (last_frame_.live >= budget) return over_budget();
  if (stage_.call.returned) return after_return(proved);
  if (advance_clock(proved)) return std::nullopt;
  return stalled ? in_stall(proved) : without_timers(proved);
}

std::optional<Run> Monitor::after_return(bool proved) {
  const Counts counts = stage_.ledger.counts();
  Run observation = judge_return(stage_.call, counts, stage_.workload);
  // Items that are missing may yet be downloaded by a thread that is dozing.
  const bool may_yet_leak = !proved && observation.outcome == Outcome::wrong_result;
  if (may_yet_leak && !patience_.ran_out()) return std::nullopt;
  figures_.threads_left = last_frame_.live;
  if (figures_.proved) figures_.elapsed = stage_.call.elapsed;
  return observation;
}

std::optional<Run> Monitor::in_stall(bool proved) {
  const Counts counts = stage_.ledger.counts();
  const bool took_all = std::cmp_equal(counts.taken, stage_.workload.items);
  if (!proved) {
    if (!took_all && !patience_.stall_ran_out()) return std::nullopt;
    figures_.proved = false;
    return inconclusive("With downloads stalled it took " + std::to_string(counts.taken) +
                        " items, but a thread " + patience_.habit() +
                        ", so there is no telling what it would do later.");
  }
  if (took_all && !stage_.workload.clear_backlog) return Run{};

  // It has stopped taking. That proves a bound only if it stopped on purpose, and not on its way
  // out with an exception, so end the stall and see it finish.
  stall_ = figures_;
  stall_->counts = counts;
  stage_.source.cut_short();
  patience_.expect_progress();
  idle_jumps_ = 0;
  advance_clock(true);
  return std::nullopt;
}

std::optional<Run> Monitor::without_timers(bool proved) {
  if (timers_tick_for_ever()) return inconclusive("Its timers keep firing, but no item moves.");
  if (proved && (!stage_.real_clock || stage_.real_clock->pending() == 0)) {
    return judge_deadlock(stage_, threads_);
  }
  if (!patience_.ran_out()) return std::nullopt;
  return inconclusive(std::string("It has not returned and no item moves, but a thread ") +
                      patience_.habit() + ", so this may or may not be a deadlock.");
}

Run Monitor::over_budget() {
  figures_.hit_thread_budget = true;
  return judge_thread_budget(stage_.workload);
}

Activity Monitor::scan() {
  SimulatedClock* clock = stage_.simulated_clock.get();
  const Activity activity = threads_.scan([&] {
    return clock != nullptr ? clock->sleepers(timers_at_rest_) : std::vector<ThreadId>();
  });
  if (clock != nullptr && activity == Activity::at_rest) timers_at_rest_ = clock->timers_set();
  return activity;
}

void Monitor::sample() {
  const Frame frame =
      stage_.ledger.sample(stage_.clock.now(), threads_.list(), live(threads_.count()));
  const std::int64_t idle = std::max<std::int64_t>(last_frame_.live - last_frame_.running, 0);
  figures_.idle_thread_seconds +=
      static_cast<double>(idle) * to_seconds(frame.time - last_frame_.time);
  Peak& peak = figures_.peak;
  peak.running = std::max(peak.running, frame.running);
  peak.live = std::max(peak.live, frame.live);
  peak.waiting = std::max(peak.waiting, frame.waiting);
  peak.held = std::max(peak.held, frame.held);
  last_frame_ = frame;
  last_sample_ = steady_clock::now();
}

// Returns false if there is no timer worth waiting for.
bool Monitor::advance_clock(bool proved) {
  if (!stage_.simulated_clock) return false;
  const std::optional<Duration> due = stage_.simulated_clock->next_due();
  if (!due || (*due >= end_of_stall && !stall_)) return false;

  const std::int64_t events = stage_.ledger.counts().events();
  if (std::exchange(events_at_last_jump_, events) != events) {
    idle_jumps_ = 0;
    time_of_last_event_ = stage_.clock.now();
  }
  if (timers_tick_for_ever()) return false;
  ++idle_jumps_;

  figures_.proved = figures_.proved && proved;
  just_woken_ =
      std::min(stage_.simulated_clock->advance(), static_cast<std::size_t>(last_frame_.live));
  patience_.expect_progress();
  pause_ = Duration::zero();
  return true;
}

// The horizon. No download and no gap in the traffic lasts ten latencies.
bool Monitor::timers_tick_for_ever() const {
  return idle_jumps_ >= 1000 &&
         stage_.clock.now() - time_of_last_event_ > 10 * stage_.workload.latency;
}

void Monitor::send_progress() {
  if (steady_clock::now() - last_progress_ < 100ms) return;
  last_progress_ = steady_clock::now();
  on_progress_({.items = stage_.workload.items,
                .finished = stage_.ledger.counts().finished,
                .live = live(threads_.count()),
                .time = stage_.clock.now()});
}

// On the simulated clock everyone is waiting for us, so look again soon. On the real one, looking
// takes CPU time from the subject, so spend at most a tenth of the time on it.
void Monitor::pause(Duration look_took) {
  if (stage_.real_clock) {
    const Duration shortest = stage_.options.time_only ? 20ms : 500us;
    pause_ = std::clamp<Duration>(10 * look_took, shortest, 20ms);
  } else {
    pause_ = std::clamp<Duration>(pause_ * 5 / 4, 20us, 1ms);
  }
  std::this_thread::sleep_for(pause_);
}

std::int64_t Monitor::live(std::size_t threads) const {
  return static_cast<std::int64_t>(threads - std::min(threads, threads_at_start_));
}

Run Monitor::conclude(Run observation) const {
  Figures figures = stall_.value_or(figures_);
  const Counts counts = stage_.ledger.counts();
  if (!stall_) figures.counts = counts;
  figures.counts.most_running = counts.most_running;
  if (stage_.call.returned) figures.dropped = counts.waiting();
  if (stage_.real_clock) figures.peak.running = counts.most_running;
  figures.peak_bytes_in_flight =
      stage_.downloader.server().peak_transfers() * stage_.workload.body_size;
  figures.peak_memory = peak_memory();
  if (observation.outcome == Outcome::out_of_threads || observation.outcome == Outcome::crashed) {
    figures.peak = {};  // The run was cut off at an arbitrary moment.
    figures.elapsed.reset();
  }
  observation.figures = figures;
  if (stage_.call.returned) note_reply(stage_.call, stage_.options.keep_values, observation);
  observation.recording = stage_.ledger.recording();
  return observation;
}

}  // namespace backpressure
