#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "compare/cli/request.hpp"
#include "compare/results.hpp"

// Results for other programs to read. What could not be measured is null, or an empty CSV field.
namespace backpressure {

/// `format` is json or csv.
std::string verdict_records(const Comparison& comparison, Format format);
std::string check_records(const Comparison& comparison, Format format);
std::string overload_records(const Overload& overload, Format format);
std::string sweep_records(const Sweep& sweep, Format format);

// The report page builds its data from these.
using Json = nlohmann::ordered_json;
Json to_record(const Row& row);
Json to_record(const OverloadRow& row, const Workload& workload);
Json to_record(const Sweep& sweep);
std::string dump(const Json& json, int indent);

template <class T>
Json if_known(bool known, const T& value) {
  return known ? Json(value) : Json();
}

}  // namespace backpressure
