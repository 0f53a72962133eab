#pragma once

#include <string_view>

namespace backpressure {

/// The line of a strategy's `source` that decides its verdict, counted from 1, or 0 if that is not
/// known. It is known for a headline strategy until it is edited, and for a pitfall until it
/// passes.
int deciding_line(std::string_view source, bool passes);

}  // namespace backpressure
