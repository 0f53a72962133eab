#include "compare/page/page.hpp"

#include <fmt/format.h>

#include "compare/catalog.hpp"
#include "compare/page/deciding_line.hpp"
#include "compare/page/embedded_files.hpp"
#include "compare/views/overload_table.hpp"
#include "compare/views/sweep_table.hpp"
#include "compare/views/text.hpp"
#include "compare/views/verdict_table.hpp"

// The types at the top of page.js and card.js describe the records that are made here.
namespace backpressure {
namespace {

Json with_remarks(Json replay, const std::vector<Remark>& remarks) {
  for (const auto& [names, text] : remarks) {
    replay["remarks"].push_back({{"names", names}, {"text", text}});
  }
  return replay;
}

Json judgement_record(const Evidence& evidence) {
  const Verdict& verdict = evidence.verdict;
  const std::string word = verdict_word(verdict);
  if (verdict.outcome == Outcome::needs_linux) {
    return {{"word", "no verdict: " + word}, {"tone", "doubtful"}};
  }
  const char* tone = verdict.passed() ? "good" : "bad";
  Json record{{"word", word},
              {"tone", verdict.outcome == Outcome::inconclusive ? "doubtful" : tone},
              {"growth",
               {{"running", to_string(verdict.running)},
                {"live", to_string(verdict.live)},
                {"waiting", to_string(verdict.waiting)}}}};
  if (evidence.bad_scenario) record["circumstance"] = evidence.bad_scenario->circumstance;
  return record;
}

Json batch_scene(const Comparison& batch) {
  Runs runs{batch.workload, {}};
  std::vector<Remark> remarks;
  for (const auto& [name, evidence] : batch.rows) {
    runs.rows.push_back({name, evidence.workload_run});
    remarks.push_back({{name}, explained(evidence.verdict.detail, evidence.workload_run)});
  }
  Json scene = with_remarks(replay_record(runs, Curves::counts), said_once(remarks));
  for (std::size_t i = 0; i < batch.rows.size(); ++i) {
    scene["cards"][i]["verdict"] = judgement_record(batch.rows[i].evidence);
  }
  return scene;
}

Json mishap_scene(const Mishap& mishap) {
  std::vector<Remark> remarks;
  for (const auto& [name, run] : mishap.runs.rows) {
    const std::string ends_well =
        fmt::format("It finishes {} of {} items and returns.", run.figures.counts.finished,
                    mishap.runs.workload.items);
    remarks.push_back(
        {{name}, run.outcome == Outcome::ok ? ends_well : explained(run.detail, run)});
  }
  Json scene = with_remarks(replay_record(mishap.runs, Curves::counts), said_once(remarks));
  scene["circumstance"] = mishap.circumstance;
  return scene;
}

Json sweep_scene(const Sweep& sweep) {
  Json scene{{"workload", sweep.name + ": " + describe(sweep.workload, false)},
             {"advice", sweep_advice(sweep)}};
  for (const SweepPoint& point : sweep.points) {
    std::vector<std::string> cells = sweep_cells(point, sweep.workload);
    if (!point.seconds) cells = {cells[0], outcome_in_words(point.run.outcome)};
    scene["rows"].push_back({{"cells", cells},
                             {"bar", point.throughput.value_or(0)},
                             {"best", point.limit == sweep.best_limit}});
  }
  return scene;
}

// The source of each strategy that ran, once.
Json listings(const Report& report) {
  Json files = Json::object();
  const auto add = [&](const std::string& name, bool passes) {
    const std::string file = strategy_named(name).file();
    const std::string_view text = embedded_file(file);
    files.emplace(name,
                  Json{{"file", file}, {"text", text}, {"mark", deciding_line(text, passes)}});
  };
  for (const Row& row : report.batch.rows) add(row.name, row.evidence.verdict.passed());
  for (const OverloadRow& row : report.overload.rows) add(row.name, true);
  add(report.sweep.name, true);
  return files;
}

// All that the page draws, as JSON that is safe inside a script element.
std::string report_data(const Report& report) {
  const Footnote note = footnote(report.batch);
  Json data{{"listings", listings(report)},
            {"batch", batch_scene(report.batch)},
            {"footnote", {{"claim", note.claim}, {"command", note.command}}},
            {"mishaps", Json::array()},
            {"sweep", sweep_scene(report.sweep)}};
  for (const Mishap& mishap : report.mishaps) data["mishaps"].push_back(mishap_scene(mishap));
  if (!report.overload.rows.empty()) {
    data["overload"] = with_remarks(replay_record(report.overload, Curves::costs),
                                    overload_remarks(report.overload));
  }
  // In JSON a `<` is always inside a string, where this escape means the same.
  return replace_all(dump(data, -1), "<", "\\u003c");
}

}  // namespace

std::string report_page(const Report& report) {
  std::string page(embedded_file("compare/page/page.html"));
  page = replace_all(page, R"(<link rel="stylesheet" href="page.css" />)",
                     fmt::format("<style>\n{}</style>", embedded_file("compare/page/page.css")));
  for (const char* script : {"elements.js", "card.js", "controls.js", "page.js"}) {
    page = replace_all(
        page, fmt::format(R"(<script src="{}">)", script),
        fmt::format("<script>\n{}", embedded_file(fmt::format("compare/page/{}", script))));
  }
  // The data goes in last, so that nothing in it is replaced.
  return replace_all(page, "DATA_GOES_HERE", report_data(report));
}

}  // namespace backpressure
