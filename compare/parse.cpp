#include "compare/parse.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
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

// A number times the unit that follows it.
std::optional<double> quantity(std::string_view text, Units units) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  const std::string unit = normalised({rest, text.end()});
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

std::int64_t parse_id(std::string_view text) {
  const std::string_view digits = text.starts_with('+') ? text.substr(1) : text;
  std::int64_t id = 0;
  const auto [rest, error] = std::from_chars(digits.begin(), digits.end(), id);
  if (error != std::errc() || rest != digits.end()) reject("an id", text, "a 64-bit whole number");
  if (id > std::numeric_limits<std::int64_t>::max() / 2) {
    throw UsageError(fmt::format("id {} is too large: its double overflows 64 bits", id));
  }
  return id;
}

Duration parse_duration(std::string_view flag, std::string_view text) {
  const auto value = quantity(normalised(text), {{"", 1e9},
                                                 {"ns", 1},
                                                 {"us", 1e3},
                                                 {"µs", 1e3},
                                                 {"μs", 1e3},
                                                 {"ms", 1e6},
                                                 {"s", 1e9},
                                                 {"sec", 1e9},
                                                 {"m", 60e9},
                                                 {"min", 60e9},
                                                 {"h", 3600e9}});
  if (!value || *value < 0 || *value > 24 * 3600e9) {
    reject(flag, text, "a duration from 0 to 24h, such as 3s, 2.5s or 250ms");
  }
  return Duration(std::llround(*value));
}

std::uint64_t parse_size(std::string_view flag, std::string_view text) {
  const auto value = quantity(without_grouping(normalised(text)), {{"", 1},
                                                                   {"b", 1},
                                                                   {"k", 1e3},
                                                                   {"kb", 1e3},
                                                                   {"m", 1e6},
                                                                   {"mb", 1e6},
                                                                   {"g", 1e9},
                                                                   {"gb", 1e9},
                                                                   {"tb", 1e12},
                                                                   {"kib", 0x1p10},
                                                                   {"mib", 0x1p20},
                                                                   {"gib", 0x1p30}});
  if (!value || *value < 0 || *value > 1e12) {
    reject(flag, text, "a size from 0 to 1TB, such as 1MB or 64KiB");
  }
  return static_cast<std::uint64_t>(std::llround(*value));
}

double parse_share(std::string_view flag, std::string_view text) {
  const auto value = quantity(normalised(text), {{"", 1}, {"%", 0.01}});
  if (!value || *value < 0 || *value > 1) reject(flag, text, "from 0 to 1, such as 0.5 or 50%");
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
