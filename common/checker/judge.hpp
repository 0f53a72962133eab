#pragma once

#include <cstdint>
#include <exception>
#include <string>

#include "common/checker/experiment.hpp"
#include "common/checker/linux/threads.hpp"
#include "common/checker/run.hpp"

// The ways a run can end, each turned into an outcome and a sentence that says what was seen.
namespace backpressure {

/// The subject has returned, and `now` is what has happened since.
Observation judge_return(const Return& call, const Totals& now, const Workload& workload);

/// Whether every item was downloaded exactly once.
Observation judge_counts(const Totals& totals, const Workload& workload);

/// `exception` is null if std::terminate was called for another reason.
Observation judge_exception(const std::exception_ptr& exception);

Observation judge_thread_budget(const Workload& workload);

/// The process is at rest, the subject has not returned, and no timer is pending.
Observation judge_deadlock(const Stage& stage, const Threads& threads);

/// Copies what the subject returned into `observation`.
void note_reply(const Return& call, bool keep_values, Observation& observation);

/// "1 item", "2 items".
std::string counted(std::int64_t count, const std::string& noun);

}  // namespace backpressure
