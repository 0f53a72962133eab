#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/world/clock.hpp"

// Values as people type them. Each parse_ function throws UsageError, with `flag` in the message.
// Each spell_ function gives text that parses back to the same value.
namespace backpressure {

/// The user's mistake, in one line. The program exits with status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr std::int64_t most_items = 10'000'000;

/// Decimal. Thousands may be grouped (1,000 or 1_000) or abbreviated (1k, 1M, 1e6).
std::int64_t parse_count(std::string_view flag, std::string_view text, std::int64_t least,
                         std::int64_t most);

/// From 1 to a million. The message starts with `invalid limit`.
int parse_limit(std::string_view flag, std::string_view text);

/// A list of limits, sorted and without repeats.
std::vector<int> parse_limits(std::string_view flag, const std::vector<std::string>& arguments);

/// Positions of items, such as `3,7` or `0-15`, sorted and without repeats.
std::vector<std::size_t> parse_indexes(std::string_view flag, std::string_view text);
std::string spell_indexes(const std::vector<std::size_t>& indexes);

/// A decimal id whose double fits in 64 bits.
std::int64_t parse_id(std::string_view text);

/// `3s`, `2.5s`, `250ms`, `50us`, `2m`, `1h`, or a bare number of seconds. At most a day.
Duration parse_duration(std::string_view flag, std::string_view text);
std::string spell_duration(Duration duration);

/// `1MB`, `64KiB`, or a bare number of bytes. At most a terabyte.
std::uint64_t parse_size(std::string_view flag, std::string_view text);
std::string spell_size(std::uint64_t bytes);

/// `0.5` or `50%`. From 0 to 1.
double parse_share(std::string_view flag, std::string_view text);

/// Items a second, such as `2` or `0.5`. More than 0, and at most a billion.
double parse_rate(std::string_view flag, std::string_view text);

/// The position of `text` among `choices`, whatever its letter case.
std::size_t parse_choice(std::string_view flag, std::string_view text,
                         const std::vector<std::string_view>& choices);

/// The words of `arguments`, which commas (Chinese ones too), semicolons or spaces separate.
std::vector<std::string> split_list(const std::vector<std::string>& arguments);

/// In lower case, without surrounding space.
std::string normalised(std::string_view text);

/// In quotes, with anything that could break the line or steer a terminal escaped.
std::string in_quotes(std::string_view text);

}  // namespace backpressure
