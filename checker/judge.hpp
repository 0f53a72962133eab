#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "checker/peaks.hpp"
#include "checker/run.hpp"
#include "checker/stage.hpp"

// Decides how a run has ended. The English for each decision is in words.cpp.
namespace backpressure {

Outcome outcome_of(Ending ending);

/// What a function that keeps the batch contract returns, if that is an error.
std::optional<Error> expected_error(const Counts& counts, const Workload& workload);

/// The subject has returned, and its threads have since come to rest.
Ending judge_return(const Stage& stage);

/// The ending, and the exception's own message. `exception` is null if std::terminate was called
/// for another reason.
std::pair<Ending, std::string> judge_exception(const std::exception_ptr& exception);

/// Notes what has grown between the last two readings of finished items.
void judge_long_run(const Peaks& peaks, Figures& figures);

/// Notes what the subject returned or threw, and gives its values if they are to be kept.
std::vector<std::int64_t> note_returned(const Stage& stage, Figures& figures);

/// What a thread in a deadlock was last seen to do.
struct Blocked {
  bool is_caller = false;
  bool has_downloaded = false;
  bool holds_input = false;
  bool joining = false;
};

/// One for each of the subject's `threads`, with the caller's among them.
std::vector<Blocked> blocked_threads(const Stage& stage, std::int64_t threads);

}  // namespace backpressure
