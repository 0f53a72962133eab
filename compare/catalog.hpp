#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/checker/subject.hpp"

namespace backpressure {

struct Strategy {
  std::string_view name;  ///< `folder`, `folder/variant` or `pitfall/mistake`.
  std::string_view summary;
  Subject subject;

  [[nodiscard]] bool is_headline() const { return !name.contains('/'); }
  [[nodiscard]] bool is_pitfall() const { return name.starts_with("pitfall/"); }

  /// Its source, from the repository's root.
  [[nodiscard]] std::string file() const;
};

/// The one list of strategies, for the program, the tests and the benchmarks.
std::span<const Strategy> catalog();

std::vector<Strategy> headline_strategies();

/// Ignores letter case, `-` for `_` and a trailing `/`, and also accepts the strategy's file.
/// Throws UsageError, listing the names, if there is no such strategy.
const Strategy& find_strategy(std::string_view name);

}  // namespace backpressure
