#pragma once

#include <string>
#include <vector>

#include "compare/page/replay.hpp"
#include "compare/results.hpp"

namespace backpressure {

/// One of the checker's scenarios, with the strategies that went wrong in it.
struct Mishap {
  std::string circumstance;  ///< Completes "When ...".
  Runs runs;
};

/// All that the page shows. The rows must be of catalog strategies, and recorded.
struct Report {
  Comparison batch;
  std::vector<Mishap> mishaps;
  Overload overload;  ///< It may have no rows.
  Sweep sweep;
};

/// The report as one HTML file, with its style, its script and its data inside.
std::string report_page(const Report& report);

}  // namespace backpressure
