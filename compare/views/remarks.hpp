#pragma once

#include <string>
#include <vector>

// The sentences that go with a table.
namespace backpressure {

/// What there is to say about one row, or about several alike.
struct Remark {
  std::vector<std::string> names;
  std::string text;

  /// "a", "a and b", or "a, b and c".
  [[nodiscard]] std::string subject() const;
};

/// With more rows than this, a table and its sentences do not fit one screen. The sentences then
/// come first, so that the table is what stays in sight.
inline constexpr std::size_t most_rows_of_a_short_table = 6;

/// Takes a remark for each row, and merges those with the same text. For a long table it also
/// merges texts that differ only in their numbers, which become ranges: "after 4 to 6 items".
std::vector<Remark> said_once(std::vector<Remark> remarks);

}  // namespace backpressure
