#include "checker/examine.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "checker/growth.hpp"
#include "checker/judge.hpp"

namespace backpressure {
namespace {

constexpr int largest_probe_limit = 16;  // So that a verdict costs the same at any limit.

// Says what the stalled runs showed. It knows no strategy, so it stays true when one is edited.
std::string explain(const GrowthFindings& found, int limit) {
  const bool running = found.running == Growth::grows;
  const bool live = found.live == Growth::grows;
  const bool waiting = found.waiting == Growth::grows;
  const bool known = found.running != Growth::unknown && found.live != Growth::unknown &&
                     found.waiting != Growth::unknown;
  const Peak& peak = found.last_run.figures.peak;

  if (found.drops_items) return "When downloads stall, it drops items instead of pushing back.";
  if (known && !running && !live && !waiting) {
    const std::string tried_at =
        limit > largest_probe_limit ? " at limit " + std::to_string(largest_probe_limit) : "";
    return "When downloads stall" + tried_at + ", it stops taking input after " +
           counted(found.last_run.figures.counts.taken, "item") + ": that is backpressure.";
  }
  if (known && running && live && !waiting) {
    return "Nothing caps the downloads, so they and their threads pile up with the input.";
  }
  if (known && !running && live && waiting && peak.live >= peak.waiting) {
    return "Downloads are capped, but every item gets a thread to wait in: the queue is made of "
           "threads.";
  }
  if (known && !running && !live && waiting) {
    return "Downloads and threads are capped, but it never stops taking input, so the queue has "
           "no end.";
  }
  std::string rising;
  for (const auto& [grows, name] :
       {std::pair(running, "running downloads"), std::pair(live, "live threads"),
        std::pair(waiting, "waiting items")}) {
    if (grows) rising += (rising.empty() ? "" : " and ") + std::string(name);
  }
  return rising.empty() ? "" : "When downloads stall, " + rising + " keep growing.";
}

// Folds the runs into one verdict.
class Findings {
 public:
  explicit Findings(int limit) : limit_(limit) {}

  void add(const Run& run, int limit, const std::string& circumstance = "") {
    if (run.outcome > verdict_.outcome) {
      verdict_.outcome = run.outcome;
      trouble_ = run.detail + circumstance;
    }
    if (verdict_.kept_limit && run.figures.counts.most_running > limit) {
      verdict_.kept_limit = false;
      excess_ = "It ran " + std::to_string(run.figures.counts.most_running) +
                " downloads at once with a limit of " + std::to_string(limit) + ".";
      if (limit != limit_) excess_ += " (The checker tries that limit as well as yours.)";
    }
  }

  Verdict verdict(const Figures& figures, const GrowthFindings& growth) && {
    verdict_.running = growth.running;
    verdict_.live = growth.live;
    verdict_.waiting = growth.waiting;
    verdict_.peak = figures.peak;
    if (figures.peak.measured) verdict_.threads_used = figures.counts.threads_used;
    if (figures.elapsed) verdict_.elapsed_seconds = to_seconds(*figures.elapsed);

    const bool grows = growth.running == Growth::grows || growth.live == Growth::grows ||
                       growth.waiting == Growth::grows;
    if (growth.running == Growth::grows) excess_.clear();  // That goes without saying.
    say(trouble_);
    say(excess_);
    if (grows || growth.drops_items || verdict_.detail.empty()) say(explain(growth, limit_));
    const std::int64_t at_once = growth.last_run.figures.peak.running;
    if (verdict_.passed() && at_once < std::min(limit_, largest_probe_limit)) {
      say("But it runs only " + counted(at_once, "download") + " at a time, below the limit.");
    }
    if (figures.streamed && figures.peak.measured) say("It hands over each result as it goes.");
    return std::move(verdict_);
  }

 private:
  void say(const std::string& sentence) {
    if (!sentence.empty()) verdict_.detail += (verdict_.detail.empty() ? "" : " ") + sentence;
  }

  int limit_;
  Verdict verdict_ = [] {
    Verdict verdict;
    verdict.outcome = Outcome::ok;
    return verdict;
  }();
  std::string trouble_;
  std::string excess_;
};

}  // namespace

Workload failing_workload(const Workload& workload) {
  const int limit = std::min(workload.limit, largest_probe_limit);
  Workload failing{.items = 16 * static_cast<std::size_t>(limit),
                   .limit = limit,
                   .latency = workload.latency,
                   .period = workload.period,
                   .burst = workload.burst};
  failing.failing.resize(failing.items / 4);
  std::iota(failing.failing.begin(), failing.failing.end(), std::size_t{0});
  return failing;
}

Evidence examine(const Subject& subject, const Workload& workload, const RunOptions& options,
                 const OnProgress& on_progress) {
  Evidence result;
  Findings findings(workload.limit);
  GrowthFindings growth;
  result.workload_run = run(subject, workload, options, on_progress);
  findings.add(result.workload_run, workload.limit);

  // A subject that has already worn out the checker's patience would only do so again.
  if (result.workload_run.outcome != Outcome::inconclusive) {
    const Workload failing = failing_workload(workload);
    Run failing_run = run(subject, failing, {.record = options.record});
    findings.add(
        failing_run, failing.limit,
        " (In this run the first " + std::to_string(failing.failing.size()) + " downloads fail.)");
    const bool thread_per_item = failing_run.figures.counts.threads_used > 2L * failing.limit;
    if (result.workload_run.outcome == Outcome::ok && failing_run.outcome != Outcome::ok) {
      result.bad_failing_run = std::move(failing_run);
    }
    growth = measure_growth(subject, failing);
    look_for_dropped_items(subject, failing, thread_per_item, growth);
    findings.add(growth.last_run, failing.limit);
  }
  result.verdict = std::move(findings).verdict(result.workload_run.figures, growth);
  return result;
}

}  // namespace backpressure
