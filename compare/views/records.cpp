#include "compare/views/records.hpp"

#include <optional>
#include <string_view>

#include "compare/views/overload_table.hpp"
#include "compare/views/text.hpp"

namespace backpressure {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json is_bounded(Growth growth) {
  return if_known(growth != Growth::unknown, growth == Growth::bounded);
}

Json to_record(const Workload& workload) {
  Json record{{"items", workload.items},
              {"limit", workload.limit},
              {"latency_seconds", to_seconds(workload.latency)},
              {"period_seconds", to_seconds(workload.period)},
              {"burst", workload.burst},
              {"clock", workload.clock == ClockKind::real ? "real" : "simulated"},
              {"max_threads", workload.max_threads},
              {"fail", workload.failing},
              {"traffic", workload.traffic == Traffic::bursty ? "bursty" : "steady"},
              {"jitter", workload.jitter},
              {"seed", workload.seed},
              {"connections", if_known(workload.connections != 0, workload.connections)},
              {"remote_rate", if_known(workload.remote_rate != 0, workload.remote_rate)},
              {"body_size_bytes", workload.body_size}};
  if (workload.arrival_rate > 0) record["arrival_rate"] = workload.arrival_rate;
  if (workload.timeout) record["timeout_seconds"] = to_seconds(*workload.timeout);
  if (workload.item_size > 0) record["item_size_bytes"] = workload.item_size;
  if (workload.queue) record["queue"] = *workload.queue;
  return record;
}

Json to_record(const Peak& peak) {
  return {{"running", if_known(peak.measured, peak.running)},
          {"live", if_known(peak.measured, peak.live)},
          {"waiting", if_known(peak.measured, peak.waiting)},
          {"held", if_known(peak.measured, peak.held)}};
}

std::string csv_field(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "" : value.dump();
  std::string text = value.get<std::string>();
  // A spreadsheet would run a file name such as "=cmd.cpp" as a formula.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  return '"' + replace_all(text, "\"", "\"\"") + '"';
}

// A column for each leaf of any record: {"peak": {"live": 5}} is the column peak_live.
std::string to_csv(const Json& records) {
  Json columns = Json::object();
  for (const Json& record : records) columns.update(record.flatten());
  std::string text;
  for (const auto& leaf : columns.items())
    text += replace_all(leaf.key().substr(1), "/", "_") + ",";
  text.back() = '\n';
  for (const Json& record : records) {
    const Json leaves = record.flatten();
    for (const auto& leaf : columns.items())
      text += csv_field(leaves.value(leaf.key(), Json())) + ",";
    text.back() = '\n';
  }
  return text;
}

std::string strategy_records(const Workload& workload, const Json& strategies, Format format) {
  if (format == Format::csv) return to_csv(strategies);
  return dump({{"workload", to_record(workload)}, {"strategies", strategies}}, 2) + "\n";
}

}  // namespace

// File names and exception messages need not be valid UTF-8.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json to_record(const Row& row) {
  const Verdict& verdict = row.evidence.verdict;
  const Figures& figures = row.evidence.workload_run.figures;
  const Peak& peak = verdict.peak;
  Json record{
      {"name", row.name},
      {"outcome", to_string(verdict.outcome)},
      {"passed", verdict.passed()},
      {"peak", to_record(peak)},
      {"bounded",
       {{"running", is_bounded(verdict.running)},
        {"live", is_bounded(verdict.live)},
        {"waiting", is_bounded(verdict.waiting)}}},
      {"threads_used", or_null(verdict.threads_used)},
      {"elapsed_seconds", or_null(verdict.elapsed_seconds)},
      {"idle_thread_seconds", if_known(figures.elapsed.has_value(), figures.idle_thread_seconds)},
      {"failures", if_known(peak.measured, figures.counts.failed)},
      {"detail", verdict.detail}};
  if (figures.counts.refused > 0) record["refused"] = figures.counts.refused;
  return record;
}

Json to_record(const OverloadRow& row, const Workload& workload) {
  const Figures& figures = row.run.figures;
  const auto measured = [&](auto value) { return if_known(figures.peak.measured, value); };
  return {{"name", row.name},
          {"outcome", to_string(row.run.outcome)},
          {"in_time", measured(figures.counts.in_time())},
          {"late", measured(figures.counts.late)},
          {"refused", measured(figures.counts.refused)},
          {"slowest_seconds", measured(to_seconds(figures.counts.slowest))},
          {"peak_bytes", measured(peak_bytes(figures, workload))},
          {"peak_upstream", measured(figures.peak_upstream)},
          {"peak", to_record(figures.peak)},
          {"elapsed_seconds", figures.elapsed ? Json(to_seconds(*figures.elapsed)) : Json()},
          {"failures", measured(figures.counts.failed)},
          {"detail", overload_sentence(row.run, workload)}};
}

Json to_record(const Sweep& sweep) {
  Json points = Json::array();
  for (const SweepPoint& point : sweep.points) {
    const bool known = point.seconds.has_value();
    points.push_back(
        {{"limit", point.limit},
         {"outcome", to_string(point.run.outcome)},
         {"elapsed_seconds", or_null(point.seconds)},
         {"throughput_per_second", or_null(point.throughput)},
         {"failures", if_known(known, point.run.figures.counts.failed)},
         {"peak_bytes_in_flight", if_known(known, point.run.figures.peak_bytes_in_flight)},
         {"best", point.limit == sweep.best_limit},
         {"detail", point.run.detail}});
  }
  Json workload = to_record(sweep.workload);
  workload.erase("limit");
  return {{"name", sweep.name},
          {"workload", workload},
          {"limits", points},
          {"best_limit", or_null(sweep.best_limit)}};
}

std::string verdict_records(const Comparison& comparison, Format format) {
  Json strategies = Json::array();
  for (const Row& row : comparison.rows) strategies.push_back(to_record(row));
  return strategy_records(comparison.workload, strategies, format);
}

std::string check_records(const Comparison& comparison, Format format) {
  const Row& row = comparison.rows.at(0);
  Json record = to_record(row);
  record["bytes_per_finished_item"] = or_null(row.evidence.verdict.bytes_per_finished_item);
  return strategy_records(comparison.workload, Json::array({record}), format);
}

std::string overload_records(const Overload& overload, Format format) {
  Json strategies = Json::array();
  for (const OverloadRow& row : overload.rows)
    strategies.push_back(to_record(row, overload.workload));
  return strategy_records(overload.workload, strategies, format);
}

std::string sweep_records(const Sweep& sweep, Format format) {
  const Json record = to_record(sweep);
  return format == Format::csv ? to_csv(record["limits"]) : dump(record, 2) + "\n";
}

}  // namespace backpressure
