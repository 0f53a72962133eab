#include "checker/judge.hpp"

#include <algorithm>
#include <cmath>
#include <system_error>

#include "checker/growth.hpp"

namespace backpressure {
namespace {

std::optional<Error> error_in(const Returned& returned) {
  if (const auto* batch = std::get_if<BatchResult>(&returned); batch != nullptr && !*batch) {
    return batch->error();
  }
  if (const auto* stream = std::get_if<StreamResult>(&returned); stream != nullptr && !*stream) {
    return stream->error();
  }
  return std::nullopt;
}

// A function that returns a result is held to the whole contract in batch.hpp.
Ending judge_result(const Stage& stage, const Counts& counts) {
  if (stage.options.faults.throwing > 0 && counts.failed > 0) return Ending::swallowed_exception;
  if (error_in(stage.returned) != expected_error(counts, stage.workload))
    return Ending::wrong_error;
  if (const auto* batch = std::get_if<BatchResult>(&stage.returned)) {
    if (!*batch) return Ending::well;
    std::size_t index = 0;
    const bool right = std::cmp_equal((*batch)->size(), counts.taken) &&
                       std::ranges::all_of(**batch, [&](std::int64_t value) {
                         return value == content_of(stage.workload.id_at(index++));
                       });
    return right ? Ending::well : Ending::wrong_values;
  }
  const bool right =
      !stage.streamed_wrong_value && stage.counts_at_return.delivered == counts.taken;
  return right ? Ending::well : Ending::wrong_values;
}

}  // namespace

Outcome outcome_of(Ending ending) {
  if (ending == Ending::well) return Outcome::ok;
  if (ending <= Ending::silent) return Outcome::inconclusive;
  if (ending <= Ending::no_more_threads) return Outcome::out_of_threads;
  if (ending <= Ending::wrong_values) return Outcome::wrong_result;
  if (ending == Ending::leaked_work) return Outcome::leaked_work;
  if (ending <= Ending::hang_with_timers) return Outcome::deadlock;
  return ending == Ending::unseen ? Outcome::needs_linux : Outcome::crashed;
}

std::optional<Error> expected_error(const Counts& counts, const Workload& workload) {
  if (workload.limit <= 0) return invalid_limit;
  if (!counts.first_failed) return std::nullopt;
  const auto negative = std::ranges::find_if(workload.ids, [](std::int64_t id) { return id < 0; });
  const auto position = static_cast<std::size_t>(negative - workload.ids.begin());
  return Error{.kind = ErrorKind::download_failed,
               .index = workload.ids.empty() ? *counts.first_failed : position};
}

Ending judge_return(const Stage& stage) {
  const Counts counts = stage.ledger.counts();
  if (stage.counts_at_return.running() > 0 || counts.started > stage.counts_at_return.started) {
    return Ending::leaked_work;
  }
  if (counts.waiting() < 0) return Ending::repeated_item;
  // A function that returns void may stop at a failure, by returning or by throwing.
  const bool may_stop = std::holds_alternative<VoidFunction>(stage.subject) && counts.failed > 0;
  if (stage.exception && !may_stop) return judge_exception(stage.exception).first;
  if (counts.waiting() > 0) return may_stop ? Ending::well : Ending::dropped_items;
  const bool stalled = stage.options.faults.stall == Stall::every_item;
  if (stalled && counts.refused > 0 && counts.started == 0) return Ending::refused_everything;
  if (counts.id_balance != 0) return Ending::other_ids;
  const bool took_all = counts.input_ended || std::cmp_equal(counts.taken, stage.workload.items);
  if (!took_all && stage.workload.limit > 0 && !may_stop) return Ending::stopped_early;
  if (std::holds_alternative<std::monostate>(stage.returned)) return Ending::well;
  return judge_result(stage, counts);
}

std::pair<Ending, std::string> judge_exception(const std::exception_ptr& exception) {
  if (!exception) return {Ending::terminated, ""};
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& error) {
    const auto* system = dynamic_cast<const std::system_error*>(&error);
    const bool no_thread =
        system != nullptr && system->code() == std::errc::resource_unavailable_try_again;
    return {no_thread ? Ending::no_more_threads : Ending::threw, error.what()};
  } catch (...) {
    return {Ending::threw, ""};
  }
}

void judge_long_run(const Peaks& peaks, Figures& figures) {
  if (peaks.half.items == 0) return;
  const auto threads = [](const Peaks::Reading& at) { return std::max(at.peak.live, at.unjoined); };
  if (threads_pile_up(threads(peaks.half), threads(peaks.full))) {
    figures.threads_piled_up = true;
    figures.unjoined = peaks.full.unjoined > 2 * peaks.full.peak.live;
  }
  figures.bytes_per_finished_item = bytes_per_item(peaks);
}

std::vector<std::int64_t> note_returned(const Stage& stage, Figures& figures) {
  figures.error = error_in(stage.returned);
  figures.streamed = std::holds_alternative<StreamResult>(stage.returned);
  try {
    if (stage.exception) std::rethrow_exception(stage.exception);
  } catch (const DownloaderBug&) {
    figures.threw_downloader_bug = true;
  } catch (...) {
    figures.threw_downloader_bug = false;
  }
  const auto* batch = std::get_if<BatchResult>(&stage.returned);
  return stage.options.keep_values && batch != nullptr && *batch ? **batch : stage.streamed;
}

std::vector<Blocked> blocked_threads(const Stage& stage, std::int64_t threads) {
  std::vector<Blocked> blocked;
  census::for_each([&](const census::Thread& thread) {
    const bool is_caller = &thread == &stage.ledger.caller();
    if (!is_caller && thread.downloads == 0 && !thread.holds_input && !thread.joining) return;
    blocked.push_back({.is_caller = is_caller,
                       .has_downloaded = thread.downloads > 0,
                       .holds_input = thread.holds_input,
                       .joining = thread.joining});
  });
  blocked.resize(std::max(blocked.size(), static_cast<std::size_t>(threads)));
  return blocked;
}

}  // namespace backpressure
