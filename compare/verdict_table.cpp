#include "compare/verdict_table.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include "compare/progress_line.hpp"
#include "compare/text.hpp"
#include "compare/workload_flags.hpp"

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

std::vector<Row> measure_all(std::span<const Strategy> strategies, const Workload& workload,
                             const RunOptions& options) {
  std::vector<Row> rows;
  ProgressLine progress;
  for (const Strategy& strategy : strategies) {
    rows.push_back({std::string(strategy.name),
                    examine(strategy.subject, workload, options, progress.follow(strategy.name))});
  }
  return rows;
}

std::string verdict_word(const Verdict& verdict) {
  if (verdict.outcome == Outcome::ok) return verdict.passed() ? "passes" : "fails";
  return outcome_in_words(verdict.outcome);
}

std::string verdict_sentence(std::string_view name, const Verdict& verdict) {
  const char* link = verdict.outcome == Outcome::ok ? " " : ": ";
  return fmt::format("{}{}{}. {}", name, link, toned_verdict(verdict), verdict.detail);
}

std::string verdict_table(std::span<const Row> rows, const Workload& workload) {
  std::string text = wrap(describe(workload)) + "\n" + peaks_table(rows) + "\n";
  if (workload.traffic == Traffic::bursty) text += idleness_table(rows) + "\n";
  text += "Numbers are peaks. GROWS: it rises with the input while downloads are stalled.\n\n";
  for (const Row& row : rows) {
    std::string sentence = verdict_sentence(row.name, row.evidence.verdict);
    if (const auto failed = row.evidence.workload_run.figures.counts.failed; failed > 0) {
      sentence += fmt::format(" Failed downloads: {}.", failed);
    }
    text += wrap(sentence, 2);
  }
  return text;
}

std::string Footnote::text() const {
  return claim.empty() ? "" : fmt::format("\n{}  {}\n", wrap(claim), command);
}

Footnote footnote(std::span<const Row> rows) {
  struct Pair {
    std::string_view headline, in_words, as_in_article;
  };
  constexpr std::array pairs{Pair{"semaphore_gate", "the gate", "semaphore_gate/acquire_first"},
                             Pair{"token_pool", "the token pool", "token_pool/rendezvous"}};
  std::vector<std::string_view> subjects;
  std::string command = "./run compare";
  for (const Pair& pair : pairs) {
    const auto shown = std::ranges::find(rows, pair.headline, &Row::name);
    if (shown == rows.end() || shown->evidence.verdict.passed()) continue;
    if (std::ranges::count(rows, pair.as_in_article, &Row::name) > 0) continue;
    if (!examine(strategy_named(pair.as_in_article).subject, {}).verdict.passed()) continue;
    subjects.push_back(pair.in_words);
    command += fmt::format(" {}", pair.as_in_article);
  }
  if (subjects.empty()) return {};
  const std::string claim = subjects.size() == 1
                                ? fmt::format("{} passes", subjects[0])
                                : fmt::format("{} and {} pass", subjects[0], subjects[1]);
  return {.claim = "Wired as in article 2, " + claim + " too:", .command = command};
}

}  // namespace backpressure
