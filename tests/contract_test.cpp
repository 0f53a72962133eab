// The batch contract, for every form in the catalog that is meant to work.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iterator>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "checker/run.hpp"
#include "compare/catalog.hpp"

namespace backpressure {
namespace {

using namespace std::chrono_literals;
using Ids = std::vector<std::int64_t>;

BatchResult sequential_loop(const Ids& ids) {
  Ids values;
  for (const std::int64_t id : ids) {
    if (id < 0) return std::unexpected(Error{ErrorKind::download_failed, values.size()});
    values.push_back(2 * id);
  }
  return values;
}

class Contract : public testing::TestWithParam<std::string_view> {
 protected:
  void SetUp() override {
    if (has_kernel_view()) return;
    const Outcome outcome = run(strategy_named(GetParam()).subject, {.items = 8}).outcome;
    if (outcome == Outcome::needs_linux)
      GTEST_SKIP() << "needs Linux: it is not made from the blocks";
  }

  static auto observe(const Ids& ids, Workload workload) {
    workload.ids = ids;
    workload.items = ids.size();
    return run(strategy_named(GetParam()).subject, workload, {.keep_values = true});
  }

  static BatchResult batch(const Ids& ids, const Workload& workload) {
    const auto seen = observe(ids, workload);
    EXPECT_EQ(seen.outcome, Outcome::ok) << seen.detail;
    EXPECT_EQ(seen.figures.threads_left, 0);
    if (workload.limit > 0) {
      EXPECT_EQ(seen.figures.counts.finished, std::ssize(ids)) << "the whole batch must run";
    }
    if (seen.figures.error) return std::unexpected(*seen.figures.error);
    return seen.values;
  }
};

TEST_P(Contract, GivesArticleOnesOwnOutput) {
  EXPECT_EQ(batch({}, {.limit = 2}), Ids{});
  EXPECT_EQ(batch({0, 1, 2, 3}, {.limit = 2}), (Ids{0, 2, 4, 6}));
  EXPECT_EQ(batch({0, -1, 2}, {.limit = 2}), std::unexpected(Error{ErrorKind::download_failed, 1}));
  EXPECT_EQ(batch({}, {.limit = 0}), std::unexpected(invalid_limit));
}

TEST_P(Contract, RefusesABadLimitBeforeTakingAnything) {
  for (const int limit : {0, -1, std::numeric_limits<int>::min()}) {
    const auto seen = observe({1, 2, 3}, {.limit = limit});
    EXPECT_EQ(seen.figures.error, invalid_limit);
    EXPECT_EQ(seen.figures.counts.taken, 0);
    EXPECT_EQ(seen.figures.peak.live, 0);
  }
}

TEST_P(Contract, MatchesASequentialLoop) {
  for (unsigned seed = 1; seed <= 8; ++seed) {
    std::mt19937_64 random(seed);
    Ids ids(random() % 30);
    const bool with_failures = seed % 2 == 0;
    for (std::int64_t& id : ids) {
      id = static_cast<std::int64_t>(random() >> (2 + (random() % 62)));  // Repeats, and huge ones.
      if (with_failures && random() % 5 == 0) id = -id - 1;
    }
    const Workload workload{
        .limit = static_cast<int>(1 + (random() % 40)) / (seed % 3 == 0 ? 1 : 8) + 1,
        .latency = (random() % 4) * 1s,
        .period = 300ms,
        .traffic = seed > 6 ? Traffic::bursty : Traffic::steady,
        .jitter = 0.9,
        .seed = seed};
    EXPECT_EQ(batch(ids, workload), sequential_loop(ids)) << "seed " << seed;
  }
}

TEST_P(Contract, ALaterFailureThatFinishesFirstDoesNotWin) {
  Workload workload{.limit = 4, .latency = 100s, .jitter = 0.9};
  while (workload.latency_of(-1) < workload.latency_of(-2) + 10s) ++workload.seed;
  EXPECT_EQ(batch({5, -1, -2}, workload), std::unexpected(Error{ErrorKind::download_failed, 1}));
}

TEST_P(Contract, AnExceptionArrivesUnchangedWithNoThreadLeft) {
  for (const std::size_t id : {0U, 9U, 39U}) {
    const auto seen = run(strategy_named(GetParam()).subject, {.items = 40, .jitter = 0.5},
                          {.faults = {.throw_from = id, .throwing = 1}});
    EXPECT_TRUE(seen.figures.threw_downloader_bug) << "item " << id << ": " << seen.detail;
    EXPECT_EQ(seen.outcome, Outcome::crashed) << seen.detail;  // And not leaked_work.
    EXPECT_EQ(seen.figures.threads_left, 0);
  }
}

TEST_P(Contract, WorksOnTheRealClock) {
  const Workload workload{.limit = 3, .latency = 1ms, .period = 1ms, .clock = ClockKind::real};
  EXPECT_EQ(batch({4, 3, 2, 1, 0}, workload), (Ids{8, 6, 4, 2, 0}));
}

std::vector<std::string_view> working_forms() {
  std::vector<std::string_view> names;
  for (const Strategy& strategy : catalog()) {
    // One that refuses items has no result for them. overload_test.cpp tests it instead.
    if (!strategy.is_pitfall() && strategy.gives_full_batch()) names.push_back(strategy.name);
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(Catalog, Contract, testing::ValuesIn(working_forms()),
                         [](const auto& test) {
                           std::string name(test.param);
                           std::ranges::replace(name, '/', '_');
                           return name;
                         });

// The gate is absent: its permit goes back while the exception is still on its way to the group.
TEST(AnException, StartsNoneOfTheItemsThatAreReady) {
  for (const char* name : {"semaphore_gate/acquire_first", "token_pool", "token_pool/rendezvous",
                           "fixed_workers", "fixed_workers/shared_channel", "fixed_workers/elastic",
                           "fixed_workers/coroutines", "fixed_workers/streaming"}) {
    const auto seen =
        run(strategy_named(name).subject, {.items = 101, .limit = 1}, {.faults = {.throwing = 1}});
    EXPECT_TRUE(seen.figures.threw_downloader_bug) << name;
    EXPECT_EQ(seen.figures.counts.started, 1) << name;
  }
}

TEST(Error, PrintsAsInTheArticle) {
  EXPECT_EQ(testing::PrintToString(invalid_limit), "invalid limit");
  EXPECT_EQ(testing::PrintToString(Error{ErrorKind::download_failed, 3}), "download failed");
}

}  // namespace
}  // namespace backpressure
