#pragma once

#include <string>

#include "compare/results.hpp"
#include "compare/views/text.hpp"

namespace backpressure {

/// The row's most telling run, which must be recorded: its quantities over time, a lane for each
/// item or group of items, who waits for what if it hangs, and the verdict. There are as many lanes
/// as fit `screen` together with a prompt above and below.
std::string timeline(const Row& row, const Workload& workload, Screen screen);

}  // namespace backpressure
