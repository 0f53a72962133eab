#pragma once

#include <span>
#include <vector>

#include "compare/catalog.hpp"
#include "compare/results.hpp"

// The runs behind each table. Each function shows its progress if standard error is a terminal.
namespace backpressure {

enum class WithFootnote : bool { no, yes };

/// A verdict for each strategy, in the order given.
Comparison measure_comparison(std::span<const Strategy> strategies, const Workload& workload,
                              WithFootnote footnote, const ExamineOptions& options = {});

/// The default rows of an overload: the headline strategies, and load shedding.
std::vector<Strategy> overload_strategies();

Overload measure_overload(std::span<const Strategy> strategies, const Workload& workload,
                          const RunOptions& options = {});

/// `limits` must be sorted.
Sweep measure_sweep(const Strategy& strategy, const Workload& workload,
                    std::span<const int> limits);

}  // namespace backpressure
