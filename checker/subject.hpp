#pragma once

#include <string>
#include <variant>

#include <backpressure/batch.hpp>

#include "common/world/clock.hpp"

namespace backpressure {

/// Everything that a strategy could ask for. Most take only the first three.
struct Context {
  Source& source;
  Downloader& downloader;
  int limit;
  Clock& clock;
  Duration period;
  int burst;
  const Deliver& deliver;
};

/// What a subject returned, if anything.
using Returned = std::variant<std::monostate, BatchResult, StreamResult>;

/// A program built around check_main.hpp, which has its function inside.
struct Program {
  std::string path;
};

/// The code under test.
using Subject =
    std::variant<void (*)(Source&, Downloader&, int), BatchResult (*)(Source&, Downloader&, int),
                 Returned (*)(const Context&), Program>;

}  // namespace backpressure
