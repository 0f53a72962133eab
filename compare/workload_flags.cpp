#include "compare/workload_flags.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include <fmt/format.h>

#include "compare/parse.hpp"
#include "compare/text.hpp"

namespace backpressure {
namespace {

constexpr std::int64_t most_items = 10'000'000;

std::size_t count(std::string_view name, std::string_view text, std::int64_t least,
                  std::int64_t most) {
  return static_cast<std::size_t>(parse_count(name, text, least, most));
}

using W = Workload&;
using Name = std::string_view;
using Text = const std::string&;

void set_failing(W w, Name name, Text text) {
  for (const std::string& word : split_list({text})) {
    w.failing.push_back(count(name, word, 0, most_items - 1));
  }
  if (w.failing.empty()) throw UsageError("--fail needs at least one index");
  std::ranges::sort(w.failing);
  w.failing.erase(std::ranges::unique(w.failing).begin(), w.failing.end());
}

constexpr std::array flags = std::to_array<WorkloadFlag>({
    {"--items", "100", "How many downloads, at most 10,000,000",
     [](W w, Name n, Text t) { w.items = count(n, t, 0, most_items); }},
    {"--limit", "4", "How many may run at once",
     [](W w, Name n, Text t) { w.limit = parse_limit(n, t); }},
    {"--latency", "3s", "How long each takes",
     [](W w, Name n, Text t) { w.latency = parse_duration(n, t); }},
    {"--period", "1s", "Time between tokens, for the rate limits",
     [](W w, Name n, Text t) { w.period = parse_duration(n, t); }},
    {"--burst", "10", "Tokens that the bucket holds",
     [](W w, Name n, Text t) { w.burst = static_cast<int>(count(n, t, 1, most_items)); }},
    {"--clock", "simulated", "simulated or real",
     [](W w, Name n, Text t) {
       w.clock = static_cast<ClockKind>(parse_choice(n, t, {"simulated", "real"}));
     }},
    {"--max-threads", "2048", "Stop a run that reaches this many threads",
     [](W w, Name n, Text t) { w.max_threads = count(n, t, 1, 20'000); }},
    {"--fail", "INDEX,...", "Make these items fail, counted from 0", set_failing},
    {"--traffic", "steady", "steady, or bursty: 2 x limit items, 5 x latency apart",
     [](W w, Name n, Text t) {
       w.traffic = static_cast<Traffic>(parse_choice(n, t, {"steady", "bursty"}));
     }},
    {"--jitter", "SHARE", "Vary each latency: 0.5 is up to 50% either way",
     [](W w, Name n, Text t) { w.jitter = parse_share(n, t); }},
    {"--seed", "1", "Fixes the jitter",
     [](W w, Name n, Text t) { w.seed = count(n, t, 0, 1'000'000'000'000'000); }},
    {"--connections", "N", "A connection pool: further calls wait",
     [](W w, Name n, Text t) { w.connections = count(n, t, 1, most_items); }},
    {"--remote-rate", "N", "Calls accepted in a second: further calls fail",
     [](W w, Name n, Text t) { w.remote_rate = count(n, t, 1, most_items); }},
    {"--body-size", "SIZE", "Size of each download, such as 1MB",
     [](W w, Name n, Text t) { w.body_size = parse_size(n, t); }},
});

}  // namespace

std::span<const WorkloadFlag> workload_flags() { return flags; }

Workload parse_workload(const GivenFlags& given) {
  Workload workload;
  for (const WorkloadFlag& flag : flags) {
    if (const auto found = given.find(flag.name); found != given.end()) {
      flag.apply(workload, flag.name, found->second);
    }
  }
  validate(workload);
  return workload;
}

void validate(const Workload& workload) {
  if (!workload.failing.empty() && workload.failing.back() >= workload.items) {
    throw UsageError(fmt::format("--fail {} is past the last of {} items, which count from 0",
                                 workload.failing.back(), workload.items));
  }
  if (workload.period == Duration::zero()) throw UsageError("--period must be more than 0");
  const double longest_step = to_seconds((5 * workload.latency) + workload.period);
  const double steps = static_cast<double>(workload.items) + workload.burst;
  if (steps * longest_step > to_seconds(end_of_stall) / 2) {
    throw UsageError(
        "this workload could outlast the clock's 100 years: lower --items, --burst, "
        "--latency or --period");
  }
}

std::string describe(const Workload& workload, bool with_limit) {
  std::string text =
      fmt::format("{} download{} of {}", workload.items, workload.items == 1 ? "" : "s",
                  format_seconds(to_seconds(workload.latency)));
  if (workload.jitter != 0) text += fmt::format(" ± {:g}%", 100 * workload.jitter);
  if (with_limit) text += fmt::format(", limit {}", workload.limit);
  if (workload.traffic == Traffic::bursty) text += ", in bursts";
  if (!workload.failing.empty()) text += fmt::format(", {} failing", workload.failing.size());
  if (workload.connections != 0) text += fmt::format(", {} connections", workload.connections);
  if (workload.remote_rate != 0)
    text += fmt::format(", {} accepted a second", workload.remote_rate);
  if (workload.body_size != 0) text += fmt::format(", {} each", format_bytes(workload.body_size));
  return text +
         (workload.clock == ClockKind::real ? " (real clock)" : " (real threads, simulated clock)");
}

}  // namespace backpressure
