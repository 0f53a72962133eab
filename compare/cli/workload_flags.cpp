#include "compare/cli/workload_flags.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "compare/cli/parse.hpp"
#include "compare/views/text.hpp"

namespace backpressure {
namespace {

// How one kind of value is read from a flag, and written back.
template <class Value>
struct Syntax {
  std::function<Value(std::string_view flag, std::string_view text)> parse;
  std::function<std::string(const Value&)> spell;
};

constexpr auto spell_number = [](auto number) { return fmt::to_string(number); };

template <class Value>
Syntax<Value> count(std::int64_t least, std::int64_t most = most_items) {
  return {[=](auto flag, auto text) {
            return static_cast<Value>(parse_count(flag, text, least, most));
          },
          spell_number};
}

// The word "none" stands for 0, or for an empty value.
template <class Value>
Syntax<Value> or_none(const Syntax<Value>& syntax) {
  return {[=](auto flag, auto text) {
            return normalised(text) == "none" ? Value() : syntax.parse(flag, text);
          },
          [=](const Value& value) { return value == Value() ? "none" : syntax.spell(value); }};
}

template <class Value>
Syntax<std::optional<Value>> optional(const Syntax<Value>& syntax) {
  return {syntax.parse, [=](const auto& value) { return value ? syntax.spell(*value) : "N"; }};
}

// `names` are in the order of the enum.
template <class Enum>
Syntax<Enum> choice(const std::vector<std::string_view>& names) {
  return {[=](auto flag, auto text) { return static_cast<Enum>(parse_choice(flag, text, names)); },
          [=](Enum value) { return std::string(names.at(std::to_underlying(value))); }};
}

template <class Value>
WorkloadFlag flag(const char* name, Value Workload::* field, const Syntax<Value>& syntax,
                  const char* help) {
  return {name, help,
          [=](Workload& workload, auto text) { workload.*field = syntax.parse(name, text); },
          [=](const Workload& workload) { return syntax.spell(workload.*field); }};
}

std::string for_shell(const std::string& word) {
  const bool plain = std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("+,-./:=_").contains(static_cast<char>(c));
  });
  // zsh expands a word that starts with `=`.
  if (plain && !word.empty() && word[0] != '=') return word;
  return "'" + replace_all(word, "'", R"('\'')") + "'";
}

}  // namespace

const std::vector<WorkloadFlag>& workload_flags() {
  using W = Workload;
  using std::size_t;
  static const Syntax<Duration> duration{parse_duration, spell_duration};
  static const Syntax<std::uint64_t> size{parse_size, spell_size};
  static const std::vector flags{
      flag("--items", &W::items, count<size_t>(0), "How many downloads"),
      flag("--limit", &W::limit, {parse_limit, spell_number}, "How many may run at once"),
      flag("--latency", &W::latency, duration, "How long each takes"),
      flag("--period", &W::period, duration, "Time between tokens, for the rate limits"),
      flag("--burst", &W::burst, count<int>(1), "Tokens that the bucket holds"),
      flag("--clock", &W::clock, choice<ClockKind>({"simulated", "real"}), "simulated or real"),
      flag("--max-threads", &W::max_threads, count<size_t>(1, 20'000),
           "Stop a run that reaches this many threads"),
      flag("--fail", &W::failing, or_none<std::vector<size_t>>({parse_indexes, spell_indexes}),
           "Items that fail, counted from 0: 3,7 or 0-15"),
      flag("--traffic", &W::traffic, choice<Traffic>({"steady", "bursty"}),
           "Or bursty: 2 x limit items, 5 x latency apart"),
      flag("--jitter", &W::jitter, {parse_share, spell_number},
           "Vary each latency: 0.5 is up to 50% either way"),
      flag("--seed", &W::seed, count<std::uint64_t>(0, 1'000'000'000'000'000), "Fixes the jitter"),
      flag("--connections", &W::connections, or_none(count<size_t>(1)),
           "Size of a connection pool: further calls wait"),
      flag("--remote-rate", &W::remote_rate, or_none(count<size_t>(1)),
           "Calls accepted in a second: further calls fail"),
      flag("--body-size", &W::body_size, size, "Size of each download, such as 1MB"),
      flag("--arrival-rate", &W::arrival_rate, or_none<double>({parse_rate, spell_number}),
           "Items that arrive in a second, taken or not"),
      flag("--timeout", &W::timeout, or_none(optional(duration)),
           "An item that ends later after arriving is late"),
      flag("--item-size", &W::item_size, size, "Memory of an item that is taken and unfinished"),
      flag("--queue", &W::queue, optional(count<int>(0)),
           "Items that shedding lets wait (default: the limit)"),
  };
  return flags;
}

void validate(const Workload& workload) {
  if (!workload.failing.empty() && workload.failing.back() >= workload.items) {
    throw UsageError(fmt::format("--fail {} is past the last of {} items, which count from 0",
                                 workload.failing.back(), workload.items));
  }
  if (workload.period == Duration::zero()) throw UsageError("--period must be more than 0");
  if (workload.arrival_rate > 0 && workload.traffic == Traffic::bursty) {
    throw UsageError("--arrival-rate and --traffic bursty both say when items arrive: choose one");
  }
  const double longest_step = to_seconds((5 * workload.latency) + workload.period);
  const double steps = static_cast<double>(workload.items) + workload.burst;
  if (steps * longest_step > to_seconds(longest_run)) {
    throw UsageError(
        "this workload could outlast the clock's 100 years: lower --items, --burst, "
        "--latency or --period");
  }
  const double last_arrival =
      workload.arrival_rate > 0 ? static_cast<double>(workload.items) / workload.arrival_rate : 0;
  if (last_arrival + (steps * longest_step) > to_seconds(longest_run)) {
    throw UsageError("this workload could outlast the clock's 100 years: raise --arrival-rate");
  }
}

std::string command_line_for(std::vector<std::string> words, const Workload& workload,
                             const std::vector<std::string>& compiler_flags) {
  for (const WorkloadFlag& flag : workload_flags()) {
    const std::string value = flag.spell(workload);
    if (value != flag.spell({})) words.insert(words.end(), {flag.name, value});
  }
  if (!compiler_flags.empty()) words.emplace_back("--");
  words.insert(words.end(), compiler_flags.begin(), compiler_flags.end());
  std::string line = "./run";
  for (const std::string& word : words) line += " " + for_shell(word);
  return line;
}

}  // namespace backpressure
