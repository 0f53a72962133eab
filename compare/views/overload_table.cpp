#include "compare/views/overload_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "checker/words.hpp"
#include "compare/views/text.hpp"

namespace backpressure {
namespace {

// A download that waits for a connection counts as running, but the server is not serving it.
double served_at_once(const Figures& figures, const Workload& workload) {
  const auto running = static_cast<double>(figures.peak.running);
  return workload.connections == 0 ? running
                                   : std::min(running, static_cast<double>(workload.connections));
}

std::string memory_of(const Figures& figures, const Workload& workload) {
  return format_bytes(peak_bytes(figures, workload));
}

bool latency_can_exceed_timeout(const Workload& workload) {
  return workload.timeout && workload.latency * (1 + workload.jitter) > *workload.timeout;
}

// A sentence with a space before it, or nothing if there is no timeout.
std::string lateness(const Figures& figures, const Workload& workload) {
  const Counts& counts = figures.counts;
  if (counts.late == 0) return workload.timeout ? " No download is late." : "";
  const std::string late = fmt::format("{} of {} downloads", counts.late, counts.finished);
  if (workload.latency > workload.timeout) {
    return fmt::format(" The latency alone is longer than the timeout, so {} are late.", late);
  }
  if (latency_can_exceed_timeout(workload)) {
    return fmt::format(" Some latencies alone are longer than the timeout. In all, {} are late.",
                       late);
  }
  const double work = static_cast<double>(counts.finished) * to_seconds(workload.latency);
  const double room = served_at_once(figures, workload) * to_seconds(figures.ended_at);
  const bool busy = workload.connections != 0 &&
                    std::cmp_greater_equal(figures.peak.running, workload.connections) &&
                    work > 0.95 * room;
  return fmt::format(" {} {} were for callers who had gone.",
                     busy ? "The server was busy throughout, but" : "In all,", late);
}

std::string shedding_sentence(const Figures& figures, const Workload& workload) {
  const Counts& counts = figures.counts;
  const std::string refusal =
      fmt::format("Refusing {} of {} items keeps memory at {}", counts.refused, counts.taken,
                  memory_of(figures, workload));
  if (!workload.timeout || latency_can_exceed_timeout(workload))
    return refusal + "." + lateness(figures, workload);
  if (counts.late == 0)
    return refusal + ", and the queue is short enough that no download is late.";
  const std::string late =
      fmt::format("so {} of {} downloads are late too", counts.late, counts.finished);
  if (static_cast<double>(figures.peak.running) > served_at_once(figures, workload)) {
    return fmt::format("{}, but {} downloads share {} connections, {}. Lower --limit.", refusal,
                       figures.peak.running, workload.connections, late);
  }
  if (figures.peak.waiting == 0) return refusal + "." + lateness(figures, workload);
  return fmt::format(
      "{}, but a queue of {} is too long to be served within the timeout, {}. Lower --queue.",
      refusal, figures.peak.waiting, late);
}

// `surplus` is how many more items arrive in a second than are served.
std::string growth_sentence(double surplus, const Workload& workload) {
  const auto after = [&](double seconds) {
    const double items = surplus * seconds;
    const double bytes = items * static_cast<double>(workload.item_size);
    return bytes < 1 || bytes > 1e19 ? format_number(items) + " items"
                                     : format_bytes(static_cast<std::uint64_t>(std::round(bytes)));
  };
  return fmt::format(
      "Every item is taken, so memory grows by {} a second until the last one arrives. If nothing "
      "stopped it, it would be {} after an hour.",
      after(1), after(3600));
}

// For a strategy that refused nothing: where the items that it could not serve have piled up.
std::string backlog_sentence(const Figures& figures, const Workload& workload) {
  const std::string memory = memory_of(figures, workload);
  const double at_once = served_at_once(figures, workload);
  const auto in_memory = static_cast<double>(figures.peak_in_memory);
  const auto upstream = static_cast<double>(figures.peak_upstream);
  const double surplus =
      workload.arrival_rate - (at_once / std::max(to_seconds(workload.latency), 1e-12));
  if (surplus < 1e-9 * workload.arrival_rate) {
    return fmt::format(
        "There is no overload: on average, items are served as fast as they arrive, and memory "
        "stays within {}.",
        memory);
  }
  if (in_memory + upstream <= 2 * (at_once + 1)) {
    return "The run is too short to show where a backlog would pile up. Raise --items.";
  }
  // On the real clock, a few items also wait upstream whenever the system is slow to wake the
  // taker.
  if (upstream <= (workload.clock == ClockKind::real ? in_memory : 0))
    return growth_sentence(surplus, workload);

  const std::string backlog = counted(figures.peak_upstream, "item");
  const bool still_rising = 10 * figures.taken_at_peak_memory > 9 * figures.counts.taken;
  if (still_rising && in_memory > 2 * (at_once + 1)) {
    return fmt::format(
        "It takes items more slowly than they arrive but faster than they are served, so two piles "
        "grow: memory to {}, and the backlog upstream to {}.",
        memory, backlog);
  }
  return fmt::format(
      "Blocking keeps memory at {}, but the backlog only moves upstream, where it reaches {}. That "
      "is a cure only if the source can wait.",
      memory, backlog);
}

}  // namespace

std::string overload_sentence(const Run& run, const Workload& workload) {
  const Figures& figures = run.figures;
  if (run.outcome != Outcome::ok) return explained(run.detail, run);
  if (figures.counts.taken == 0) return "There is no overload, since no items arrived.";
  if (figures.counts.refused > 0) return shedding_sentence(figures, workload);
  return backlog_sentence(figures, workload) + lateness(figures, workload);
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
