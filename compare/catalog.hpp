#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "checker/subject.hpp"

namespace backpressure {

struct Strategy {
  std::string_view name;  ///< `folder`, `folder/variant` or `pitfall/mistake`.
  std::string_view summary;
  Subject subject;
  /// The verdict that the tests expect, such as "passes", "deadlock" or "live grows, waiting
  /// grows". Only the tests read it: the program measures every verdict.
  std::string_view expected{};
  /// One that refuses items has no result for them, so it cannot keep the batch contract.
  enum Promise : std::uint8_t { full_batch, refuses_items } promise = full_batch;

  [[nodiscard]] bool gives_full_batch() const { return promise == full_batch; }
  [[nodiscard]] bool is_headline() const { return !name.contains('/'); }
  [[nodiscard]] bool is_pitfall() const { return name.starts_with("pitfall/"); }

  /// Its source, from the repository's root.
  [[nodiscard]] std::string file() const;
};

/// The one list of strategies, for the program, the tests and the benchmarks.
std::span<const Strategy> catalog();

std::vector<Strategy> headline_strategies();

/// Throws std::out_of_range if there is no such strategy.
const Strategy& strategy_named(std::string_view name);

}  // namespace backpressure
