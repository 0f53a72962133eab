#pragma once

#include "compare/cli/request.hpp"

// Each command measures, prints a view of the results, and returns the exit status.
namespace backpressure {

int compare_command(const Request& request);
int overload_command(const Request& request);
int batch_command(const Request& request);
int list_command(const Request& request);
int sweep_command(const Request& request);
int show_command(const Request& request);
int report_command(const Request& request);  ///< In report.cpp.
int check_command(const Request& request);

}  // namespace backpressure
