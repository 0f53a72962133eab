#pragma once

#include <string>
#include <vector>

#include "compare/cli/request.hpp"

namespace backpressure {

using Command = int (*)(const Request&);

/// Fills in `request` from the program's arguments, and returns the command to call with it. That
/// is null if they ask for help or the version, which this prints. Throws UsageError.
Command parse_command_line(std::vector<std::string> words, Request& request);

}  // namespace backpressure
