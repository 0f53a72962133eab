#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "checker/examine.hpp"

// Finished measurements. measure.hpp makes them, and views/ and page/ turn them into text.
namespace backpressure {

/// One subject's verdict, and the runs behind it.
struct Row {
  std::string name;
  Evidence evidence;
};

/// A headline strategy, and the form of it that article 2 describes.
struct Rewiring {
  std::string_view headline, in_words, name;
};
inline constexpr std::array rewirings{
    Rewiring{"semaphore_gate", "the gate", "semaphore_gate/acquire_first"},
    Rewiring{"token_pool", "the token pool", "token_pool/rendezvous"}};

/// Several subjects on one workload.
struct Comparison {
  Workload workload;
  std::vector<Row> rows;
  /// For the footnote: the rewirings that `rows` lack, measured on the default workload.
  std::vector<Row> rewired{};
};

struct OverloadRow {
  std::string name;
  Run run;
};

/// One run of each subject, on a workload whose items arrive at a rate.
struct Overload {
  Workload workload;
  std::vector<OverloadRow> rows;
};

/// The most memory that the items of a run took at once.
inline std::uint64_t peak_bytes(const Figures& figures, const Workload& workload) {
  return static_cast<std::uint64_t>(figures.peak_in_memory) * workload.item_size;
}

struct SweepPoint {
  int limit = 0;
  Run run;
  std::optional<double> seconds{};     ///< Unknown unless the outcome is `ok`.
  std::optional<double> throughput{};  ///< Successes a second. Unknown if no time passed.
};

/// One subject and one workload at several limits.
struct Sweep {
  std::string name;
  Workload workload;
  std::vector<SweepPoint> points;
  /// Of the limits at which the server rejected no call, the smallest with the best throughput.
  /// Items that `--fail` names do not count against a limit.
  std::optional<int> best_limit{};
};

}  // namespace backpressure
