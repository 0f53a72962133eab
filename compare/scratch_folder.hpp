#pragma once

#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>
#include <thread>

namespace backpressure {

/// A temporary folder that is removed when this is destroyed, and also when SIGINT, SIGTERM or
/// SIGHUP ends the program. Only one may exist at a time.
class ScratchFolder {
 public:
  ScratchFolder() {
    if (pipe(wake_.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
    handle_signals_with(wake_remover);
    if (mkdtemp(path_.data()) == nullptr) {
      const int error = errno;
      handle_signals_with(SIG_DFL);
      throw std::system_error(error, std::generic_category(), "cannot create " + path_);
    }
    // A signal handler may not walk a folder, so it wakes this thread to do that.
    remover_ = std::jthread([this] {
      int signal = 0;
      while (read(wake_[0], &signal, sizeof signal) < 0 && errno == EINTR) continue;
      std::error_code ignored;
      std::filesystem::remove_all(path_, ignored);
      handle_signals_with(SIG_DFL);
      if (signal != 0) std::raise(signal);
    });
  }

  ~ScratchFolder() {
    wake_remover(0);
    remover_.join();
    for (const int end : wake_) close(end);
  }

  [[nodiscard]] std::filesystem::path path() const { return path_; }

 private:
  static void wake_remover(int signal) {
    [[maybe_unused]] const ssize_t written = write(wake_[1], &signal, sizeof signal);
  }

  // A signal that is ignored, as SIGHUP is under nohup, stays ignored.
  static void handle_signals_with(void (*handler)(int)) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
  }

  static inline std::array<int, 2> wake_{};  // A pipe, which carries a signal's number or 0.
  std::string path_ = std::filesystem::temp_directory_path() / "backpressure-XXXXXX";
  std::jthread remover_;
};

}  // namespace backpressure
