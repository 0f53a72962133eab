#pragma once

#include <cstdint>

#include "compare/results.hpp"
#include "compare/views/records.hpp"

namespace backpressure {

/// One recorded run of each of several catalog strategies, on one workload.
using Runs = Overload;

enum class Curves : std::uint8_t {
  counts,  ///< Running, live and waiting. Costs follow if items have a size or a timeout.
  costs,   ///< Memory and response time.
};

/// What the page needs to replay `runs` side by side, on one clock and one scale. The type `Replay`
/// in page.js describes the result.
Json replay_record(const Runs& runs, Curves curves);

}  // namespace backpressure
