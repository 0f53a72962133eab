#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/world/workload.hpp"
#include "compare/catalog.hpp"

namespace backpressure {

enum class Format : std::uint8_t { table, json, csv };

/// What the command line asks for, parsed and checked. The values here are the defaults.
struct Request {
  /// A workload flag changes its own field in each of these. `report` uses them all, and every
  /// other command uses one.
  Workload batch;
  /// Unless `--connections` is given, it gets as many connections as its limit.
  Workload overload{
      .items = 600, .arrival_rate = 2, .timeout = std::chrono::seconds(10), .item_size = 1'000'000};
  /// Its server punishes too large a limit.
  Workload sweep{.connections = 16, .remote_rate = 8, .body_size = 1'000'000};

  std::vector<Strategy> strategies;  ///< Those named, or else the command's default ones.
  std::vector<int> limits{1, 2, 4, 8, 16, 32, 64};
  Format format = Format::table;
  std::string file;  ///< What `report` writes, or `check` compiles.
  std::vector<std::string> compiler_flags;
};

}  // namespace backpressure
