#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "checker/examine.hpp"
#include "compare/catalog.hpp"

namespace backpressure {

/// One subject, measured.
struct Row {
  std::string name;
  Evidence evidence;
};

/// Measures each in turn, with progress on a terminal.
std::vector<Row> measure_all(std::span<const Strategy> strategies, const Workload& workload,
                             const RunOptions& options = {});

/// The table, its legend, and a sentence for each row.
std::string verdict_table(std::span<const Row> rows, const Workload& workload);

/// "passes", "fails", or the outcome in words if that is not `ok`.
std::string verdict_word(const Verdict& verdict);

/// The name, that word, and what was seen.
std::string verdict_sentence(std::string_view name, const Verdict& verdict);

struct Footnote {
  std::string claim;
  std::string command;

  /// Both, after a blank line. Empty if there is no claim.
  [[nodiscard]] std::string text() const;
};

/// If `rows` show the gate or the token pool failing, without the form in which article 2 has it:
/// says that that form passes, having measured that it does. Otherwise empty.
Footnote footnote(std::span<const Row> rows);

}  // namespace backpressure
