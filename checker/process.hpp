#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace backpressure {

/// A child process, which is killed if it still runs when this is destroyed.
class Process {
 public:
  /// One of the child's open files: a copy of one of ours, or /dev/null.
  struct File {
    static constexpr int nothing = -1;
    int in_child;
    int ours;
  };

  /// No shell is involved, so the words of `command` stay text. `variables` (NAME=value) are added
  /// to the environment. Throws std::system_error if the process cannot start.
  Process(std::vector<std::string> command, const std::vector<File>& files,
          std::vector<std::string> variables = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { kill(); }

  /// Both return the status that waitpid gives. `kill` does not wait for the child to finish.
  int wait();
  int kill();

 private:
  pid_t id_ = 0;  // 0 once the child has been waited for.
  int status_ = 0;
};

}  // namespace backpressure
