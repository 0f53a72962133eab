#include "compare/views/timeline.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <sstream>
#include <vector>

#include <fmt/format.h>

#include "compare/views/text.hpp"
#include "compare/views/verdict_table.hpp"

namespace backpressure {
namespace {

constexpr std::size_t most_lanes = 25;
constexpr std::size_t label_width = 12;
constexpr std::size_t peak_width = 12;

// The frames that are in force during one column of the picture, both ends included.
struct Column {
  std::size_t first;
  std::size_t last;
  std::size_t middle;
};

std::vector<Column> lay_out(std::span<const Frame> frames, std::size_t count, bool hangs) {
  // A hang lasts for ever. It gets the last fifth, so that it can be seen.
  const double span = to_seconds(frames.back().time) * (hangs ? 1.25 : 1);
  const auto frame_at = [&](double column) {
    const double share = column / static_cast<double>(count);
    if (span == 0) return static_cast<std::size_t>(share * static_cast<double>(frames.size()));
    const auto later = std::ranges::upper_bound(
        frames, share * span, {}, [](const Frame& frame) { return to_seconds(frame.time); });
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(later - frames.begin() - 1, 0));
  };
  std::vector<Column> columns;
  for (std::size_t i = 0; i < count; ++i) {
    const auto left = static_cast<double>(i);
    columns.push_back(
        {.first = frame_at(left), .last = frame_at(left + 0.999), .middle = frame_at(left + 0.5)});
  }
  return columns;
}

std::string line(std::string_view label, std::string_view picture, std::string_view note = "") {
  std::string text = fmt::format("{:>{}} {} {}", label, label_width - 1, picture, note);
  return text.erase(text.find_last_not_of(' ') + 1) + "\n";
}

// The three curves share one scale, so that a flat line next to a mountain means what it seems to.
std::string curves(std::span<const Frame> frames, std::span<const Column> columns) {
  constexpr std::array blocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::int64_t steps = 16;  // Two lines of eight.
  std::int64_t top = 1;
  for (const Frame& frame : frames) top = std::max({top, frame.running, frame.live, frame.waiting});

  std::string text;
  for (const auto& [name, quantity] :
       {std::pair("running", &Frame::running), std::pair("live", &Frame::live),
        std::pair("waiting", &Frame::waiting)}) {
    const auto highest = [&](std::span<const Frame> some) {
      return std::ranges::max(some, {}, quantity).*quantity;
    };
    std::string upper;
    std::string lower;
    for (const Column& column : columns) {
      const std::int64_t value =
          highest(frames.subspan(column.first, column.last - column.first + 1));
      const auto height = static_cast<std::size_t>((value * steps + top - 1) / top);
      upper += blocks.at(height - std::min<std::size_t>(height, 8));
      lower += blocks.at(std::min<std::size_t>(height, 8));
    }
    if (upper.find_first_not_of(' ') != std::string::npos) text += line("", upper);
    text += line(name, lower, fmt::format("peak {}", highest(frames)));
  }
  return text;
}

// Running wins, so that a short download in a long run is not lost between two columns.
const char* lane_cell(std::span<const ItemHistory> items, const Column& column) {
  bool waiting = false;
  bool held = false;
  for (const ItemHistory& item : items) {
    if (item.started <= column.last && item.finished > column.middle)
      return item.failed ? "x" : "█";
    if (item.started >= column.first && item.finished <= column.last)
      return item.failed ? "x" : "█";
    waiting = waiting || (item.taken <= column.middle && item.started > column.middle);
    held = held || (item.finished <= column.middle && item.delivered > column.middle);
  }
  if (waiting) return "░";
  return held ? "·" : " ";
}

std::string lanes(std::span<const ItemHistory> items, std::span<const Column> columns) {
  // Items that were never taken have nothing to show but their number.
  const auto untaken = std::ranges::find(items, ItemHistory::never, &ItemHistory::taken);
  const auto taken = static_cast<std::size_t>(untaken - items.begin());
  const std::size_t per_lane = (taken + most_lanes - 1) / most_lanes;
  std::string text;
  for (std::size_t first = 0; first < taken; first += per_lane) {
    const auto group = items.subspan(first, std::min(per_lane, taken - first));
    std::string picture;
    for (const Column& column : columns) picture += lane_cell(group, column);
    text += line(group.size() == 1 ? fmt::format("item {}", first)
                                   : fmt::format("{}-{}", first, first + group.size() - 1),
                 picture);
  }
  if (taken < items.size())
    text += line("", fmt::format("{} more never left the source", items.size() - taken));
  const bool failures = std::ranges::any_of(items, &ItemHistory::failed);
  return text + "\n" +
         line("", std::string("░ waiting  █ running  · held") + (failures ? "  x fails" : ""));
}

std::string picture(const Run& run, std::size_t width) {
  const Recording& recording = run.recording;
  if (recording.frames.empty() || !run.figures.peak.measured) return {};
  const bool hangs = run.outcome == Outcome::deadlock;
  const std::size_t count = std::clamp<std::size_t>(width, 40, 200) - label_width - peak_width - 6;
  const std::vector<Column> columns = lay_out(recording.frames, count, hangs);

  const std::string end = format_seconds(to_seconds(recording.frames.back().time));
  const std::string axis = hangs ? fmt::format("0 {:─>{}}", " " + end + ": hangs", count - 2)
                                 : fmt::format("0 {:─>{}}", " " + end, count - 2);
  std::string text = curves(recording.frames, columns) + line("time", axis) + "\n" +
                     lanes(recording.items, columns);
  if (hangs) text += "\nWho waits for what:\n";
  std::istringstream waits(run.waits);
  for (std::string wait; std::getline(waits, wait);) text += "  " + wrap(wait, 4, width - 2);
  return text;
}

}  // namespace

std::string timeline(const Row& row, const Workload& workload, std::size_t width) {
  width = std::max<std::size_t>(width, 40);
  const std::string shown =
      describe(row.evidence.bad_scenario ? row.evidence.bad_scenario->workload : workload);
  return fmt::format("{}\n{}\n{}", wrap(row.name + ": " + shown, 2, width),
                     picture(row.evidence.telling_run(), width),
                     wrap(verdict_sentence(row), 2, width));
}

}  // namespace backpressure
