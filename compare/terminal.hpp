#pragma once

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "checker/run.hpp"
#include "compare/views/text.hpp"

// All that depends on whether the output is a terminal, so that the views need not know.
namespace backpressure {

/// Prints a view. Its colours are kept only on a terminal, and only if NO_COLOR is not set.
inline void print_view(std::string_view text) {
  const char* no_color = std::getenv("NO_COLOR");
  const bool colour = isatty(STDOUT_FILENO) != 0 && (no_color == nullptr || *no_color == '\0');
  fmt::print("{}", colour ? std::string(text) : without_colour(text));
}

/// The terminal's size, or 80 × 24 if standard output is no terminal.
inline Screen terminal_size() {
  winsize size{};
  const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? Screen{.width = size.ws_col, .height = size.ws_row} : Screen();
}

/// One line on standard error, if that is a terminal, once the work has lasted a second. It is
/// wiped when this is destroyed.
class ProgressLine {
 public:
  ~ProgressLine() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }

  /// A callback for the runs of one subject. Several threads may call theirs at once.
  OnProgress follow(std::string_view name) {
    return [this, name = std::string(name)](const Progress& progress) {
      const bool slow = std::chrono::steady_clock::now() - start_ > std::chrono::seconds(1);
      if (!slow || isatty(STDERR_FILENO) == 0) return;
      shown_ = true;
      fmt::print(stderr, "\r\033[K{}: {} of {} downloaded", name, progress.finished,
                 progress.items);
    };
  }

 private:
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<bool> shown_ = false;
};

}  // namespace backpressure
