#include "checker/judge.hpp"

#include <algorithm>
#include <map>
#include <system_error>
#include <utility>
#include <vector>

namespace backpressure {
namespace {

Run wrong(std::string what) {
  return {.outcome = Outcome::wrong_result, .detail = std::move(what)};
}

std::optional<Error> error_in(const Returned& reply) {
  if (const auto* batch = std::get_if<BatchResult>(&reply); batch != nullptr && !*batch) {
    return batch->error();
  }
  if (const auto* stream = std::get_if<StreamResult>(&reply); stream != nullptr && !*stream) {
    return stream->error();
  }
  return std::nullopt;
}

std::optional<Error> expected_error(const Counts& counts, const Workload& workload) {
  std::optional<std::size_t> index = counts.first_failed;
  if (index && !workload.ids.empty()) {
    const auto failed = std::ranges::find_if(workload.ids, [](std::int64_t id) { return id < 0; });
    index = static_cast<std::size_t>(failed - workload.ids.begin());
  }
  if (!index) return std::nullopt;
  return Error{.kind = ErrorKind::download_failed, .index = *index};
}

std::string describe(const std::optional<Error>& error) {
  if (!error) return "success";
  if (*error == invalid_limit) return "invalid limit";
  return "the failure of item " + std::to_string(error->index);
}

Run judge_reply(const Return& call, const Workload& workload) {
  if (std::holds_alternative<std::monostate>(call.reply)) return {};
  const std::optional<Error> expected =
      workload.limit <= 0 ? invalid_limit : expected_error(call.counts, workload);
  if (const std::optional<Error> error = error_in(call.reply); error != expected) {
    return wrong("It reported " + describe(error) + " in place of " + describe(expected) + ".");
  }
  if (const auto* batch = std::get_if<BatchResult>(&call.reply); batch != nullptr && *batch) {
    const std::vector<std::int64_t>& values = **batch;
    if (std::cmp_not_equal(values.size(), call.counts.taken)) {
      return wrong("It returned " + counted(std::ssize(values), "result") + " for " +
                   counted(call.counts.taken, "item") + ".");
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (values[index] != content_of(workload.id_at(index))) {
        return wrong("Result " + std::to_string(index) + " is not that item's result.");
      }
    }
  }
  if (std::holds_alternative<StreamResult>(call.reply) &&
      (call.streamed_wrong_value || call.counts.delivered != call.counts.taken)) {
    return wrong("It did not deliver each item's result once, in input order.");
  }
  return {};
}

// What a blocked thread waits for, as far as its last move at the source or downloader shows.
std::string predicament(const ThreadHistory& history, const Counts& counts, bool in_join) {
  if (in_join) return "waiting for another thread to end";
  if (history.holds_input) return "holding the last item taken, waiting to hand it on";
  if (history.downloads > 0 && counts.waiting() > 0) {
    return "blocked after a download, never coming back for the items that wait";
  }
  if (counts.input_ended && counts.waiting() == 0) {
    return "waiting for more, though the input has ended and every download is done";
  }
  return "waiting for a result or a signal that no thread is free to send";
}

}  // namespace

Run judge_return(const Return& call, const Counts& now, const Workload& workload) {
  if (call.counts.running() > 0 || now.started > call.counts.started) {
    return {.outcome = Outcome::leaked_work,
            .detail = "It returned while its downloads were still running or yet to start."};
  }
  if (call.exception) return judge_exception(call.exception);
  const Run tally = judge_counts(now, workload);
  return tally.outcome == Outcome::ok ? judge_reply(call, workload) : tally;
}

Run judge_counts(const Counts& counts, const Workload& workload) {
  if (counts.started > counts.taken) return wrong("It downloaded an item more than once.");
  if (counts.started < counts.taken) {
    return wrong("It took " + counted(counts.taken, "item") + " and downloaded only " +
                 std::to_string(counts.started) + ".");
  }
  if (counts.id_balance != 0) return wrong("The ids it downloaded are not the ids it took.");
  const bool took_all = counts.input_ended || std::cmp_equal(counts.taken, workload.items);
  if (!took_all && workload.limit > 0) {
    return wrong("It returned after " + std::to_string(counts.taken) + " of " +
                 std::to_string(workload.items) + " items.");
  }
  return {};
}

Run judge_exception(const std::exception_ptr& exception) {
  const auto crashed = [](std::string what) {
    return Run{.outcome = Outcome::crashed, .detail = std::move(what)};
  };
  if (!exception)
    return crashed("It called std::terminate, as destroying an unjoined thread does.");
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& error) {
    const auto* system = dynamic_cast<const std::system_error*>(&error);
    if (system != nullptr && system->code() == std::errc::resource_unavailable_try_again) {
      return {.outcome = Outcome::out_of_threads,
              .detail = "The system refused to start another thread."};
    }
    return crashed(std::string("It threw an exception: ") + error.what() + ".");
  } catch (...) {
    return crashed("It threw something that is not a std::exception.");
  }
}

Run judge_thread_budget(const Workload& workload) {
  return {.outcome = Outcome::out_of_threads,
          .detail = "It reached the budget of " + std::to_string(workload.max_threads) +
                    " threads and was stopped."};
}

Run judge_deadlock(const Stage& stage, const Threads& threads) {
  const Counts counts = stage.ledger.counts();
  std::int64_t workers_gone = counts.threads_used;
  std::int64_t workers_blocked = 0;
  std::string waits;
  std::map<std::pair<std::string, std::string>, std::int64_t> others;  // By role and predicament.
  for (const ThreadId thread : threads.list()) {
    const ThreadHistory history = stage.ledger.history_of(thread);
    const std::string wait = predicament(history, counts, threads.joining(thread).has_value());
    if (history.downloads > 0) --workers_gone;
    if (thread == stage.caller) {
      waits = "the caller: " + wait + "\n";
    } else if (history.downloads > 0) {
      ++workers_blocked;
      ++others[{"worker", wait}];
    } else {
      ++others[{history.holds_input ? "producer" : "other thread", wait}];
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
  seen += counted(counts.waiting(), "item") + " waiting, " + std::to_string(counts.finished) +
          " of " + std::to_string(stage.workload.items) + " downloaded";
  return {.outcome = Outcome::deadlock,
          .detail = "It hangs with every thread blocked: " + seen + ".",
          .waits = waits};
}

void note_reply(const Return& call, bool keep_values, Run& observation) {
  observation.figures.error = error_in(call.reply);
  observation.figures.streamed = std::holds_alternative<StreamResult>(call.reply);
  if (const auto* batch = std::get_if<BatchResult>(&call.reply); keep_values) {
    observation.values = batch != nullptr && *batch ? **batch : call.values;
  }
  try {
    if (call.exception) std::rethrow_exception(call.exception);
  } catch (const DownloaderBug&) {
    observation.figures.threw_downloader_bug = true;
  } catch (...) {
    observation.figures.threw_downloader_bug = false;
  }
}

std::string counted(std::int64_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace backpressure
