// The checker without the kernel's view, as on macOS or in a sandbox.
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "checker/examine.hpp"
#include "compare/catalog.hpp"
#include "tests/pools.hpp"

namespace backpressure::test {
namespace {

using namespace std::chrono_literals;

// Each run's process reads the variable for itself.
Evidence examine_by_census(const Subject& subject, const Workload& workload,
                           const ExamineOptions& options = {}) {
  const bool was_set = std::getenv("BACKPRESSURE_PROBE") != nullptr;
  setenv("BACKPRESSURE_PROBE", "blocks", 1);
  Evidence evidence = examine(subject, workload, options);
  if (!was_set) unsetenv("BACKPRESSURE_PROBE");
  return evidence;
}

std::string every_figure(const Evidence& evidence) {
  const Figures& figures = evidence.workload_run.figures;
  return (testing::Message() << evidence.verdict << evidence.telling_run().waits << ' '
                             << figures.peak.held << ' ' << figures.counts.threads_used << ' '
                             << figures.ended_at.count() << ' ' << figures.idle_thread_seconds)
      .GetString();
}

using Census = NeedsKernelView;

TEST_F(Census, GivesTheKernelsFiguresAndVerdictsForEveryFormThatItCanSee) {
  const Workload bursts{.items = 30, .traffic = Traffic::bursty};
  std::vector<std::string_view> unseen;
  for (const Strategy& strategy : catalog()) {
    const Evidence by_census = examine_by_census(strategy.subject, bursts);
    if (by_census.verdict.outcome == Outcome::needs_linux) {
      unseen.push_back(strategy.name);
    } else {
      EXPECT_EQ(every_figure(by_census), every_figure(examine(strategy.subject, bursts)))
          << strategy.name;
    }
  }
  EXPECT_EQ(unseen, std::vector<std::string_view>{"fixed_workers/streaming"});
}

void expect_no_verdict(VoidFunction subject) {
  const Verdict verdict = examine_by_census(subject, {}, {.patience = 100ms}).verdict;
  expect_failure(verdict, Outcome::needs_linux, "Linux");
  EXPECT_EQ(verdict.live, Growth::unknown) << verdict;
  EXPECT_FALSE(verdict.peak.measured);
}

TEST(CensusAlone, GivesNoVerdictOnAThreadThatTheBlocksDidNotStart) {
  expect_no_verdict([](Source& source, Downloader& downloader, int) {
    Channel<Job> jobs(1);
    const std::jthread producer([&] { all_of(source)(jobs), jobs.close(); });
    while (const auto job = jobs.receive()) download_with(downloader)(*job);
  });
}

TEST(CensusAlone, GivesNoVerdictOnAWaitThatIsNotTheBlocks) {
  expect_no_verdict([](Source& source, Downloader& downloader, int) {
    std::mutex one_download;
    pool(2, 1, all_of(source), [&](Job job) {
      const std::lock_guard lock(one_download);
      download_with(downloader)(job);
    });
  });
}

}  // namespace
}  // namespace backpressure::test
