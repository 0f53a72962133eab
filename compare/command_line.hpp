#pragma once

#include <string>
#include <vector>

namespace backpressure {

/// Runs the program. `words` are its arguments, without its name. Returns the exit status: 0 done,
/// 1 a batch or a check failed, 2 bad usage.
int run_program(std::vector<std::string> words);

}  // namespace backpressure
