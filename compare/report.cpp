// The `report` command: it measures all that the page shows, and writes the page.
#include <cstdio>

#include <fmt/format.h>

#include "compare/cli/parse.hpp"
#include "compare/commands.hpp"
#include "compare/measure.hpp"
#include "compare/output_file.hpp"
#include "compare/page/page.hpp"

namespace backpressure {

int report_command(const Request& request) {
  const bool to_file = request.file != "-";
  if (to_file) require_writable(request.file);

  const std::string page = report_page(
      measure_comparison(request.strategies, request.batch, WithFootnote::yes, {.record = true}),
      measure_sweep(strategy_named("fixed_workers"), request.sweep, request.limits));
  if (to_file) {
    write_whole_file(request.file, page);
    fmt::print(stderr, "Wrote {}. Open it in a browser.\n", in_quotes(request.file));
  } else {
    fmt::print("{}", page);
  }
  return 0;
}

}  // namespace backpressure
