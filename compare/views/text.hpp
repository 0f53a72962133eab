#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "checker/run.hpp"

// The pieces that the views are made of.
namespace backpressure {

inline constexpr std::size_t page_width = 80;

struct Screen {
  std::size_t width = page_width;
  std::size_t height = 24;
};

/// "75 s", "2.5 s", "250 ms".
std::string format_seconds(double seconds);

/// "1 MB", "65.5 kB".
std::string format_bytes(std::uint64_t bytes);

/// Three significant digits or all of the whole part, and never an exponent.
std::string format_number(double value);

/// "out of threads" for Outcome::out_of_threads, and so on.
std::string outcome_in_words(Outcome outcome);

/// `count`, or "?" if `run` was cut short.
std::string format_count(const Run& run, std::int64_t count);

/// The peak of live threads, or "≥2048" if `run` was stopped at the thread budget.
std::string format_threads(const Run& run, const Workload& workload);

/// The checker's `detail`. If `run` was stopped at the thread budget, this adds when that was.
std::string explained(const std::string& detail, const Run& run);

/// For example "100 downloads of 3 s, limit 4". `with_limit` is false for a sweep.
std::string describe(const Workload& workload, bool with_limit = true);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// `share` of `width` columns, filled.
std::string bar(double share, std::size_t width);

/// Columns that `text` takes on a terminal. Colour takes none.
std::size_t width_of(std::string_view text);

/// Lines of at most `width`, each ended by a newline; all but the first start with `indent`. A
/// `./run` command between two newlines keeps a line to itself, whole, so that it can be pasted.
std::string wrap(std::string_view text, std::size_t indent = 0, std::size_t width = page_width);

/// Rows of cells in columns. `alignment` has an `l` or an `r` for each. If they do not fit the
/// page, each row's first cell gets a line of its own.
std::string tabulate(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

struct Column {
  char alignment;
  std::vector<std::string> cells;  ///< The heading is the first.
};
std::string tabulate(const std::vector<Column>& columns);

/// A column with `cell(row)` for each of `rows`.
Column column(std::string heading, const auto& rows, const auto& cell, char alignment = 'r') {
  Column result{alignment, {std::move(heading)}};
  for (const auto& row : rows) result.cells.push_back(std::invoke(cell, row));
  return result;
}

enum class Tone : std::uint8_t { good, bad, doubtful };

/// `text` in colour. `print_view` removes the colour where it is not wanted.
std::string toned(std::string_view text, Tone tone);
std::string without_colour(std::string_view text);

}  // namespace backpressure
