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
  int queue;
  const Deliver& deliver;
};

/// What a subject returned, if anything.
using Returned = std::variant<std::monostate, BatchResult, StreamResult>;

/// A program built around check_main.hpp, which has its function inside.
struct Program {
  std::string path;
};

using VoidFunction = void (*)(Source&, Downloader&, int);
using BatchFunction = BatchResult (*)(Source&, Downloader&, int);

/// The code under test.
using Subject = std::variant<VoidFunction, BatchFunction, Returned (*)(const Context&), Program>;

}  // namespace backpressure
