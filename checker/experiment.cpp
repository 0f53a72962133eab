#include "checker/experiment.hpp"

#include <memory>
#include <string>
#include <system_error>
#include <thread>
#include <type_traits>

#include "checker/linux/threads.hpp"
#include "checker/monitor.hpp"
#include "common/blocks/signal.hpp"

namespace backpressure {
namespace {

Returned invoke(const Subject& subject, const Context& context) {
  if (const auto* function = std::get_if<Returned (*)(const Context&)>(&subject)) {
    return (*function)(context);
  }
  if (const auto* function = std::get_if<BatchResult (*)(Source&, Downloader&, int)>(&subject)) {
    return (*function)(context.source, context.downloader, context.limit);
  }
  std::get<void (*)(Source&, Downloader&, int)>(subject)(context.source, context.downloader,
                                                         context.limit);
  return {};
}

void call(const Subject& subject, Stage& stage) {
  const Workload& workload = stage.workload;
  std::size_t delivered = 0;
  // A stream is checked as it goes, so that watching it takes no memory either.
  const Deliver deliver = [&](const DownloadResult& result) {
    const bool refused = !result && workload.remote_rate != 0;
    if (delivered >= workload.items ||
        (!refused && result != content_of(workload.id_at(delivered)))) {
      stage.call.streamed_wrong_value = true;
    }
    if (stage.options.keep_values && result) stage.call.values.push_back(*result);
    stage.ledger.result_delivered(delivered++);
  };

  const Duration start = stage.clock.now();
  try {
    stage.call.reply = invoke(subject, {.source = stage.source,
                                        .downloader = stage.downloader,
                                        .limit = workload.limit,
                                        .clock = stage.clock,
                                        .period = workload.period,
                                        .burst = workload.burst,
                                        .deliver = deliver});
  } catch (...) {
    stage.call.exception = std::current_exception();
  }
  stage.call.elapsed = stage.clock.now() - start;
  stage.call.counts = stage.ledger.counts();
  stage.call.returned = true;
}

}  // namespace

Stage::Stage(const Workload& the_workload, const RunOptions& the_options)
    : workload(the_workload),
      options(the_options),
      caller(this_thread_id()),
      simulated_clock(workload.clock == ClockKind::simulated
                          ? std::make_unique<SimulatedClock>(this_thread_id)
                          : nullptr),
      real_clock(simulated_clock ? nullptr : std::make_unique<RealClock>()),
      clock(simulated_clock ? static_cast<Clock&>(*simulated_clock) : *real_clock),
      ledger(this_thread_id, options.record ? std::optional(workload.items) : std::nullopt),
      source(workload, clock, ledger),
      downloader(workload, clock, ledger) {}

void experiment(const Subject& subject, const Workload& workload, const RunOptions& options,
                const Reporter& reporter) {
  Stage stage(workload, options);
  Signal watching;
  const std::jthread monitor_thread([&] {
    try {
      Monitor monitor(stage, reporter.progress);
      watching.wake();
      reporter.end(monitor.watch());
    } catch (const std::system_error& error) {
      reporter.end({.outcome = Outcome::inconclusive,
                    .detail = std::string("This system hides its threads: ") + error.what() + "."});
    }
  });
  watching.wait({});
  call(subject, stage);
  while (true) Signal().wait({});  // At rest, so that the monitor can look for leaked work.
}

}  // namespace backpressure
