// Prints who passes which check. CTest runs it after the tests, whose own output it hides.
#include <string>
#include <vector>

#include "compare/measure.hpp"
#include "compare/terminal.hpp"
#include "compare/views/text.hpp"
#include "compare/views/verdict_table.hpp"

int main(int /*argc*/, char** argv) {
  using namespace backpressure;
  enter_run_if_asked(argv[0]);
  const auto mark = [](Growth growth) {
    if (growth == Growth::unknown) return toned("unknown", Tone::doubtful);
    return growth == Growth::bounded ? toned("yes", Tone::good) : toned("NO", Tone::bad);
  };
  const Comparison result = measure_comparison(headline_strategies(), {}, WithFootnote::yes);
  std::vector<std::vector<std::string>> cells{
      {"Does it bound...", "running", "live tasks", "queue length", "backpressure"}};
  for (const Row& row : result.rows) {
    const Verdict& verdict = row.evidence.verdict;
    cells.push_back({row.name, mark(verdict.running), mark(verdict.live), mark(verdict.waiting),
                     verdict_word(verdict)});
  }
  print_view("\n" + tabulate(cells, "lllll") + "\nNO is expected; the tests confirm it.\n" +
             footnote(result).text());
}
