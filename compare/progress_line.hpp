#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "checker/run.hpp"

namespace backpressure {

/// One line on standard error, if that is a terminal, once the work has lasted a second. It is
/// wiped when this is destroyed.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }

  void show(std::string_view text) {
    if (std::chrono::steady_clock::now() - start_ < std::chrono::seconds(1)) return;
    shown_ = isatty(STDERR_FILENO) != 0;
    if (shown_) fmt::print(stderr, "\r\033[K{}", text);
  }

  /// A callback for the runs of one subject.
  OnProgress follow(std::string_view name) {
    return [this, name = std::string(name)](const Progress& progress) {
      show(fmt::format("{}: {} of {} downloaded", name, progress.finished, progress.items));
    };
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

}  // namespace backpressure
