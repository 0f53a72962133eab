#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "common/world/workload.hpp"

namespace backpressure {

struct WorkloadFlag {
  std::string_view name;
  std::string_view example;
  std::string_view help;
  void (*apply)(Workload& workload, std::string_view name, const std::string& text);
};

/// The flags that describe a workload, the same for every command.
std::span<const WorkloadFlag> workload_flags();

/// The text of each flag that was given, by its name.
using GivenFlags = std::map<std::string, std::string, std::less<>>;

/// The default workload, changed by `flags`. Throws UsageError.
Workload parse_workload(const GivenFlags& given);

/// Throws UsageError if the parts of `workload` do not fit together.
void validate(const Workload& workload);

/// For example "100 downloads of 3 s each, limit 4". `with_limit` is false for a sweep.
std::string describe(const Workload& workload, bool with_limit = true);

}  // namespace backpressure
