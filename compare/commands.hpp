#pragma once

#include <string>
#include <vector>

#include "compare/workload_flags.hpp"

// What each command does. Each prints to standard output, returns the exit status, and throws
// UsageError before it has done any work.
namespace backpressure {

/// The command line, as text. Each command reads the parts that apply to it.
struct Arguments {
  GivenFlags flags;
  std::vector<std::string> names;
  bool all = false;
  std::string format = "table";
  std::vector<std::string> ids;
  std::vector<std::string> limits;
  std::string file;
  std::vector<std::string> compiler_flags;
};

int compare_command(const Arguments& arguments);
int batch_command(const Arguments& arguments);
int list_command(const Arguments& arguments);
int sweep_command(const Arguments& arguments);
int show_command(const Arguments& arguments);
int report_command(const Arguments& arguments);
int check_command(const Arguments& arguments);

}  // namespace backpressure
