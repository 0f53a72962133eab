#include "compare/views/remarks.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace backpressure {
namespace {

using Words = std::vector<std::string>;

Words words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

bool is_number(const std::string& word) {
  return word.find_first_not_of("0123456789.") == std::string::npos && !word.ends_with('.');
}

// `texts` differ only in their numbers.
std::string with_ranges(const std::vector<Words>& texts) {
  Words merged = texts[0];
  for (std::size_t i = 0; i < merged.size(); ++i) {
    if (!is_number(merged[i])) continue;
    const auto [low, high] =
        std::ranges::minmax(texts, {}, [i](const Words& text) { return std::stod(text[i]); });
    if (low[i] != high[i]) merged[i] = low[i] + " to " + high[i];
  }
  return fmt::to_string(fmt::join(merged, " "));
}

}  // namespace

std::string Remark::subject() const {
  if (names.size() == 1) return names[0];
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::vector<Remark> said_once(std::vector<Remark> remarks) {
  const bool ranges = remarks.size() > most_rows_of_a_short_table;
  const auto same_word = [&](const std::string& a, const std::string& b) {
    return a == b || (ranges && is_number(a) && is_number(b));
  };
  for (auto first = remarks.begin(); first != remarks.end(); ++first) {
    std::vector<Words> texts{words_of(first->text)};
    for (auto other = first + 1; other != remarks.end();) {
      if (!std::ranges::equal(texts[0], words_of(other->text), same_word)) {
        ++other;
        continue;
      }
      first->names.push_back(other->names.at(0));
      texts.push_back(words_of(other->text));
      other = remarks.erase(other);
    }
    if (texts.size() > 1) first->text = with_ranges(texts);
  }
  return remarks;
}

}  // namespace backpressure
