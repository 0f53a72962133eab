#pragma once

#include <string>

#include "compare/results.hpp"

namespace backpressure {

/// The report as one HTML file, with its style, its script and its data inside. The rows must be
/// of catalog strategies, and recorded.
std::string report_page(const Comparison& batch, const Sweep& sweep);

}  // namespace backpressure
