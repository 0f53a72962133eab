// oneTBB's pipeline has backpressure built in: it takes an item only when it has a token for it.
// Check it with `./run check examples/tbb_pipeline.cpp -- -ltbb`.
#include <optional>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <backpressure/check.hpp>

void download_all(backpressure::Source& source, backpressure::Downloader& downloader, int limit) {
  using backpressure::Job;
  const auto take = [&](tbb::flow_control& flow) {
    const std::optional<Job> job = source.next();
    if (!job) flow.stop();
    return job.value_or(Job{});
  };
  const auto download = [&](Job job) { (void)downloader.download(job.id); };

  // Without both of these, oneTBB runs no more threads than there are cores.
  const auto tokens = static_cast<std::size_t>(limit);
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, tokens);
  tbb::task_arena(limit).execute([&] {
    tbb::parallel_pipeline(tokens,
                           tbb::make_filter<void, Job>(tbb::filter_mode::serial_in_order, take) &
                               tbb::make_filter<Job, void>(tbb::filter_mode::parallel, download));
  });
}
