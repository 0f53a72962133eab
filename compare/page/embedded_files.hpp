#pragma once

#include <string_view>

namespace backpressure {

/// The text, as it was when the program was built, of a strategy's source or a part of the report
/// page. `path` is from the repository's root. Empty for any other file.
std::string_view embedded_file(std::string_view path);

}  // namespace backpressure
