#pragma once

#include <string>
#include <vector>

#include "checker/subject.hpp"

namespace backpressure {

/// A reader's source file, built into a program that the checker can run. It leaves no file behind.
class CompiledFile {
 public:
  /// The compiler's messages go to standard error. Throws UsageError if it fails.
  CompiledFile(const std::string& file, const std::vector<std::string>& compiler_flags);
  CompiledFile(const CompiledFile&) = delete;
  CompiledFile& operator=(const CompiledFile&) = delete;
  ~CompiledFile();

  [[nodiscard]] Program program() const;

 private:
  int executable_ = -1;  // Open, and already deleted.
};

}  // namespace backpressure
