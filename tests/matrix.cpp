// Prints who passes which check. CTest runs it after the tests, whose own output it hides.
#include <string>
#include <vector>

#include <fmt/format.h>

#include "compare/text.hpp"
#include "compare/verdict_table.hpp"

int main(int /*argc*/, char** argv) {
  using namespace backpressure;
  enter_run_if_asked(argv[0]);
  const auto mark = [](Growth growth) {
    if (growth == Growth::unknown) return toned("unknown", Tone::doubtful);
    return growth == Growth::bounded ? toned("yes", Tone::good) : toned("NO", Tone::bad);
  };
  const std::vector<Row> rows = measure_all(headline_strategies(), {});
  std::vector<std::vector<std::string>> cells{
      {"Does it bound...", "running", "live tasks", "queue length", "backpressure"}};
  for (const Row& row : rows) {
    const Verdict& verdict = row.evidence.verdict;
    cells.push_back({row.name, mark(verdict.running), mark(verdict.live), mark(verdict.waiting),
                     verdict_word(verdict)});
  }
  fmt::print("\n{}\nEach NO is a green test that asserts the failure.\n{}",
             tabulate(cells, "lllll"), footnote(rows).text());
}
