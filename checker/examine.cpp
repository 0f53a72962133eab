#include "checker/examine.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "checker/words.hpp"

namespace backpressure {
namespace {

// When downloads throw, a function that returns a result must pass the exception on. One that
// returns void may do anything but hang.
bool is_excused(const Scenario& scenario, const Run& run) {
  if (scenario.faults.throwing == 0) return false;
  if (!run.returns_void) {
    return run.ending == Ending::threw && run.figures.threw_downloader_bug;
  }
  return run.outcome != Outcome::deadlock && run.outcome != Outcome::inconclusive &&
         run.outcome != Outcome::needs_linux;
}

// Folds the runs, one after another, into one verdict.
class Examination {
 public:
  Examination(const Workload& workload, const ExamineOptions& options, Run workload_run)
      : workload_(workload), options_(options) {
    const Figures& figures = workload_run.figures;
    verdict_.outcome = Outcome::ok;
    verdict_.peak = figures.peak;
    if (figures.peak.measured) verdict_.threads_used = figures.counts.threads_used;
    if (figures.elapsed) verdict_.elapsed_seconds = to_seconds(*figures.elapsed);
    note_outcome(workload_run, "");
    note_limit(figures.counts, workload.limit, "");
    evidence_.workload_run = std::move(workload_run);
  }

  [[nodiscard]] bool needs(const Scenario& scenario) const {
    if (verdict_.outcome == Outcome::needs_linux) return false;
    // One that never comes to rest would only wear out our patience again. But it may yet grow.
    if (verdict_.outcome == Outcome::inconclusive)
      return scenario.faults.stall == Stall::every_item;
    return scenario.always || verdict_.passed();
  }

  [[nodiscard]] bool refuses() const { return stall_.figures.stalled.counts.refused > 0; }

  void add(const Scenario& scenario, Run run) {
    std::string when = " (In this run " + scenario.circumstance + ".)";
    if (scenario.has_flags() && options_.command_for) {
      when += " To see it again: " + options_.command_for(scenario.workload);
    }
    note_limit(run.figures.counts, scenario.workload.limit, when);
    if (is_excused(scenario, run)) return;
    const bool first_fault = verdict_.outcome == Outcome::ok && run.outcome != Outcome::ok;
    note_outcome(run, when);
    if (scenario.faults.stall == Stall::every_item) {
      note_stall(std::move(run), scenario);
      return;
    }

    if (run.figures.threads_piled_up) {
      verdict_.live = Growth::grows;
      pile_ = pile_of_threads_in_words(run.figures) + when;
    }
    if (options_.for_user && run.figures.bytes_per_finished_item) {
      (scenario.faults.stall == Stall::none ? bytes_ : bytes_behind_stall_) =
          std::round(*run.figures.bytes_per_finished_item);
    }
    if (first_fault) {
      evidence_.bad_scenario = scenario;
      evidence_.bad_run = std::move(run);
    }
  }

  Evidence conclude() && {
    const Stalled& stalled = stall_.figures.stalled;
    const bool grows = stalled.grows();
    if (verdict_.outcome == Outcome::inconclusive && (grows || !verdict_.kept_limit)) {
      verdict_.outcome = Outcome::ok;  // What was seen is a failure, whatever else is unproved.
    }
    if (verdict_.outcome == Outcome::needs_linux) {
      verdict_ = Verdict();
      verdict_.outcome = Outcome::needs_linux;
      excess_.clear();
    }
    // Where nothing caps the downloads, the sentence on growth already says that there are too
    // many.
    if (stalled.running != Growth::grows || stalled.after_timeouts) say(excess_);
    say(pile_);
    if (grows || (verdict_.detail.empty() && trouble_.empty())) {
      say(stall_in_words(
          stall_, stall_limit_ == workload_.limit ? std::nullopt : std::optional(stall_limit_)));
    }
    if (options_.for_user) say(ceiling_in_words(stalled));
    if (verdict_.passed() && stalled.counts.running() < stall_limit_) {
      say("But it runs only " + counted(stalled.counts.running(), "download") +
          " at a time, below the limit.");
    }
    const Figures& figures = evidence_.workload_run.figures;
    if (figures.streamed && figures.peak.measured) say("It hands over each result as it goes.");
    verdict_.bytes_per_finished_item = std::max(bytes_, bytes_behind_stall_);
    say(memory_in_words(bytes_.value_or(0), bytes_behind_stall_.value_or(0)));
    say(trouble_);  // Last, because it may end in a command.
    evidence_.verdict = std::move(verdict_);
    return std::move(evidence_);
  }

 private:
  void note_outcome(const Run& run, const std::string& when) {
    if (run.outcome <= verdict_.outcome) return;
    verdict_.outcome = run.outcome;
    trouble_ = run.detail + (run.outcome == Outcome::needs_linux ? "" : when);
  }

  void note_limit(const Counts& counts, int limit, const std::string& when) {
    if (!verdict_.kept_limit || counts.most_running <= limit) return;
    verdict_.kept_limit = false;
    excess_ = over_limit_in_words(counts, limit);
    if (limit != workload_.limit) excess_ += " The checker tries that limit as well as yours.";
    excess_ += when;
  }

  void note_stall(Run run, const Scenario& scenario) {
    Stalled& stalled = run.figures.stalled;
    // If it went wrong before it had started a download, or was cut off, the stall proves nothing.
    if (run.outcome != Outcome::ok && (stalled.counts.started == 0 || !run.figures.peak.measured)) {
      stalled.running = stalled.live = stalled.waiting = Growth::unknown;
    }
    if (run.ending == Ending::dropped_items && stalled.waiting == Growth::grows) {
      stalled.waiting = Growth::unknown;
      pile_ = "When downloads stall, it drops items instead of pushing back.";
    }
    verdict_.running = stalled.running;
    verdict_.live = stalled.live;
    verdict_.waiting = stalled.waiting;
    stall_ = std::move(run);
    stall_limit_ = scenario.workload.limit;
  }

  void say(const std::string& sentence) {
    if (!sentence.empty()) verdict_.detail += (verdict_.detail.empty() ? "" : " ") + sentence;
  }

  const Workload& workload_;
  const ExamineOptions& options_;
  Evidence evidence_;
  Verdict verdict_;
  Run stall_;
  int stall_limit_ = 0;
  std::optional<double> bytes_, bytes_behind_stall_;  // For each finished item.
  std::string trouble_;  // The sentences on the worst outcome, on the limit, and on what piles up.
  std::string excess_;
  std::string pile_;
};

}  // namespace

Evidence examine(const Subject& subject, const Workload& workload, const ExamineOptions& options,
                 const OnProgress& on_progress) {
  Examination examination(
      workload, options,
      run(subject, workload, {.record = options.record, .patience = options.patience},
          on_progress));
  for (Scenario& scenario : scenarios_for(workload)) {
    if (!examination.needs(scenario)) continue;
    // Given everything at once, it would refuse nearly all of it and never meet the circumstance.
    if (examination.refuses() && scenario.workload.arrival_rate == 0) {
      scenario.workload.arrival_rate =
          scenario.workload.limit / to_seconds(2 * scenario.workload.latency);
    }
    Run seen = run(subject, scenario.workload,
                   {.record = options.record && scenario.faults.stall != Stall::every_item,
                    .read_memory = options.for_user,
                    .patience = options.patience,
                    .faults = scenario.faults});
    examination.add(scenario, std::move(seen));
  }
  return std::move(examination).conclude();
}

}  // namespace backpressure
