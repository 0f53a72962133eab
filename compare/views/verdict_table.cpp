#include "compare/views/verdict_table.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "compare/views/remarks.hpp"
#include "compare/views/text.hpp"

namespace backpressure {
namespace {

const Figures& figures_of(const Row& row) { return row.evidence.workload_run.figures; }

std::string toned_verdict(const Row& row) {
  const Verdict& verdict = row.evidence.verdict;
  const std::string word = verdict_word(verdict);
  if (verdict.outcome == Outcome::inconclusive || verdict.outcome == Outcome::needs_linux) {
    return toned(word, Tone::doubtful);
  }
  return toned(word, verdict.passed() ? Tone::good : Tone::bad);
}

Column counts_column(const char* heading, std::span<const Row> rows, auto count) {
  return column(heading, rows, [&](const Row& row) {
    return format_count(row.evidence.workload_run, count(figures_of(row)));
  });
}

// Puts each row's growth after its peak, as a word or as a mark.
Column with_growth(Column peaks, std::span<const Row> rows, Growth Verdict::* growth, bool marks) {
  const std::array words{toned(marks ? "?" : " unknown", Tone::doubtful),
                         marks ? " " : toned(" bounded", Tone::good),
                         toned(marks ? "↑" : " GROWS", Tone::bad)};
  std::size_t digits = 0;
  for (std::size_t i = 1; i <= rows.size(); ++i)
    digits = std::max(digits, width_of(peaks.cells[i]));
  for (std::size_t i = 1; i <= rows.size(); ++i) {
    std::string& cell = peaks.cells[i];
    cell.insert(0, digits - width_of(cell), ' ');
    cell += words.at(std::to_underlying(rows[i - 1].evidence.verdict.*growth));
  }
  peaks.alignment = marks ? 'r' : 'l';
  return peaks;
}

// The columns that appear only when they have something to show.
std::vector<Column> extra_columns(std::span<const Row> rows, const Workload& workload) {
  std::vector<Column> columns;
  const auto held = [](const Row& row) { return figures_of(row).peak.held; };
  const auto measured = [](const Row& row) { return figures_of(row).peak.measured; };
  std::set<std::int64_t> values;
  for (const Row& row : rows) {
    if (measured(row) && row.evidence.workload_run.outcome == Outcome::ok) values.insert(held(row));
  }
  if (values.size() > 1)
    columns.push_back(
        counts_column("held", rows, [](const Figures& figures) { return figures.peak.held; }));

  const auto add_if_any = [&](const char* heading, auto count) {
    const auto any = [&](const Row& row) { return measured(row) && count(figures_of(row)) > 0; };
    if (std::ranges::any_of(rows, any)) columns.push_back(counts_column(heading, rows, count));
  };
  if (workload.arrival_rate > 0)
    add_if_any("upstream", [](const Figures& figures) { return figures.peak_upstream; });
  add_if_any("refused", [](const Figures& figures) { return figures.counts.refused; });
  add_if_any("late", [](const Figures& figures) { return figures.counts.late; });
  add_if_any("failures", [](const Figures& figures) { return figures.counts.failed; });
  if (workload.item_size > 0) {
    columns.push_back(column("memory", rows, [&](const Row& row) {
      return measured(row) ? format_bytes(peak_bytes(figures_of(row), workload)) : "?";
    }));
  }
  return columns;
}

// The compact form has marks in place of words, and a column for the verdict.
std::vector<Column> peak_columns(std::span<const Row> rows, const Workload& workload,
                                 bool compact) {
  const auto threads = [&](const Row& row) {
    return format_threads(row.evidence.workload_run, workload);
  };
  std::vector columns{
      column("", rows, &Row::name, 'l'),
      with_growth(counts_column("running", rows,
                                [](const Figures& figures) { return figures.peak.running; }),
                  rows, &Verdict::running, compact),
      with_growth(column("live", rows, threads), rows, &Verdict::live, compact),
      with_growth(counts_column("waiting", rows,
                                [](const Figures& figures) { return figures.peak.waiting; }),
                  rows, &Verdict::waiting, compact)};
  std::ranges::move(extra_columns(rows, workload), std::back_inserter(columns));
  columns.push_back(column("time", rows, [&](const Row& row) {
    const std::optional<double> seconds = row.evidence.verdict.elapsed_seconds;
    if (row.evidence.verdict.outcome != Outcome::ok) return compact ? "-" : toned_verdict(row);
    return seconds ? format_seconds(*seconds) : "?";
  }));
  if (compact) {
    columns.push_back(column("verdict", rows, toned_verdict, 'l'));
    return columns;
  }
  const std::array units{"", "(downloads)", "(threads)", "(queue)"};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    std::vector<std::string>& cells = columns[i].cells;
    cells.insert(cells.begin() + (i < units.size() ? 1 : 0), i < units.size() ? units.at(i) : "");
  }
  return columns;
}

std::string peaks_table(std::span<const Row> rows, const Workload& workload) {
  const std::string in_words = tabulate(peak_columns(rows, workload, false));
  const bool too_wide = std::ranges::count(in_words, '\n') > std::ssize(rows) + 2;
  const bool compact = too_wide || rows.size() > most_rows_of_a_short_table;
  const bool totals = std::ranges::any_of(rows, [](const Row& row) {
    const Counts& counts = figures_of(row).counts;
    return figures_of(row).peak.measured && counts.refused + counts.late + counts.failed > 0;
  });
  return fmt::format("{}\nNumbers are peaks. {} while downloads are stalled.\n{}",
                     compact ? tabulate(peak_columns(rows, workload, true)) : in_words,
                     compact ? "↑: it GROWS with the input" : "GROWS: it rises with the input",
                     totals ? "Refused, late and failed items are totals for the run.\n" : "");
}

// What uneven traffic costs: threads that wait for work, or threads that are made and thrown away.
std::string idleness_table(std::span<const Row> rows) {
  const auto idle = [](const Row& row) {
    return figures_of(row).elapsed ? format_number(figures_of(row).idle_thread_seconds) : "?";
  };
  return tabulate({column("", rows, &Row::name, 'l'), column("idle thread-seconds", rows, idle),
                   counts_column("threads used", rows, [](const Figures& figures) {
                     return figures.counts.threads_used;
                   })});
}

// Such as " passes. When downloads stall..." or ": deadlock. It hangs...".
std::string after_name(const Row& row) {
  const Verdict& verdict = row.evidence.verdict;
  return fmt::format("{}{}. {}", verdict.outcome == Outcome::ok ? " " : ": ", toned_verdict(row),
                     explained(verdict.detail, row.evidence.workload_run));
}

// Rows that have the same text share it. In a long table they share their verdict and first
// sentence, and what a row has to add to that follows under its own name.
std::string verdict_sentences(std::span<const Row> rows) {
  std::vector<Remark> openings;
  std::map<std::string, std::string> additions;  // By name.
  for (const Row& row : rows) {
    const std::string text = after_name(row);
    const std::size_t stop = text.find(". ", text.find(". ") + 1);
    const bool split = stop != std::string::npos && rows.size() > most_rows_of_a_short_table;
    openings.push_back({{row.name}, split ? text.substr(0, stop + 1) : text});
    if (split) additions[row.name] = text.substr(stop + 1);
  }
  std::string sentences;
  for (const Remark& opening : said_once(openings)) {
    if (opening.names.size() == 1) {
      sentences += wrap(opening.subject() + opening.text + additions[opening.subject()], 2);
      continue;
    }
    const char* link = opening.text.starts_with(':') ? "" : " ";
    sentences += wrap("Each of " + opening.subject() + link + opening.text, 2);
    std::vector<Remark> added;
    for (const std::string& name : opening.names) {
      if (additions.contains(name)) added.push_back({{name}, additions[name]});
    }
    for (const Remark& remark : said_once(added)) {
      sentences += "  " + wrap(remark.subject() + ": " + remark.text, 4, page_width - 2);
    }
  }
  return sentences;
}

}  // namespace

std::string verdict_word(const Verdict& verdict) {
  if (verdict.outcome == Outcome::ok) return verdict.passed() ? "passes" : "fails";
  return outcome_in_words(verdict.outcome);
}

std::string verdict_sentence(const Row& row) { return row.name + after_name(row); }

std::string verdict_table(const Comparison& comparison) {
  const auto& [workload, rows, rewired] = comparison;
  const std::string table = wrap(describe(workload), 2) + "\n" + peaks_table(rows, workload);
  const std::string idleness =
      workload.traffic == Traffic::bursty ? idleness_table(rows) + "\n" : "";
  if (rows.size() > most_rows_of_a_short_table)
    return verdict_sentences(rows) + "\n" + idleness + table;
  return table + "\n" + idleness + verdict_sentences(rows);
}

std::string_view lesson_for(const Verdict& verdict) {
  if (verdict.running == Growth::grows) return "naive_per_task/README.md";
  if (verdict.live == Growth::grows) return "semaphore_gate/README.md";
  if (verdict.waiting == Growth::grows) return "token_pool/README.md";
  if (verdict.outcome == Outcome::deadlock) return "fixed_workers/pitfalls/README.md";
  return verdict.outcome == Outcome::inconclusive ? "docs/check-your-pool.md"
                                                  : "fixed_workers/README.md";
}

std::string Footnote::text() const {
  return claim.empty() ? "" : fmt::format("\n{}  {}\n", wrap(claim), command);
}

Footnote footnote(const Comparison& comparison) {
  const auto has = [](const std::vector<Row>& rows, std::string_view name, bool passed) {
    const auto row = std::ranges::find(rows, name, &Row::name);
    return row != rows.end() && row->evidence.verdict.passed() == passed;
  };
  std::vector<std::string_view> subjects;
  std::string command = "./run compare";
  for (const Rewiring& form : rewirings) {
    if (has(comparison.rows, form.headline, false) && has(comparison.rewired, form.name, true)) {
      subjects.push_back(form.in_words);
      command += fmt::format(" {}", form.name);
    }
  }
  if (subjects.empty()) return {};
  const std::string claim = subjects.size() == 1
                                ? fmt::format("{} passes", subjects[0])
                                : fmt::format("{} and {} pass", subjects[0], subjects[1]);
  return {.claim = "Wired as in article 2 (docs/articles.md), " + claim + " too:",
          .command = command};
}

}  // namespace backpressure
