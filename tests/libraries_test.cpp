// Other people's pools and event loops, each wired once with a bound and once without.
#include <glib.h>
#include <uv.h>

#include <cstdlib>
#include <memory>

#include "checker/subject.hpp"
#include "common/blocks/semaphore.hpp"
#include "tests/pools.hpp"

namespace backpressure::test {
namespace {

using Libraries = NeedsKernelView;
constexpr int no_bound = 1'000'000;

void expect_only_the_bound_passes(VoidFunction bounded, VoidFunction naive) {
  expect_pass(check(bounded));
  expect_failure(check(naive), Outcome::ok, "the queue has no end");
}

template <int most_open>
void glib_pool(Source& source, Downloader& downloader, int limit) {
  using Task = std::pair<Job, Permit>;
  Semaphore room(most_open);
  const auto work = [](gpointer task, gpointer context) {
    const std::unique_ptr<Task> own(static_cast<Task*>(task));
    download_with (*static_cast<Downloader*>(context))(own->first);
  };
  GThreadPool* pool = g_thread_pool_new(work, &downloader, limit, FALSE, nullptr);
  for (const Job job : source) g_thread_pool_push(pool, new Task(job, room.acquire()), nullptr);
  g_thread_pool_free(pool, FALSE, TRUE);
}

TEST_F(Libraries, GLib) { expect_only_the_bound_passes(glib_pool<8>, glib_pool<no_bound>); }

// The loop takes more input as work completes, and has a timer that ticks beside it.
template <int most_open>
void libuv_loop(Source& source, Downloader& downloader, int limit) {
  struct Work {
    uv_work_t request;
    Job job;
  };
  static int open = 0;
  static Downloader& shared = downloader;
  static const std::function<void()> take_more = [&source] {
    while (const auto job = open < most_open ? source.next() : std::nullopt) {
      ++open;
      uv_queue_work(
          uv_default_loop(), &(new Work{{}, *job})->request,
          [](uv_work_t* work) { download_with(shared)(reinterpret_cast<Work*>(work)->job); },
          [](uv_work_t* work, int) { delete reinterpret_cast<Work*>(work), --open, take_more(); });
    }
  };
  setenv("UV_THREADPOOL_SIZE", std::to_string(limit).c_str(), 1);
  uv_timer_t ticker;
  uv_timer_init(uv_default_loop(), &ticker);
  uv_timer_start(&ticker, [](uv_timer_t*) {}, 10'000, 10'000);
  take_more();
  // NOLINTNEXTLINE(bugprone-infinite-loop): the callbacks lower it
  while (open > 0) uv_run(uv_default_loop(), UV_RUN_ONCE);
}

TEST_F(Libraries, Libuv) { expect_only_the_bound_passes(libuv_loop<8>, libuv_loop<no_bound>); }

}  // namespace
}  // namespace backpressure::test
