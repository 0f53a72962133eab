#pragma once

#include <string>
#include <vector>

#include "compare/results.hpp"

namespace backpressure {

std::string sweep_table(const Sweep& sweep);

/// The sentence under the table.
std::string sweep_advice(const Sweep& sweep);

/// The limit, time, failures, bytes in flight and throughput of one row.
std::vector<std::string> sweep_cells(const SweepPoint& point, const Workload& workload);

}  // namespace backpressure
