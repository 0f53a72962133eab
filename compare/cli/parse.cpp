#include "compare/cli/parse.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <limits>
#include <optional>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace backpressure {
namespace {

using Units = std::initializer_list<std::pair<std::string_view, double>>;

// Removes the separators of 1,000,000 and 1_000. Those of "1,5" stay, and make it no number.
std::string without_grouping(std::string text) {
  const auto is_digit = [&](std::size_t i) {
    return i < text.size() && std::isdigit(static_cast<unsigned char>(text[i])) != 0;
  };
  if (text.starts_with("0,")) return text;  // A decimal comma.
  for (std::size_t i = 1; i < text.size(); ++i) {
    const bool separator = std::string_view(",_' ").contains(text[i]) && is_digit(i - 1);
    if (separator && is_digit(i + 1) && is_digit(i + 2) && is_digit(i + 3) && !is_digit(i + 4)) {
      text.erase(i, 1);
    }
  }
  return text;
}

// A number times the unit that follows it. CLI::AsNumberWithUnit cannot do this job: with integers
// it rejects 2.5s, and with doubles it keeps six digits, so that 1MiB becomes 1048580 bytes.
std::optional<double> quantity(std::string_view text, Units units) {
  const std::string digits(text.substr(0, text.find_first_not_of("0123456789.e+-")));
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  if (digits.empty() || *end != '\0' || !std::isfinite(number)) return std::nullopt;
  const std::string unit = normalised(text.substr(digits.size()));
  for (const auto& [name, factor] : units) {
    if (unit == name) return number * factor;
  }
  return std::nullopt;
}

[[noreturn]] void reject(std::string_view flag, std::string_view text, std::string_view wanted) {
  throw UsageError(fmt::format("{} must be {}, not {}", flag, wanted, in_quotes(text)));
}

}  // namespace

std::int64_t parse_count(std::string_view flag, std::string_view text, std::int64_t least,
                         std::int64_t most) {
  const auto value =
      quantity(without_grouping(normalised(text)), {{"", 1}, {"k", 1e3}, {"m", 1e6}});
  if (!value || std::abs(*value - std::round(*value)) > 1e-6 ||
      *value < static_cast<double>(least) || *value > static_cast<double>(most)) {
    reject(flag, text, fmt::format("a whole number from {} to {}", least, most));
  }
  return std::llround(*value);
}

int parse_limit(std::string_view flag, std::string_view text) {
  return static_cast<int>(parse_count(fmt::format("invalid limit: {}", flag), text, 1, 1'000'000));
}

std::vector<int> parse_limits(std::string_view flag, const std::vector<std::string>& arguments) {
  std::set<int> limits;
  for (const std::string& word : split_list(arguments)) limits.insert(parse_limit(flag, word));
  if (limits.empty()) throw UsageError(fmt::format("invalid limit: {} needs at least one", flag));
  return {limits.begin(), limits.end()};
}

std::vector<std::size_t> parse_indexes(std::string_view flag, std::string_view text) {
  const auto index = [&](std::string_view word) {
    return static_cast<std::size_t>(parse_count(flag, word, 0, most_items - 1));
  };
  std::set<std::pair<std::size_t, std::size_t>> ranges;
  for (const std::string& word : split_list({std::string(text)})) {
    const std::size_t dash = word.ends_with('-') ? std::string::npos : word.find('-', 1);
    const std::size_t first = index(word.substr(0, dash));
    const std::size_t last = dash == std::string::npos ? first : index(word.substr(dash + 1));
    if (last < first) reject(flag, word, "a range from low to high, such as 0-15");
    ranges.emplace(first, last);
  }
  if (ranges.empty()) throw UsageError(fmt::format("{} needs at least one index", flag));
  std::vector<std::size_t> indexes;
  for (auto [next, last] : ranges) {
    if (!indexes.empty()) next = std::max(next, indexes.back() + 1);
    while (next <= last) indexes.push_back(next++);
  }
  return indexes;
}

std::string spell_indexes(const std::vector<std::size_t>& indexes) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < indexes.size(); first = ++last) {
    while (last + 1 < indexes.size() && indexes[last + 1] == indexes[last] + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ",", indexes[first]);
    if (last > first) text += fmt::format("-{}", indexes[last]);
  }
  return text;
}

std::int64_t parse_id(std::string_view text) {
  const std::string digits(text.substr(text.starts_with('+') && !text.contains('-') ? 1 : 0));
  std::int64_t id = 0;
  const char* end = digits.data() + digits.size();
  const auto [rest, error] = std::from_chars(digits.data(), end, id);
  if (error != std::errc() || rest != end) reject("an id", text, "a 64-bit whole number");
  if (id > std::numeric_limits<std::int64_t>::max() / 2) {
    throw UsageError(fmt::format("id {} is too large: its double overflows 64 bits", id));
  }
  return id;
}

Duration parse_duration(std::string_view flag, std::string_view text) {
  // clang-format off
  const auto value = quantity(normalised(text), {
      {"", 1e9}, {"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3}, {"ms", 1e6}, {"s", 1e9},
      {"sec", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}});
  // clang-format on
  if (!value || *value < 0 || *value > 24 * 3600e9) {
    reject(flag, text, "a duration from 0 to 24h, such as 3s, 2.5s or 250ms");
  }
  return Duration(std::llround(*value));
}

std::string spell_duration(Duration duration) { return fmt::format("{}s", to_seconds(duration)); }

std::uint64_t parse_size(std::string_view flag, std::string_view text) {
  // clang-format off
  const auto value = quantity(without_grouping(normalised(text)), {
      {"", 1}, {"b", 1}, {"k", 1e3}, {"kb", 1e3}, {"m", 1e6}, {"mb", 1e6}, {"g", 1e9}, {"gb", 1e9},
      {"tb", 1e12}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}});
  // clang-format on
  if (!value || *value < 0 || *value > 1e12) {
    reject(flag, text, "a size from 0 to 1TB, such as 1MB or 64KiB");
  }
  return static_cast<std::uint64_t>(std::llround(*value));
}

std::string spell_size(std::uint64_t bytes) {
  return bytes % 1'000'000 == 0 && bytes > 0 ? fmt::format("{}MB", bytes / 1'000'000)
                                             : fmt::to_string(bytes);
}

double parse_share(std::string_view flag, std::string_view text) {
  const auto value = quantity(normalised(text), {{"", 1}, {"%", 0.01}});
  if (!value || *value < 0 || *value > 1) reject(flag, text, "from 0 to 1, such as 0.5 or 50%");
  return *value;
}

double parse_rate(std::string_view flag, std::string_view text) {
  const auto value =
      quantity(without_grouping(normalised(text)), {{"", 1}, {"/s", 1}, {"k", 1e3}, {"m", 1e6}});
  if (!value || *value <= 0 || *value > 1e9) {
    reject(flag, text, "a number of items a second, above 0 and at most 1e9");
  }
  return *value;
}

std::size_t parse_choice(std::string_view flag, std::string_view text,
                         const std::vector<std::string_view>& choices) {
  const auto found = std::ranges::find(choices, normalised(text));
  if (found == choices.end())
    reject(flag, text, fmt::format("one of {}", fmt::join(choices, ", ")));
  return static_cast<std::size_t>(found - choices.begin());
}

std::vector<std::string> split_list(const std::vector<std::string>& arguments) {
  std::vector<std::string> words;
  for (const std::string& argument : arguments) {
    bool in_word = false;
    for (std::string_view rest = argument; !rest.empty();) {
      const bool wide = rest.starts_with("，") || rest.starts_with("、");
      const bool separator = wide || std::string_view(",; \t\r\n").contains(rest.front());
      if (!separator && !in_word) words.emplace_back();
      if (!separator) words.back() += rest.front();
      in_word = !separator;
      rest.remove_prefix(wide ? std::string_view("，").size() : 1);
    }
  }
  return words;
}

std::string normalised(std::string_view text) {
  const auto is_space = [](unsigned char c) { return std::isspace(c) != 0; };
  while (!text.empty() && is_space(static_cast<unsigned char>(text.front()))) text.remove_prefix(1);
  while (!text.empty() && is_space(static_cast<unsigned char>(text.back()))) text.remove_suffix(1);
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string in_quotes(std::string_view text) { return fmt::format("{:?}", text); }

}  // namespace backpressure
