#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace backpressure {

/// The page in compare/page/, with its style, its script and `data` inside.
std::string report_page(std::string_view data);

/// Throws UsageError if `path` plainly cannot be written, so that no work is done in vain.
void require_writable(const std::filesystem::path& path);

/// Replaces the file whole or not at all. Throws UsageError.
void write_whole_file(const std::filesystem::path& path, std::string_view text);

}  // namespace backpressure
