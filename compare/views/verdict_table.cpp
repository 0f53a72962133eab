#include "compare/views/verdict_table.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "compare/views/text.hpp"

namespace backpressure {
namespace {

using Cells = std::vector<std::vector<std::string>>;

std::string number(const Verdict& verdict, std::int64_t peak) {
  return verdict.peak.measured ? std::to_string(peak) : "?";
}

// A column of peaks, aligned on their last digit, each with its growth.
std::vector<std::string> quantity_column(std::span<const Row> rows, std::int64_t Peak::* peak,
                                         Growth Verdict::* growth) {
  std::size_t digits = 0;
  for (const Row& row : rows) {
    const Verdict& verdict = row.evidence.verdict;
    digits = std::max(digits, number(verdict, verdict.peak.*peak).size());
  }
  std::vector<std::string> column;
  for (const Row& row : rows) {
    const Verdict& verdict = row.evidence.verdict;
    const std::array words{toned("unknown", Tone::doubtful), toned("bounded", Tone::good),
                           toned("GROWS", Tone::bad)};
    column.push_back(fmt::format("{:>{}} {}", number(verdict, verdict.peak.*peak), digits,
                                 words.at(std::to_underlying(verdict.*growth))));
  }
  return column;
}

// A blank line goes between folders, if any has more than one row.
bool starts_group(std::span<const Row> rows, std::size_t i) {
  const auto folder = [](const Row& row) { return row.name.substr(0, row.name.find('/')); };
  const bool grouped = std::ranges::adjacent_find(rows, {}, folder) != rows.end();
  return grouped && rows.size() > 4 && i > 0 && folder(rows[i]) != folder(rows[i - 1]);
}

std::string toned_verdict(const Verdict& verdict) {
  if (verdict.outcome == Outcome::inconclusive) return toned(verdict_word(verdict), Tone::doubtful);
  return toned(verdict_word(verdict), verdict.passed() ? Tone::good : Tone::bad);
}

std::string peaks_table(std::span<const Row> rows) {
  const auto running = quantity_column(rows, &Peak::running, &Verdict::running);
  const auto live = quantity_column(rows, &Peak::live, &Verdict::live);
  const auto waiting = quantity_column(rows, &Peak::waiting, &Verdict::waiting);
  Cells cells{{"", "running", "live", "waiting"},
              {"", "(downloads)", "(threads)", "(queue)", "time"}};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Verdict& verdict = rows[i].evidence.verdict;
    std::string time = verdict.elapsed_seconds ? format_seconds(*verdict.elapsed_seconds) : "?";
    if (verdict.outcome != Outcome::ok) time = toned_verdict(verdict);
    if (starts_group(rows, i)) cells.emplace_back();
    cells.push_back({rows[i].name, running[i], live[i], waiting[i], time});
  }
  return tabulate(cells, "llllr");
}

// What uneven traffic costs: threads that wait for work, or threads that are made and thrown away.
std::string idleness_table(std::span<const Row> rows) {
  Cells cells{{"", "idle thread-seconds", "threads used"}};
  for (const Row& row : rows) {
    const Figures& figures = row.evidence.workload_run.figures;
    cells.push_back({row.name, figures.elapsed ? format_number(figures.idle_thread_seconds) : "?",
                     number(row.evidence.verdict, figures.counts.threads_used)});
  }
  return tabulate(cells, "lrr");
}

}  // namespace

std::string verdict_word(const Verdict& verdict) {
  if (verdict.outcome == Outcome::ok) return verdict.passed() ? "passes" : "fails";
  return outcome_in_words(verdict.outcome);
}

std::string verdict_sentence(const Row& row) {
  const Verdict& verdict = row.evidence.verdict;
  const char* link = verdict.outcome == Outcome::ok ? " " : ": ";
  return fmt::format("{}{}{}. {}", row.name, link, toned_verdict(verdict),
                     explained(verdict.detail, row.evidence.workload_run));
}

std::string verdict_table(const Comparison& comparison) {
  const auto& [workload, rows, rewired] = comparison;
  std::string text = wrap(describe(workload)) + "\n" + peaks_table(rows) + "\n";
  if (workload.traffic == Traffic::bursty) text += idleness_table(rows) + "\n";
  text += "Numbers are peaks. GROWS: it rises with the input while downloads are stalled.\n\n";
  for (const Row& row : rows) {
    std::string sentence = verdict_sentence(row);
    if (const auto failed = row.evidence.workload_run.figures.counts.failed; failed > 0) {
      sentence += fmt::format(" Failed downloads: {}.", failed);
    }
    text += wrap(sentence, 2);
  }
  return text;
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
