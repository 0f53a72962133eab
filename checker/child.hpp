#pragma once

#include <optional>

#include "checker/subject.hpp"

namespace backpressure {

/// Whether this process was started for a run.
bool is_child();

/// Carries out the run that the parent asks for: of `own_subject`, or else of the function that the
/// parent names. The subject runs on this thread, and a second thread watches it.
[[noreturn]] void serve(const std::optional<Subject>& own_subject);

}  // namespace backpressure
