#pragma once

#include <cstdint>
#include <exception>
#include <string>

#include "checker/experiment.hpp"
#include "checker/linux/threads.hpp"
#include "checker/run.hpp"

// The ways a run can end, each turned into an outcome and a sentence that says what was seen.
namespace backpressure {

/// The subject has returned, and `now` is what has happened since.
Run judge_return(const Return& call, const Counts& now, const Workload& workload);

/// Whether every item was downloaded exactly once.
Run judge_counts(const Counts& counts, const Workload& workload);

/// `exception` is null if std::terminate was called for another reason.
Run judge_exception(const std::exception_ptr& exception);

Run judge_thread_budget(const Workload& workload);

/// The process is at rest, the subject has not returned, and no timer is pending.
Run judge_deadlock(const Stage& stage, const Threads& threads);

/// Copies what the subject returned into `observation`.
void note_reply(const Return& call, bool keep_values, Run& observation);

/// "1 item", "2 items".
std::string counted(std::int64_t count, const std::string& noun);

}  // namespace backpressure
