#include "compare/views/overload_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "compare/views/text.hpp"

namespace backpressure {
namespace {

// A download that waits for a connection counts as running, but the server is not serving it.
double served_at_once(const Figures& figures, const Workload& workload) {
  const auto running = static_cast<double>(figures.peak.running);
  return workload.connections == 0 ? running
                                   : std::min(running, static_cast<double>(workload.connections));
}

std::string lateness(const Figures& figures, const Workload& workload) {
  const Counts& counts = figures.counts;
  if (counts.late == 0) return "No download is late.";
  if (workload.latency > workload.timeout) {
    return fmt::format(
        "The latency alone is longer than the timeout, so {} of {} downloads are late.",
        counts.late, counts.finished);
  }
  const double work = static_cast<double>(counts.finished) * to_seconds(workload.latency);
  const double room = served_at_once(figures, workload) * to_seconds(figures.ended_at);
  const bool busy = workload.connections != 0 &&
                    std::cmp_greater_equal(figures.peak.running, workload.connections) &&
                    work > 0.95 * room;
  return fmt::format("{} {} of {} downloads were for callers who had gone.",
                     busy ? "The server was busy throughout, but" : "In all,", counts.late,
                     counts.finished);
}

std::string shedding_sentence(const Figures& figures, const Workload& workload) {
  const Counts& counts = figures.counts;
  const std::string refusal =
      fmt::format("Refusing {} of {} items keeps memory at {}", counts.refused, counts.taken,
                  format_bytes(peak_bytes(figures, workload)));
  if (counts.late == 0)
    return refusal + ", and the queue is short enough that no download is late.";
  if (workload.latency > workload.timeout || figures.peak.waiting == 0)
    return refusal + ". " + lateness(figures, workload);
  return fmt::format(
      "{}, but a queue of {} is too long to be served within the timeout, so {} of {} downloads "
      "are late too. Lower --queue.",
      refusal, figures.peak.waiting, counts.late, counts.finished);
}

// For a strategy that took every item as it arrived.
std::string growth_sentence(const Figures& figures, const Workload& workload) {
  const std::string memory = format_bytes(peak_bytes(figures, workload));
  const double at_once = served_at_once(figures, workload);
  const auto in_memory = static_cast<double>(figures.peak_in_memory);
  const double surplus =
      workload.arrival_rate - (at_once / std::max(to_seconds(workload.latency), 1e-12));
  if (in_memory <= at_once || surplus < 1e-9 * workload.arrival_rate) {
    return fmt::format(
        "There is no overload: items are served as fast as they arrive, so memory stays within {}.",
        memory);
  }
  // A queue this short is no sign that it has no bound.
  if (in_memory <= 2 * (at_once + 1)) {
    return "Items arrive faster than they are served, but the run is too short to show what "
           "follows. Raise --items.";
  }
  const auto after = [&](double seconds) {
    const double items = surplus * seconds;
    const double bytes = items * static_cast<double>(workload.item_size);
    return bytes < 1 || bytes > 1e19 ? format_number(items) + " items"
                                     : format_bytes(static_cast<std::uint64_t>(std::round(bytes)));
  };
  return fmt::format(
      "Every item is taken, so memory grows by {} a second until the last one arrives. At that "
      "rate it would be {} after an hour.",
      after(1), after(3600));
}

}  // namespace

std::string overload_sentence(const Run& run, const Workload& workload) {
  const Figures& figures = run.figures;
  if (run.outcome != Outcome::ok) return explained(run.detail, run);
  if (figures.counts.refused > 0) return shedding_sentence(figures, workload);
  // On the real clock, items also wait upstream whenever the system is slow to wake the taker.
  const double delay = workload.clock == ClockKind::real ? 0.05 : 0;
  if (static_cast<double>(figures.peak_upstream) <= std::ceil(delay * workload.arrival_rate)) {
    return growth_sentence(figures, workload) + " " + lateness(figures, workload);
  }
  return fmt::format(
      "Blocking keeps memory at {}, but the backlog only moves upstream, where it reaches {} "
      "item{}. That is a cure only if the source can wait. {}",
      format_bytes(peak_bytes(figures, workload)), figures.peak_upstream,
      figures.peak_upstream == 1 ? "" : "s", lateness(figures, workload));
}

std::vector<Remark> overload_remarks(const Overload& overload) {
  std::vector<Remark> remarks;
  remarks.reserve(overload.rows.size());
  for (const auto& [name, run] : overload.rows)
    remarks.push_back({{name}, overload_sentence(run, overload.workload)});
  return said_once(remarks);
}

std::string overload_table(const Overload& overload) {
  using Line = const OverloadRow&;
  const Workload& workload = overload.workload;
  const auto counts = [&](const char* heading, auto count) {
    return column(heading, overload.rows, [&](Line row) {
      return format_count(row.run, std::invoke(count, row.run.figures.counts));
    });
  };
  const auto if_measured = [&](const char* heading, auto cell) {
    return column(heading, overload.rows, [&](Line row) {
      return row.run.figures.peak.measured ? cell(row.run.figures) : "?";
    });
  };
  std::vector columns{
      column("", overload.rows, &OverloadRow::name, 'l'),
      counts("in time", &Counts::in_time),
      counts("late", &Counts::late),
      counts("refused", &Counts::refused),
      if_measured("slowest",
                  [](const Figures& figures) {
                    return format_seconds(to_seconds(figures.counts.slowest));
                  }),
      column("threads", overload.rows, [&](Line row) { return format_threads(row.run, workload); }),
      if_measured("memory", [&](const Figures& figures) {
        return format_bytes(peak_bytes(figures, workload));
      })};
  if (std::ranges::any_of(overload.rows,
                          [](Line row) { return row.run.figures.counts.failed > 0; })) {
    columns.push_back(counts("failures", &Counts::failed));
  }

  std::string sentences;
  for (const Remark& remark : overload_remarks(overload)) {
    const bool all = remark.names.size() > 2 && remark.names.size() == overload.rows.size();
    sentences += all ? wrap(remark.text) : wrap(remark.subject() + ": " + remark.text, 2);
  }
  const std::string table = wrap(describe(workload), 2) + "\n" + tabulate(columns);
  return overload.rows.size() > most_rows_of_a_short_table ? sentences + "\n" + table
                                                           : table + "\n" + sentences;
}

}  // namespace backpressure
