#pragma once

#include <string>
#include <vector>

#include "compare/results.hpp"
#include "compare/views/remarks.hpp"

namespace backpressure {

/// What became of the items in one run, in plain sentences that follow from its figures.
std::string overload_sentence(const Run& run, const Workload& workload);

/// Those sentences, once for each kind of row.
std::vector<Remark> overload_remarks(const Overload& overload);

/// The workload, the table and those remarks.
std::string overload_table(const Overload& overload);

}  // namespace backpressure
