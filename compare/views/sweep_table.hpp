#pragma once

#include <string>

#include "compare/results.hpp"

namespace backpressure {

std::string sweep_table(const Sweep& sweep);

/// The sentence under the table.
std::string sweep_advice(const Sweep& sweep);

}  // namespace backpressure
