#include "compare/views/timeline.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <set>
#include <span>
#include <sstream>
#include <vector>

#include <fmt/format.h>

#include "compare/views/text.hpp"
#include "compare/views/verdict_table.hpp"

namespace backpressure {
namespace {

constexpr std::size_t label_width = 12;
constexpr std::size_t note_width = 18;

// The frames that are in force during one column of the picture, both ends included.
struct Slice {
  std::size_t first;
  std::size_t last;
  std::size_t middle;
};

std::vector<Slice> lay_out(std::span<const Frame> frames, std::size_t count, bool hangs) {
  // A hang lasts for ever. It gets the last fifth, so that it can be seen.
  const double span = to_seconds(frames.back().time) * (hangs ? 1.25 : 1);
  const auto frame_at = [&](double column) {
    const double share = column / static_cast<double>(count);
    if (span == 0) return static_cast<std::size_t>(share * static_cast<double>(frames.size()));
    const auto later = std::ranges::upper_bound(
        frames, share * span, {}, [](const Frame& frame) { return to_seconds(frame.time); });
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(later - frames.begin() - 1, 0));
  };
  std::vector<Slice> columns;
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

using Quantity = std::int64_t Frame::*;

std::int64_t highest(std::span<const Frame> frames, Quantity quantity) {
  return std::ranges::max(frames, {}, quantity).*quantity;
}

class Picture {
 public:
  Picture(const Run& run, const Workload& workload, std::size_t width)
      : run_(run),
        workload_(workload),
        frames_(run.recording.frames),
        columns_(lay_out(frames_, std::min<std::size_t>(width, 200) - label_width - note_width,
                         hangs())) {}

  // The piles share one scale, so that a flat line under a mountain means what it seems to. It
  // reaches at least the size of the default batch, so that a bounded pile looks low by itself too.
  [[nodiscard]] std::string curves() const {
    auto top =
        static_cast<std::int64_t>(std::clamp<std::size_t>(workload_.items, 1, Workload().items));
    const bool arrivals = workload_.arrival_rate > 0;
    std::vector piles{std::pair("running", &Frame::running), std::pair("live", &Frame::live),
                      std::pair("waiting", &Frame::waiting)};
    if (arrivals) piles.emplace_back("upstream", &Frame::upstream);
    if (workload_.item_size > 0) piles.emplace_back("memory", &Frame::in_memory);
    for (const auto& [name, pile] : piles) top = std::max(top, highest(frames_, pile));

    std::string text;
    for (const auto& [name, pile] : piles)
      text += curve(name, pile, top, 2, "peak " + peak_of(pile));
    for (const auto& [name, total] :
         {std::pair("refused", &Frame::refused), std::pair("late", &Frame::late)}) {
      const std::int64_t count = frames_.back().*total;
      if (count == 0) continue;
      text += curve(name, total, static_cast<std::int64_t>(workload_.items), 1,
                    fmt::format("{} in all", count));
    }
    std::string end = " " + format_seconds(to_seconds(frames_.back().time));
    if (run_.outcome != Outcome::ok) end += hangs() ? ": hangs" : ": stopped";
    return text + line("time", fmt::format("0 {:─>{}}", end, columns_.size() - 2));
  }

  // At most `room` lines, if there is room for two lanes.
  [[nodiscard]] std::string lanes(std::size_t room) const {
    const std::span<const ItemHistory> items = run_.recording.items;
    const auto untaken = std::ranges::find(items, ItemHistory::never, &ItemHistory::taken);
    const auto taken = static_cast<std::size_t>(untaken - items.begin());
    const std::size_t other_lines = taken < items.size() ? 2 : 1;
    const std::size_t most_lanes = std::max(room, other_lines + 2) - other_lines;
    const std::size_t per_lane = (taken + most_lanes - 1) / most_lanes;

    std::string text;
    std::set<std::string_view> used;
    for (std::size_t first = 0; first < taken; first += per_lane) {
      const auto group = items.subspan(first, std::min(per_lane, taken - first));
      std::string picture;
      for (const Slice& column : columns_)
        picture += *used.insert(cell(group, first, column)).first;
      const auto refused = std::ranges::count_if(
          group, [](const ItemHistory& item) { return item.refused != ItemHistory::never; });
      text += line(group.size() == 1 ? fmt::format("item {}", first)
                                     : fmt::format("{}-{}", first, first + group.size() - 1),
                   picture, refused > 0 ? fmt::format("{} refused", refused) : "");
    }
    if (taken < items.size())
      text += line("", fmt::format("{} more never left the source", items.size() - taken));
    std::string legend;
    for (const auto& [mark, meaning] : {std::pair("-", "upstream"),
                                        {"░", "waiting"},
                                        {"█", "running"},
                                        {"!", "late"},
                                        {"x", "fails"},
                                        {"r", "refused"},
                                        {"·", "done, result held"}}) {
      if (used.contains(mark)) legend += fmt::format("{} {}  ", mark, meaning);
    }
    return text + line("", legend);
  }

 private:
  [[nodiscard]] bool hangs() const { return run_.outcome == Outcome::deadlock; }

  [[nodiscard]] std::string peak_of(Quantity pile) const {
    if (pile == &Frame::live && run_.ending == Ending::thread_budget)
      return format_threads(run_, workload_);
    // The backlog is longest just before an item is taken, which is between two frames.
    if (pile == &Frame::upstream) return std::to_string(run_.figures.peak_upstream);
    const auto peak = static_cast<std::uint64_t>(highest(frames_, pile));
    return pile == &Frame::in_memory ? format_bytes(peak * workload_.item_size)
                                     : std::to_string(peak);
  }

  // `top` fills `lines` lines. An upper line that stays empty is left out.
  [[nodiscard]] std::string curve(std::string_view name, Quantity quantity, std::int64_t top,
                                  std::int64_t lines, std::string_view note) const {
    constexpr std::array blocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    std::string upper;
    std::string lower;
    for (const Slice& column : columns_) {
      const std::int64_t value =
          highest(frames_.subspan(column.first, column.last - column.first + 1), quantity);
      const auto height = static_cast<std::size_t>(((value * 8 * lines) + top - 1) / top);
      upper += blocks.at(height - std::min<std::size_t>(height, 8));
      lower += blocks.at(std::min<std::size_t>(height, 8));
    }
    return (upper.find_first_not_of(' ') == std::string::npos ? "" : line("", upper)) +
           line(name, lower, note);
  }

  // Running wins, so that a short download in a long run is not lost between two columns.
  [[nodiscard]] std::string_view cell(std::span<const ItemHistory> items, std::size_t index,
                                      const Slice& column) const {
    constexpr std::array marks{" ", "·", "-", "░", "r"};  // A later one hides an earlier one.
    std::size_t mark = 0;
    for (const ItemHistory& item : items) {
      const bool inside = item.started >= column.first && item.finished <= column.last;
      if (inside || (item.started <= column.last && item.finished > column.middle)) {
        if (item.failed) return "x";
        return item.late ? "!" : "█";
      }
      const bool arrived = workload_.arrival_rate > 0 &&
                           workload_.arrival_of(index++) <= frames_[column.middle].time;
      const std::array states{
          true, item.finished <= column.middle && item.delivered > column.middle,
          arrived && item.taken > column.middle,
          item.taken <= column.middle && std::min(item.started, item.refused) > column.middle,
          item.refused >= column.first && item.refused <= column.last};
      for (std::size_t i = mark; i < states.size(); ++i) {
        if (states.at(i)) mark = i;
      }
    }
    return marks.at(mark);
  }

  const Run& run_;
  const Workload& workload_;
  std::span<const Frame> frames_;
  std::vector<Slice> columns_;
};

}  // namespace

std::string timeline(const Row& row, const Workload& workload, Screen screen) {
  const std::size_t width = std::max<std::size_t>(screen.width, 50);
  const Run& run = row.evidence.telling_run();
  const Workload& shown =
      row.evidence.bad_scenario ? row.evidence.bad_scenario->workload : workload;
  std::string above = wrap(row.name + ": " + describe(shown), 2, width) + "\n";
  std::string below = run.waits.empty() ? "" : "Who waits for what:\n";
  std::istringstream waits(run.waits);
  for (std::string wait; std::getline(waits, wait);) below += "  " + wrap(wait, 4, width - 2);
  below += wrap(verdict_sentence(row), 2, width);

  // A run that was cut short has a picture only if some time passed before that.
  const std::vector<Frame>& frames = run.recording.frames;
  if (frames.empty() || (!run.figures.peak.measured && frames.back().time == Duration::zero()))
    return above + below;
  const Picture picture(run, shown, width);
  above += picture.curves();
  const auto used = static_cast<std::size_t>(std::ranges::count(above + below, '\n')) + 3;
  return above + picture.lanes(screen.height - std::min(screen.height, used)) + "\n" + below;
}

}  // namespace backpressure
