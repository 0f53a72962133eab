#include "compare/page/replay.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compare/catalog.hpp"
#include "compare/views/text.hpp"

namespace backpressure {
namespace {

// A run that was cut short has a picture only if some time passed before that.
bool can_be_drawn(const Run& run) {
  const std::vector<Frame>& frames = run.recording.frames;
  return !frames.empty() && (run.figures.peak.measured || frames.back().time > Duration::zero());
}

// A run that hangs is watched for longer, but it ends with the last thing that happened in it.
Duration end_of(const Run& run) {
  if (run.ending == Ending::thread_budget) return run.figures.ended_at;
  return run.recording.frames.empty() ? Duration::zero() : run.recording.frames.back().time;
}

// `value / whole` as a whole number of `parts`, which is shorter in JSON than a fraction.
long share_in(double parts, double value, double whole) {
  return whole > 0 ? std::lround(parts * value / whole) : 0;
}

// The times at which the replay can stop, in order. The page knows a time by its index here.
class Moments {
 public:
  explicit Moments(const Runs& runs) {
    std::set<Duration> times{Duration::zero()};
    for (const auto& [name, run] : runs.rows) {
      if (!can_be_drawn(run)) continue;
      for (const Frame& frame : run.recording.frames) times.insert(frame.time);
      times.insert(end_of(run));
    }
    const Duration end = *times.rbegin();
    for (std::size_t i = 0; i < runs.workload.items; ++i) {
      times.insert(std::min(runs.workload.arrival_of(i), end));
    }
    // A long time in which nothing happens gets stops too, so that the clock follows the slider.
    const Duration longest_gap = std::max(end / 20, Duration(1));
    for (const Duration time : times) {
      while (!times_.empty() && time - times_.back() > longest_gap) {
        times_.push_back(times_.back() + longest_gap);
      }
      times_.push_back(time);
    }
  }

  [[nodiscard]] const std::vector<Duration>& times() const { return times_; }

  /// For a time after the last moment, this is an index that the replay never reaches.
  [[nodiscard]] std::ptrdiff_t at(Duration time) const {
    return std::ranges::lower_bound(times_, time) - times_.begin();
  }

 private:
  std::vector<Duration> times_;
};

// A quantity that gets a curve on every card.
struct Plot {
  const char* kind;
  const char* label;
  std::function<double(const Frame&)> value;
  std::function<double(const Figures&)> peak;
  std::function<std::string(double)> format = format_number;
  double top = 0;      // The value at the upper edge.
  double timeout = 0;  // The value at which a line is drawn, if it is not 0.

  [[nodiscard]] double highest(const Run& run) const {
    double most = run.figures.peak.measured ? peak(run.figures) : 0;
    for (const Frame& frame : run.recording.frames) most = std::max(most, value(frame));
    return most;
  }
};

std::vector<Plot> plots_for(const Runs& runs, Curves curves) {
  const Workload& workload = runs.workload;
  const auto highest = [&](const Plot& plot, double most) {
    for (const auto& [name, run] : runs.rows) {
      if (can_be_drawn(run)) most = std::max(most, plot.highest(run));
    }
    return most;
  };
  using In = const Figures&;
  std::vector<Plot> plots;
  if (curves == Curves::counts) {
    plots = {{"running", "running", &Frame::running, [](In run) { return run.peak.running; }},
             {"live", "live threads", &Frame::live, [](In run) { return run.peak.live; }},
             {"waiting", "waiting", &Frame::waiting, [](In run) { return run.peak.waiting; }}};
  }
  if (workload.item_size > 0) {
    const auto format = [size = workload.item_size](double items) {
      return format_bytes(static_cast<std::uint64_t>(items) * size);
    };
    plots.push_back({"memory", "memory", &Frame::in_memory, &Figures::peak_in_memory, format});
  } else if (curves == Curves::costs) {
    plots.push_back({"memory", "items in memory", &Frame::in_memory, &Figures::peak_in_memory});
  }
  // The piles share one scale. It reaches at least the size of the default batch, so that a bounded
  // pile looks low by itself too.
  auto top = static_cast<double>(std::clamp<std::size_t>(workload.items, 1, Workload().items));
  for (const Plot& plot : plots) top = highest(plot, top);
  for (Plot& plot : plots) plot.top = top;

  if (curves == Curves::costs || workload.timeout) {
    Plot response{"response", "response time",
                  [](const Frame& at) { return to_seconds(at.response); },
                  [](In run) { return to_seconds(run.counts.slowest); }, format_seconds};
    response.timeout = to_seconds(workload.timeout.value_or(Duration::zero()));
    response.top = highest(response, 2 * response.timeout);
    plots.push_back(response);
  }
  return plots;
}

std::string scales_in_words(const std::vector<Plot>& plots) {
  std::vector<std::string> tops;
  for (const Plot& plot : plots) {
    const std::string top = plot.format(plot.top);
    if (tops.empty() || tops.back() != top) tops.push_back(top);
  }
  return fmt::format("On every card, the curves are drawn from 0 to {}.",
                     fmt::join(tops, " and from 0 to "));
}

Json curve_record(const Plot& plot, const Run& run, const Moments& moments) {
  const std::vector<Frame>& frames = run.recording.frames;
  Json steps = Json::array({{0, 0, plot.format(0)}});
  double previous = 0;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    // Of several frames with one time, the last is the one in force until the next moment.
    if (i + 1 < frames.size() && frames[i + 1].time == frames[i].time) continue;
    const double value = plot.value(frames[i]);
    if (value == previous) continue;
    steps.push_back(
        {moments.at(frames[i].time), share_in(1000, value, plot.top), plot.format(value)});
    previous = value;
  }
  return {{"kind", plot.kind},
          {"label", plot.label},
          {"peak", if_known(run.figures.peak.measured, plot.format(plot.highest(run)))},

          {"timeout", if_known(plot.timeout > 0, share_in(1000, plot.timeout, plot.top))},
          {"steps", steps}};
}

Json items_record(const Run& run, const Workload& workload, const Moments& moments) {
  const std::vector<Frame>& frames = run.recording.frames;
  const auto at = [&](std::uint32_t frame) {
    if (frame == ItemHistory::never) return Json();
    // A run that is stopped gets no frame for the last things that happen in it.
    return Json(moments.at(frame < frames.size() ? frames[frame].time : end_of(run)));
  };
  Json items = Json::array();
  for (const ItemHistory& item : run.recording.items) {
    const bool refused = item.refused != ItemHistory::never;
    const char* fate = item.late ? "late" : "finished";
    items.push_back({moments.at(workload.arrival_of(items.size())), at(item.taken),
                     at(item.has_thread), at(item.started),
                     at(refused ? item.refused : item.finished), refused ? "refused" : fate,
                     item.failed ? 1 : 0});
  }
  return items;
}

Json card_record(const OverloadRow& row, const Workload& workload, const std::vector<Plot>& plots,
                 const Moments& moments) {
  const auto& [name, run] = row;
  Json card{{"name", name},
            {"summary", strategy_named(name).summary},
            {"end", moments.at(end_of(run))},
            {"waits", run.waits},
            {"out_of_threads", run.outcome == Outcome::out_of_threads}};
  if (!can_be_drawn(run)) {
    card["instead"] = explained(run.detail, run);
    return card;
  }
  const std::string end = format_seconds(to_seconds(end_of(run)));
  if (run.outcome == Outcome::deadlock) {
    card["trouble"] = fmt::format("It hangs at {}.", end);
  } else if (run.outcome != Outcome::ok) {
    card["trouble"] = fmt::format("It ends at {}: {}.", end, outcome_in_words(run.outcome));
  }
  card["items"] = items_record(run, workload, moments);
  for (const Plot& plot : plots) card["curves"].push_back(curve_record(plot, run, moments));
  return card;
}

}  // namespace

Json replay_record(const Runs& runs, Curves curves) {
  const Workload& workload = runs.workload;
  const Moments moments(runs);
  const Duration end = moments.times().back();
  const Duration last_arrival = workload.arrival_of(std::max<std::size_t>(workload.items, 1) - 1);
  std::string caption = describe(workload) + ".";
  if (last_arrival > Duration::zero()) {
    caption += " The last item arrives at " + format_seconds(to_seconds(last_arrival)) + ".";
  }
  Json replay{{"workload", caption},
              {"arrivals", workload.arrival_rate > 0 || workload.traffic == Traffic::bursty},
              {"timeout", workload.timeout.has_value()},
              {"opening", moments.at(std::min(last_arrival, end))}};
  for (const Duration time : moments.times()) {
    replay["positions"].push_back(share_in(1e6, to_seconds(time), to_seconds(end)));
    replay["times"].push_back(format_seconds(to_seconds(time)));
  }
  const std::vector<Plot> plots = plots_for(runs, curves);
  replay["scales"] = scales_in_words(plots);
  for (const OverloadRow& row : runs.rows) {
    replay["cards"].push_back(card_record(row, workload, plots, moments));
  }
  return replay;
}

}  // namespace backpressure
