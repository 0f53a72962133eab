#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "compare/sweep.hpp"
#include "compare/verdict_table.hpp"

// Results for other programs to read. What could not be measured is null, or an empty CSV field.
namespace backpressure {

enum class Format : std::uint8_t { table, json, csv };

/// `format` is json or csv.
std::string verdict_records(std::span<const Row> rows, const Workload& workload, Format format);
std::string sweep_records(const Sweep& sweep, Format format);

/// All that the report page draws, as JSON that is safe inside a script element. The rows must be
/// of catalog strategies, and recorded.
std::string report_data(std::span<const Row> rows, const Workload& workload, const Sweep& sweep);

}  // namespace backpressure
