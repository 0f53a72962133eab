// How long each form takes and how much it runs at once: in a batch, at a rate, and in bursts.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <random>
#include <stdexcept>
#include <vector>

#include <gtest/gtest.h>

#include "checker/run.hpp"
#include "compare/catalog.hpp"
#include "token_pool/token_pool.hpp"

namespace backpressure {
namespace {

using namespace std::chrono_literals;

Figures figures_of(std::string_view name, const Workload& workload) {
  const auto seen = run(strategy_named(name).subject, workload);
  EXPECT_EQ(seen.outcome, Outcome::ok) << name << ": " << seen.detail;
  return seen.figures;
}

struct Expected {
  std::string_view name;
  std::int64_t running;
  std::int64_t most_waiting;
  Duration time;
};

void expect(const Workload& workload, const std::vector<Expected>& table) {
  for (const Expected& row : table) {
    const Figures figures = figures_of(row.name, workload);
    EXPECT_EQ(figures.peak.running, row.running) << row.name;
    EXPECT_LE(figures.peak.waiting, row.most_waiting) << row.name;
    EXPECT_EQ(figures.elapsed, row.time) << row.name;
  }
}

// What the article's Go code does under Go's testing/synctest.
TEST(ArticleTwo, EachFormMatchesItsGoFunction) {
  expect({}, {{"naive_per_task", 100, 0, 3s},
              {"fixed_workers/shared_channel", 4, 1, 75s},
              {"token_pool/rendezvous", 4, 2, 75s},
              {"semaphore_gate/acquire_first", 4, 2, 75s},
              {"fixed_workers/elastic", 4, 2, 75s},
              {"token_pool/ticker", 3, 2, 103s},
              {"token_pool/token_bucket", 12, 2, 93s}});
}

TEST(ArticleTwo, OtherWorkloadsMatchFirstPrinciples) {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto between = [&](int low, int high) {
      return std::uniform_int_distribution(low, high)(random);
    };
    const std::int64_t items = between(1, 40);
    const int limit = between(1, 12);
    const int burst = between(1, 12);
    const Duration latency = between(1, 20) * 250ms;
    const Duration period = between(1, 8) * 250ms;

    const std::int64_t at_once = std::min<std::int64_t>(limit, items);
    const Duration rounds = (items + limit - 1) / limit * latency;
    const std::int64_t tokens_per_download = (latency + period - 1ns) / period;
    expect(
        {.items = static_cast<std::size_t>(items),
         .limit = limit,
         .latency = latency,
         .period = period,
         .burst = burst},
        {{"naive_per_task", items, 0, latency},
         {"fixed_workers/shared_channel", at_once, 1, rounds},
         {"token_pool/rendezvous", at_once, 2, rounds},
         {"semaphore_gate/acquire_first", at_once, 2, rounds},
         {"fixed_workers/elastic", at_once, 2, rounds},
         {"fixed_workers/coroutines", at_once, 2, rounds},
         {"token_pool/ticker", std::min(items, tokens_per_download), 2, (items * period) + latency},
         {"token_pool/token_bucket", std::min(items, burst + tokens_per_download - 1), 2,
          (std::max<std::int64_t>(items - burst, 0) * period) + latency}});
  }
}

// Items arrive at random, with long idle spells. Throws if too many start within any span.
class RateWitness final : public Source, public Downloader {
 public:
  explicit RateWitness(const Context& context)
      : context_(context), random_(static_cast<unsigned>(context.limit)) {}

  std::optional<Job> next() override {
    const auto dice = static_cast<int>(random_() % 20);
    if (dice < 8) context_.clock.sleep_for(dice == 0 ? 1h : dice * 170ms);
    return context_.source.next();
  }

  DownloadResult download(std::int64_t id) override {
    {
      const std::lock_guard lock(mutex_);
      starts_.push_back(context_.clock.now());
      for (std::size_t i = 0; i < starts_.size(); ++i) {
        const auto allowed = context_.burst + ((starts_.back() - starts_[i]) / context_.period);
        if (std::cmp_greater(starts_.size() - i, allowed)) throw std::logic_error("too fast");
      }
    }
    return context_.downloader.download(id);
  }

  void start_download(std::int64_t /*id*/, Callback /*done*/) override {
    throw std::logic_error("unused");
  }

 private:
  const Context& context_;
  std::mt19937 random_;
  std::mutex mutex_;
  std::vector<Duration> starts_;
};

TEST(RateLimits, StartsInAnySpanNeverExceedBurstPlusRateTimesSpan) {
  const Subject ticker = [](const Context& c) -> Returned {
    RateWitness witness(c);
    return token_pool::ticker::download_all(witness, witness, c.limit, c.clock, c.period);
  };
  const Subject bucket = [](const Context& c) -> Returned {
    RateWitness witness(c);
    return token_pool::token_bucket::download_all(witness, witness, c.limit, c.clock, c.period,
                                                  c.burst);
  };
  for (int seed = 1; seed <= 4; ++seed) {  // The limit, which neither form uses, carries the seed.
    EXPECT_EQ(run(ticker, {.items = 80, .limit = seed, .burst = 1}).detail, "");
    EXPECT_EQ(run(bucket, {.items = 80, .limit = seed, .burst = 2 * seed}).detail, "");
  }
}

TEST(RateLimits, RunningIsRateTimesLatency) {
  EXPECT_EQ(figures_of("token_pool/ticker", {.latency = 30s}).peak.running, 30);
  EXPECT_EQ(figures_of("token_pool/ticker", {.latency = 60s}).peak.running, 60);
}

TEST(Server, TakesTheCallsOfOneInstantInInputOrder) {
  const auto seen =
      run(strategy_named("naive_per_task").subject, {.remote_rate = 50}, {.record = true});
  for (std::size_t i = 0; i < 100; ++i) EXPECT_EQ(seen.recording.items.at(i).failed, i >= 50) << i;
}

// Three bursts of 8 items, 15 s apart. Each is 6 s of work for 4 workers, so two gaps of 9 s.
TEST(BurstyTraffic, FixedWorkersIdleElasticOnesExpireAndTokensPayAThreadPerItem) {
  const Workload bursts{.items = 24, .traffic = Traffic::bursty};
  const Figures fixed = figures_of("fixed_workers/shared_channel", bursts);
  EXPECT_EQ(fixed.idle_thread_seconds, 2 * 4 * 9);
  EXPECT_EQ(fixed.counts.threads_used, 4);

  const Figures elastic = figures_of("fixed_workers/elastic", bursts);
  EXPECT_EQ(elastic.idle_thread_seconds, 2 * 4 * 1);
  EXPECT_EQ(elastic.counts.threads_used, 3 * 4);

  EXPECT_EQ(figures_of("token_pool/rendezvous", bursts).counts.threads_used, 24);
  EXPECT_EQ(fixed.elapsed, 36s);
  EXPECT_EQ(elastic.elapsed, 36s);
  EXPECT_EQ(figures_of("fixed_workers/coroutines", bursts).elapsed, 36s);
}

}  // namespace
}  // namespace backpressure
