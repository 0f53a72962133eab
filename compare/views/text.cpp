#include "compare/views/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "checker/words.hpp"

namespace backpressure {
namespace {

// A unit stays with its number.
std::vector<std::string> unbreakable_words(std::string_view text) {
  constexpr std::array units{"s", "ms", "µs", "B", "kB", "MB", "GB", "TB"};
  std::vector<std::string> words;
  std::istringstream stream{std::string(text)};
  for (std::string word; stream >> word;) {
    if (!words.empty() && std::ranges::count(units, word.substr(0, word.find_first_of(",."))) > 0) {
      words.back() += " " + word;
    } else {
      words.push_back(word);
    }
  }
  return words;
}

}  // namespace

std::string format_number(double value) {
  if (value == 0) return "0";
  const int decimals = std::max(0, 2 - static_cast<int>(std::floor(std::log10(std::abs(value)))));
  std::string text = fmt::format("{:.{}f}", value, decimals);
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string format_seconds(double seconds) {
  if (seconds == 0 || seconds >= 1) return format_number(seconds) + " s";
  return seconds >= 1e-3 ? format_number(seconds * 1e3) + " ms"
                         : format_number(seconds * 1e6) + " µs";
}

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  return format_number(value) + " " + units.at(unit);
}

std::string outcome_in_words(Outcome outcome) {
  return outcome == Outcome::needs_linux ? "needs Linux"
                                         : replace_all(to_string(outcome), "_", " ");
}

std::string format_count(const Run& run, std::int64_t count) {
  return run.figures.peak.measured ? std::to_string(count) : "?";
}

std::string format_threads(const Run& run, const Workload& workload) {
  if (run.ending == Ending::thread_budget) return fmt::format("≥{}", workload.max_threads);
  return format_count(run, run.figures.peak.live);
}

std::string explained(const std::string& detail, const Run& run) {
  const Figures& figures = run.figures;
  if (run.ending != Ending::thread_budget) return detail;
  // At time 0 the number of items depends on how fast threads start, so it is left out.
  const std::string when =
      figures.ended_at == Duration::zero()
          ? "at the very start"
          : fmt::format("at {}, after {} items", format_seconds(to_seconds(figures.ended_at)),
                        figures.counts.taken);
  return fmt::format("{} The threads ran out {}.", detail, when);
}

std::string describe(const Workload& workload, bool with_limit) {
  std::string text = counted(static_cast<std::int64_t>(workload.items), "download") + " of " +
                     format_seconds(to_seconds(workload.latency));
  if (workload.jitter != 0) text += fmt::format(" ± {:g}%", 100 * workload.jitter);
  if (with_limit) text += fmt::format(", limit {}", workload.limit);
  if (workload.traffic == Traffic::bursty) text += ", in bursts";
  if (workload.arrival_rate > 0)
    text += fmt::format(", {:g} arriving a second", workload.arrival_rate);
  if (workload.timeout) text += ", timeout " + format_seconds(to_seconds(*workload.timeout));
  if (workload.queue) text += fmt::format(", queue {}", *workload.queue);
  if (workload.item_size != 0) text += ", items of " + format_bytes(workload.item_size);
  if (!workload.failing.empty()) text += fmt::format(", {} failing", workload.failing.size());
  if (workload.connections != 0) text += fmt::format(", {} connections", workload.connections);
  if (workload.remote_rate != 0)
    text += fmt::format(", {} accepted a second", workload.remote_rate);
  if (workload.body_size != 0) text += fmt::format(", {} each", format_bytes(workload.body_size));
  return text +
         (workload.clock == ClockKind::real ? " (real clock)" : " (real threads, simulated clock)");
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string bar(double share, std::size_t width) {
  const long length = std::lround(std::clamp(share, 0.0, 1.0) * static_cast<double>(width));
  return length == 0 && share > 0 ? "▏" : fmt::format("{:█<{}}", "", length);
}

std::size_t width_of(std::string_view text) {
  const auto starts_character = [](unsigned char byte) {
    return (byte & 0xC0U) != 0x80U;
  };  // UTF-8
  return static_cast<std::size_t>(std::ranges::count_if(without_colour(text), starts_character));
}

std::string wrap(std::string_view text, std::size_t indent, std::size_t width) {
  const std::string margin(indent, ' ');
  const std::size_t start = text.find("\n./run ");
  const std::size_t end = text.find('\n', start + 1);
  if (start != std::string_view::npos && end != std::string_view::npos) {
    const std::string_view rest = text.substr(end + 1);
    return fmt::format("{}{}  {}{}", wrap(text.substr(0, start), indent, width), margin,
                       text.substr(start + 1, end - start),
                       rest.empty() ? "" : margin + wrap(rest, indent, width - indent));
  }
  std::string lines;
  std::string line;
  for (const std::string& word : unbreakable_words(text)) {
    if (line.empty()) {
      line = word;
    } else if (width_of(line) + 1 + width_of(word) <= width) {
      line += " " + word;
    } else {
      lines += std::exchange(line, margin + word) + "\n";
    }
  }
  return lines + line + "\n";
}

std::string tabulate(const std::vector<std::vector<std::string>>& rows,
                     std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  const auto fits = [&](std::size_t gap) {
    return std::reduce(widths.begin(), widths.end()) + (gap * (widths.size() - 1)) <= page_width;
  };
  if (!fits(1)) widths[0] = 0;
  std::string gap = "   ";
  while (gap.size() > 1 && !fits(gap.size())) gap.pop_back();

  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (width_of(row[i]) > widths[i]) {
        text += row[i] + "\n";
        continue;
      }
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += (i == 0 ? "" : gap) + (alignment[i] == 'r' ? padding + row[i] : row[i] + padding);
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string tabulate(const std::vector<Column>& columns) {
  std::vector<std::vector<std::string>> rows(columns.at(0).cells.size());
  std::string alignment;
  for (const Column& column : columns) {
    alignment += column.alignment;
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(column.cells.at(i));
  }
  return tabulate(rows, alignment);
}

std::string toned(std::string_view text, Tone tone) {
  constexpr std::array colours{32, 31, 33};
  return fmt::format("\033[{}m{}\033[0m", colours.at(std::to_underlying(tone)), text);
}

std::string without_colour(std::string_view text) {
  std::string plain(text);
  for (const char* code : {"\033[31m", "\033[32m", "\033[33m", "\033[0m"}) {
    plain = replace_all(plain, code, "");
  }
  return plain;
}

}  // namespace backpressure
