#include "compare/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include "compare/cli/parse.hpp"

namespace backpressure {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const fs::path& path, int error) {
  throw UsageError(fmt::format("cannot write {}: {}", in_quotes(path.string()),
                               std::generic_category().message(error)));
}

// A device or a pipe, such as /dev/stdout, is written to and never replaced.
bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

// Where a link leads, so that the link survives.
fs::path target_of(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::current_path() / path, error);
  if (error) cannot_write(path, error.value());
  return target;
}

}  // namespace

void require_writable(const fs::path& path) {
  if (is_stream(path)) return;
  const fs::path target = target_of(path);
  if (!target.has_filename() || fs::is_directory(target)) cannot_write(path, EISDIR);
  if (access(target.c_str(), W_OK) != 0 && errno != ENOENT) cannot_write(path, errno);
  if (access(target.parent_path().c_str(), W_OK) != 0) cannot_write(path, errno);
}

void write_whole_file(const fs::path& path, std::string_view text) {
  const bool stream = is_stream(path);
  const fs::path target = stream ? path : target_of(path);
  const fs::path draft = stream ? path : target.parent_path() / fmt::format(".report-{}", getpid());
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  std::error_code error(file ? 0 : errno, std::generic_category());
  if (!error && !stream) fs::rename(draft, target, error);
  if (!error) return;
  std::error_code ignored;
  if (!stream) fs::remove(draft, ignored);
  cannot_write(path, error.value());
}

}  // namespace backpressure
