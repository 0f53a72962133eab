#pragma once

#include <cstddef>
#include <string>

#include "compare/results.hpp"

namespace backpressure {

/// A recorded run in `width` columns: running, live and waiting over time, then a lane for each
/// item or group of items, then who waits for what if it hangs.
std::string timeline(const Row& row, const Workload& workload, std::size_t width);

}  // namespace backpressure
