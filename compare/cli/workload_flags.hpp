#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/world/workload.hpp"

namespace backpressure {

/// A flag, and the one field of a Workload that it stands for.
struct WorkloadFlag {
  std::string name;
  std::string help;
  std::function<void(Workload&, std::string_view text)> set;  ///< Throws UsageError.
  std::function<std::string(const Workload&)> spell;          ///< The text that `set` would take.
};

const std::vector<WorkloadFlag>& workload_flags();

/// Throws UsageError if the parts of `workload` do not fit together.
void validate(const Workload& workload);

/// A line to paste into a shell: `./run`, `words`, and the flags in which `workload` differs from
/// the default one.
std::string command_line_for(std::vector<std::string> words, const Workload& workload,
                             const std::vector<std::string>& compiler_flags = {});

}  // namespace backpressure
