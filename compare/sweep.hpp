#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "checker/run.hpp"
#include "compare/catalog.hpp"

namespace backpressure {

struct SweepPoint {
  int limit = 0;
  Outcome outcome = Outcome::ok;
  std::string detail;
  std::optional<double> seconds;     ///< Unknown unless the outcome is `ok`.
  std::optional<double> throughput;  ///< Successful downloads a second. Unknown if no time passed.
  std::int64_t failures = 0;
  std::uint64_t bytes_in_flight = 0;  ///< At the peak.
};

/// One workload at several limits.
struct Sweep {
  std::string name;
  Workload workload;
  std::vector<SweepPoint> points;
  /// The smallest limit that reaches the best throughput of those at which the remote refused
  /// nothing. Items that are made to fail do not count against a limit.
  std::optional<int> best_limit;
};

std::vector<int> default_sweep_limits();

/// The default downloads, from a server that punishes too large a limit.
Workload default_sweep_workload();

/// `limits` must be sorted.
Sweep sweep(const Strategy& strategy, const Workload& workload, std::span<const int> limits);

std::string sweep_table(const Sweep& sweep);

/// The sentence under the table.
std::string sweep_advice(const Sweep& sweep);

}  // namespace backpressure
