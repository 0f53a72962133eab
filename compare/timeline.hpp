#pragma once

#include <cstddef>
#include <string>

#include "checker/run.hpp"

namespace backpressure {

/// A recorded run in `width` columns: running, live and waiting over time, then a lane for each
/// item or group of items, then who waits for what if it hangs.
std::string timeline(const Run& run, std::size_t width);

}  // namespace backpressure
