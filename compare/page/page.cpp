#include "compare/page/page.hpp"

#include <cstdint>

#include <fmt/format.h>

#include "compare/catalog.hpp"
#include "compare/page/embedded_files.hpp"
#include "compare/views/records.hpp"
#include "compare/views/sweep_table.hpp"
#include "compare/views/text.hpp"
#include "compare/views/verdict_table.hpp"

namespace backpressure {
namespace {

// Columns, not objects: the page reads them as they are, and they are a tenth of the size.
Json recording_record(const Recording& recording) {
  Json frames = Json::object();
  for (const Frame& frame : recording.frames) {
    frames["time"].push_back(to_seconds(frame.time));
    frames["running"].push_back(frame.running);
    frames["live"].push_back(frame.live);
    frames["waiting"].push_back(frame.waiting);
    frames["held"].push_back(frame.held);
  }
  Json items = Json::array();
  const auto frame = [](std::uint32_t number) {
    return if_known(number != ItemHistory::never, number);
  };
  for (const ItemHistory& item : recording.items) {
    items.push_back({frame(item.taken), frame(item.has_thread), frame(item.started),
                     frame(item.finished), item.failed});
  }
  return {{"frames", recording.frames.empty() ? Json() : frames}, {"items", items}};
}

// All that the page draws, as JSON that is safe inside a script element.
std::string report_data(const Comparison& batch, const Sweep& sweep) {
  Json strategies = Json::array();
  for (const Row& row : batch.rows) {
    const Strategy& strategy = strategy_named(row.name);
    const Run& shown = row.evidence.telling_run();
    Json record = to_record(row);
    record["summary"] = strategy.summary;
    record["verdict"] = verdict_word(row.evidence.verdict);
    record["file"] = strategy.file();
    record["source"] = embedded_file(strategy.file());
    record["shown_workload"] =
        if_known(row.evidence.bad_scenario.has_value(),
                 describe(row.evidence.bad_scenario.value_or(Scenario{}).workload));
    record["shown_outcome"] = outcome_in_words(shown.outcome);
    record["waits"] = shown.waits;
    record["recording"] = recording_record(shown.recording);
    strategies.push_back(std::move(record));
  }
  Json sweep_record = to_record(sweep);
  sweep_record["title"] = describe(sweep.workload, false);
  sweep_record["advice"] = sweep_advice(sweep);
  const Footnote note = footnote(batch);
  const Json data{{"title", describe(batch.workload)},
                  {"footnote", {{"claim", note.claim}, {"command", note.command}}},
                  {"strategies", strategies},
                  {"sweep", sweep_record}};
  // In JSON a `<` is always inside a string, where this escape means the same.
  return replace_all(dump(data, -1), "<", "\\u003c");
}

}  // namespace

std::string report_page(const Comparison& batch, const Sweep& sweep) {
  std::string page(embedded_file("compare/page/page.html"));
  page = replace_all(page, R"(<link rel="stylesheet" href="page.css" />)",
                     fmt::format("<style>\n{}</style>", embedded_file("compare/page/page.css")));
  page = replace_all(page, R"(<script src="page.js"></script>)",
                     fmt::format("<script>\n{}</script>", embedded_file("compare/page/page.js")));
  // The data goes in last, so that nothing in it is replaced.
  return replace_all(page, "DATA_GOES_HERE", report_data(batch, sweep));
}

}  // namespace backpressure
