#pragma once

#include <filesystem>
#include <string_view>

namespace backpressure {

/// Throws UsageError if `path` plainly cannot be written, so that no work is done in vain.
void require_writable(const std::filesystem::path& path);

/// Replaces the file whole or not at all. Throws UsageError.
void write_whole_file(const std::filesystem::path& path, std::string_view text);

}  // namespace backpressure
