#pragma once

#include <string>
#include <string_view>

#include "compare/results.hpp"

namespace backpressure {

/// The table, its legend, and a sentence for each row.
std::string verdict_table(const Comparison& comparison);

/// "passes", "fails", or the outcome in words if that is not `ok`.
std::string verdict_word(const Verdict& verdict);

/// The name, that word, and what was seen.
std::string verdict_sentence(const Row& row);

/// The page that explains a verdict that does not pass.
std::string_view lesson_for(const Verdict& verdict);

struct Footnote {
  std::string claim;
  std::string command;

  /// Both, after a blank line. Empty if there is no claim.
  [[nodiscard]] std::string text() const;
};

/// Says that the gate or the token pool passes when it is rewired, if the comparison shows both
/// that and the headline form failing. Otherwise empty.
Footnote footnote(const Comparison& comparison);

}  // namespace backpressure
