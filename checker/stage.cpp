#include "checker/stage.hpp"

#include <utility>

#include "common/world/real_clock.hpp"
#include "common/world/simulated_clock.hpp"

namespace backpressure {
namespace {

std::unique_ptr<Clock> make_clock(ClockKind kind) {
  if (kind == ClockKind::real) return std::make_unique<RealClock>();
  return std::make_unique<SimulatedClock>();
}

Returned invoke(const Subject& subject, const Context& context) {
  if (const auto* function = std::get_if<Returned (*)(const Context&)>(&subject)) {
    return (*function)(context);
  }
  if (const auto* function = std::get_if<BatchFunction>(&subject)) {
    return (*function)(context.source, context.downloader, context.limit);
  }
  std::get<VoidFunction>(subject)(context.source, context.downloader, context.limit);
  return {};
}

}  // namespace

Stage::Stage(Subject the_subject, const Workload& the_workload, const RunOptions& the_options)
    : subject(std::move(the_subject)),
      workload(the_workload),
      options(the_options),
      clock(make_clock(workload.clock)),
      ledger(workload, *clock, options.record, std::holds_alternative<VoidFunction>(subject)),
      callbacks(workload.clock),
      source(workload, options.faults, *clock, ledger, callbacks),
      downloader(workload, options.faults, *clock, ledger, callbacks) {}

void Stage::call_subject() {
  std::size_t delivered = 0;
  // A stream is checked as it goes, so that watching it takes no memory either.
  const Deliver deliver = [&](const DownloadResult& result) {
    const bool over_quota = !result && workload.remote_rate != 0;
    if (delivered >= workload.items ||
        (!over_quota && result != content_of(workload.id_at(delivered)))) {
      streamed_wrong_value = true;
    }
    if (options.keep_values && result) streamed.push_back(*result);
    ledger.result_delivered(delivered++);
  };

  const Duration start = clock->now();
  try {
    returned = invoke(subject, {.source = source,
                                .downloader = downloader,
                                .limit = workload.limit,
                                .clock = *clock,
                                .period = workload.period,
                                .burst = workload.burst,
                                .queue = workload.queue.value_or(workload.limit),
                                .deliver = deliver});
  } catch (...) {
    exception = std::current_exception();
  }
  elapsed = clock->now() - start;
  counts_at_return = ledger.counts();
  has_returned = true;
}

}  // namespace backpressure
