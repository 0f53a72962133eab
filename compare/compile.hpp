#pragma once

#include <string>
#include <vector>

#include "checker/subject.hpp"
#include "compare/scratch_folder.hpp"

namespace backpressure {

/// Builds a reader's source file into a program that the checker can run, inside `folder`. The
/// compiler's messages go to standard error. Throws UsageError.
Program compile(const std::string& file, const std::vector<std::string>& compiler_flags,
                const ScratchFolder& folder);

}  // namespace backpressure
