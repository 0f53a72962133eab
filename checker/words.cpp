#include "checker/words.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace backpressure {
namespace {

using std::to_string;

std::string error_in_words(const std::optional<Error>& error) {
  if (!error) return "success";
  if (*error == invalid_limit) return "invalid limit";
  return "the failure of item " + to_string(error->index);
}

std::string sentence(Ending ending, const Figures& figures, const Workload& workload,
                     const std::string& cause) {
  const Counts& counts = figures.counts;
  switch (ending) {
    case Ending::never_at_rest:
      return "No item moves, but " + cause + ", so there is no telling what it would do later.";
    case Ending::silent:
    case Ending::killed:
      return "Its process " + cause + ".";
    case Ending::thread_budget:
      return "It reached the budget of " + to_string(workload.max_threads) +
             " threads (--max-threads) and was stopped.";
    case Ending::no_more_threads:
      return "The system refused to start another thread.";
    case Ending::repeated_item:
      return "It downloaded or refused an item more than once.";
    case Ending::dropped_items:
      return "It took " + counted(counts.taken, "item") + " and downloaded only " +
             to_string(counts.downloaded()) +
             ". A function that returns void may turn an item away, if it calls "
             "source.refuse(job).";
    case Ending::other_ids:
      return "The ids it downloaded are not the ids it took.";
    case Ending::stopped_early:
      return "It returned after " + to_string(counts.taken) + " of " + to_string(workload.items) +
             " items.";
    case Ending::refused_everything:
      return "It refused every item, even with no download running.";
    case Ending::swallowed_exception:
      return "A download threw an exception, and that did not reach the caller.";
    case Ending::wrong_error:
      return "It reported " + error_in_words(figures.error) + " in place of " +
             error_in_words(expected_error(counts, workload)) + ".";
    case Ending::wrong_values:
      return "It did not give each item's result once, in input order.";
    case Ending::leaked_work:
      return "It returned or threw while its downloads were still running or yet to start.";
    case Ending::hang:
      return "It hangs with every thread blocked: " + cause + ".";
    case Ending::hang_with_timers:
      return "It hangs. It has timers, but no item moved for a simulated hour: " + cause + ".";
    case Ending::threw:
      return cause.empty() ? "It threw an exception." : "It threw an exception: " + cause + ".";
    case Ending::terminated:
      return "It called std::terminate, as destroying an unjoined thread does.";
    case Ending::unseen:
      return "It has threads or waits that are not made from this project's blocks, and to see "
             "those the checker needs a Linux kernel's /proc.";
    case Ending::well:
      break;
  }
  return {};
}

// What a blocked thread waits for, as far as its last move at the source or downloader shows.
std::string predicament(const Blocked& thread, const Counts& counts) {
  if (thread.joining) return "waiting for another thread to end";
  if (thread.holds_input) return "holding the last item taken, waiting to hand it on";
  if (thread.has_downloaded && counts.waiting() > 0) {
    return "blocked after a download, never coming back for the items that wait";
  }
  if (counts.input_ended && counts.waiting() == 0) {
    return "waiting for more, though the input has ended and every download is done";
  }
  return "waiting for a result or a signal that no thread is free to send";
}

std::string bound_in_words(const Counts& counts, std::optional<int> limit) {
  const std::string when =
      "When downloads stall" + (limit ? " at limit " + to_string(*limit) : "") + ", it ";
  if (counts.refused > 0) {
    return when + "keeps " + counted(counts.taken - counts.refused, "item") +
           " and refuses the rest: that is load shedding, not backpressure.";
  }
  return when + "stops taking input after " + counted(counts.taken, "item") +
         ": that is backpressure.";
}

}  // namespace

Run ended(Ending ending, const Figures& figures, const Workload& workload,
          const std::string& cause) {
  return {.ending = ending,
          .outcome = outcome_of(ending),
          .detail = sentence(ending, figures, workload, cause),
          .figures = figures};
}

Run hung(Ending ending, const Figures& figures, const Workload& workload,
         const std::vector<Blocked>& threads) {
  const Counts& counts = figures.counts;
  std::int64_t workers_gone = counts.threads_used;
  std::int64_t workers_blocked = 0;
  std::string waits;
  std::map<std::pair<std::string, std::string>, std::int64_t> others;  // By role and predicament.
  for (const Blocked& thread : threads) {
    const std::string wait = predicament(thread, counts);
    if (thread.has_downloaded) --workers_gone;
    if (thread.is_caller) {
      waits = "the caller: " + wait + "\n";
    } else if (thread.has_downloaded) {
      ++workers_blocked;
      ++others[{"worker", wait}];
    } else {
      ++others[{thread.holds_input ? "producer" : "other thread", wait}];
    }
  }
  for (const auto& [kind, count] : others) {
    waits += counted(count, kind.first) + ": " + kind.second + "\n";
  }

  std::string seen;
  if (workers_gone > 0) {
    seen += counted(workers_gone, "worker") + " gone, ";
    waits += counted(workers_gone, "worker") + ": gone\n";
  }
  if (workers_blocked > 0) seen += counted(workers_blocked, "worker") + " blocked, ";
  seen += counted(counts.waiting(), "item") + " waiting, " +
          to_string(counts.finished - counts.retries) + " of " + to_string(workload.items) +
          " downloaded";
  Run run = ended(ending, figures, workload, seen);
  run.waits = waits;
  return run;
}

std::string stall_in_words(const Run& stalled, std::optional<int> limit) {
  const Stalled& seen = stalled.figures.stalled;
  const Peak& peak = stalled.figures.peak;
  const auto is = [&](Growth running, Growth live, Growth waiting) {
    return seen.running == running && seen.live == live && seen.waiting == waiting;
  };
  using enum Growth;
  if (is(bounded, bounded, bounded)) return bound_in_words(seen.counts, limit);
  if (is(grows, grows, bounded) && !seen.after_timeouts) {
    return "Nothing caps the downloads, so they and their threads pile up with the input.";
  }
  if (is(bounded, grows, grows) && peak.live >= peak.waiting) {
    return "Downloads are capped, but every item gets a thread to wait in: the queue is made of "
           "threads.";
  }
  if (is(bounded, bounded, grows) && !seen.after_timeouts) {
    return "Downloads and threads are capped, but it never stops taking input, so the queue has "
           "no end.";
  }
  std::string rising;
  for (const auto& [growth, name] :
       {std::pair(seen.running, "running downloads"), std::pair(seen.live, "live threads"),
        std::pair(seen.waiting, "waiting items")}) {
    if (growth == grows) rising += (rising.empty() ? "" : " and ") + std::string(name);
  }
  if (rising.empty()) return {};
  return "When downloads stall, " + rising + " keep growing" +
         (seen.after_timeouts ? ", as its own sleeps or timeouts run out." : ".");
}

std::string ceiling_in_words(const Stalled& stalled) {
  if (!stalled.grows()) return {};
  return "The checker gave up after " + counted(stalled.counts.taken, "item") +
         ", so a bound beyond that would look the same.";
}

std::string over_limit_in_words(const Counts& counts, int limit) {
  const bool caller = counts.caller_went_over && counts.most_running == limit + 1;
  return "It ran " + to_string(counts.most_running) + " downloads at once with a limit of " +
         to_string(limit) +
         (caller ? ": the one above the limit ran on the caller's own thread." : ".");
}

std::string pile_of_threads_in_words(const Figures& figures) {
  if (!figures.unjoined) return "Its threads pile up as items finish.";
  return "Its threads end but are not joined along the way, so they pile up with the input. Each "
         "keeps its stack, and some 32,000 of them exhaust a process.";
}

std::string memory_in_words(double bytes, double behind_stall) {
  const auto most = static_cast<std::int64_t>(std::max(bytes, behind_stall));
  if (most == 0) return {};
  return std::string(behind_stall > 2 * bytes ? "Behind one stalled download, its" : "Its") +
         " memory grows by about " + counted(most, "byte") + " for each finished item.";
}

std::string counted(std::int64_t count, const std::string& noun) {
  return to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace backpressure
