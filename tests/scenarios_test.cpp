// Pools that break only in some circumstance must fail, and pools that are right in an unusual way
// must pass.
#include <array>
#include <atomic>
#include <chrono>
#include <list>
#include <mutex>
#include <set>
#include <stdexcept>

#include "checker/examine.hpp"
#include "checker/system.hpp"
#include "common/blocks/semaphore.hpp"
#include "fixed_workers/fixed_workers.hpp"
#include "tests/pools.hpp"

namespace backpressure::test {
namespace {

template <std::size_t items>
void hangs_after_exactly(Source& source, Downloader& downloader, int limit) {
  std::atomic<std::size_t> done = 0;
  pool(limit, 1, all_of(source), [&](Job job) { ++done, download_with(downloader)(job); });
  if (done == items) Door().wait();
}

TEST(Scenario, NoItemsAndOneItem) {
  expect_failure(check(hangs_after_exactly<0>), Outcome::deadlock, "there are no items");
  expect_failure(check(hangs_after_exactly<1>), Outcome::deadlock, "there is one item");
}

TEST(Scenario, TheVerdictQuotesTheCommandThatShowsItAgain) {
  const auto command = [](const Workload& again) { return "items " + std::to_string(again.items); };
  const Evidence seen = examine(hangs_after_exactly<1>, {}, {.command_for = command});
  EXPECT_TRUE(seen.verdict.detail.ends_with("To see it again: items 1")) << seen.verdict;
  EXPECT_EQ(seen.telling_run().outcome, Outcome::deadlock);
}

TEST(Scenario, ThousandsOfItemsFillAQueueThatNobodyReads) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    Channel<bool> unread(2'000);
    pool(limit, 1, all_of(source),
         [&](Job job) { unread.send(downloader.download(job.id).has_value()); });
  });
  expect_failure(verdict, Outcome::deadlock, "there are 2111 items");
}

TEST(Scenario, AFailureOfTheLastItemOnly) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    bool owed = false;  // The next success pays for a failure, so the last one is never paid.
    for (const Job job : source) {
      try {
        owed = !downloader.download(job.id);
      } catch (const std::exception&) {
        return;
      }
    }
    if (owed) Door().wait();
  });
  expect_failure(verdict, Outcome::deadlock, "only the last download fails");
}

// Downloads two items at a time, and calls `finished` for each in the order in which they end.
// Equal downloads end in the order in which they began.
void in_pairs(Source& source, Downloader& downloader,
              const std::function<void(Job, DownloadResult)>& finished) {
  static Channel<std::pair<Job, DownloadResult>> done(2);
  while (const auto first = source.next()) {
    int started = 0;
    for (const auto& job : {first, source.next()}) {
      if (!job) continue;
      ++started;
      downloader.start_download(
          job->id, [job = *job](const auto&, DownloadResult result) { done.send({job, result}); });
    }
    for (; started > 0; --started) {
      if (const auto ended = done.receive()) finished(ended->first, ended->second);
    }
  }
}

TEST(Scenario, UnevenLatenciesShowResultsInOrderOfCompletion) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    Results results;
    std::size_t finished = 0;
    in_pairs(source, downloader,
             [&](Job, DownloadResult result) { results.record(finished++, result); });
    return results.take();
  });
  expect_failure(verdict, Outcome::wrong_result, "take much longer than others");
}

TEST(Scenario, TheFailureThatComesFirstInTimeIsNotTheEarliest) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    Results results;
    bool failed = false;
    in_pairs(source, downloader, [&](Job job, DownloadResult result) {
      if (!failed) results.record(job.index, result);
      failed = failed || !result;
    });
    return results.take();
  });
  expect_failure(verdict, Outcome::wrong_result, "a later download fails before");
}

TEST(Scenario, APauseInTheInputOutlastsAWorkersPatience) {
  const Subject leaves_when_idle = [](const Context& context) -> Returned {
    for (Duration idle_since{}; const auto job = context.source.next();
         idle_since = context.clock.now()) {
      if (context.clock.now() - idle_since > std::chrono::minutes(5)) Door().wait();
      download_with(context.downloader)(*job);
    }
    return {};
  };
  expect_failure(examine(leaves_when_idle, {}).verdict, Outcome::deadlock, "500 s apart");
}

TEST(RightPool, MayBlockOrThrowInACallback) {
  expect_pass(check([](Source& source, Downloader& downloader, int) {
    static Door finished;  // Static, since the last callback may outlast this function.
    static const std::function<void()> take_next = [&] {
      const std::optional<Job> job = source.next();  // It blocks while no item has arrived.
      if (!job) {
        finished.open();
        return;
      }
      downloader.start_download(job->id, [&](const std::exception_ptr& error, DownloadResult) {
        if (error) std::rethrow_exception(error);
        take_next();
      });
    };
    take_next();
    finished.wait();
  }));
}

TEST(Scenario, AWorkerLostToEachExceptionHangs) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    pool(limit, 1, all_of(source), [&](Job job) {
      try {
        download_with(downloader)(job);
      } catch (const std::exception&) {
        Door().wait();
      }
    });
  });
  expect_failure(verdict, Outcome::deadlock, "throw an exception");
}

TEST(Scenario, OnlyAFunctionThatReturnsAResultMustPassAnExceptionOn) {
  const auto swallow = [](Source& source, Downloader& downloader, int limit) -> BatchResult {
    try {
      return fixed_workers::download_all(source, downloader, limit);
    } catch (const std::exception&) {
      return std::unexpected(Error{ErrorKind::download_failed, 0});
    }
  };
  EXPECT_FALSE(check(+swallow).passed());
  expect_pass(check([](Source& source, Downloader& downloader, int limit) noexcept {  // NOLINT
    plain_pool<1>(source, downloader, limit);  // It calls std::terminate.
  }));
}

TEST(Scenario, ThreadsThatWaitForTheirTurnPileUpBehindOneStalledDownload) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    Semaphore gate(limit);
    Door first_is_done;
    ThreadGroup threads;
    for (const Job job : source) {
      threads.spawn([&, job, permit = gate.acquire()]() mutable {
        download_with(downloader)(job);
        permit.reset();
        job.index == 0 ? first_is_done.open() : first_is_done.wait();
      });
    }
  });
  EXPECT_FALSE(verdict.passed()) << verdict;
  EXPECT_TRUE(contains(verdict.detail, "the first download is stalled")) << verdict;
}

TEST(RightPool, MayRetryUntilItSucceeds) {
  expect_pass(check([](Source& source, Downloader& downloader, int limit) {
    pool(limit, 1, all_of(source), [&](Job job) {
      while (!downloader.download(job.id)) {
      }
    });
  }));
}

TEST(RightPool, MayNotRetryASuccess) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    for (const Job job : source) {
      if (downloader.download(job.id)) continue;
      for (int again = 0; again < 10; ++again) download_with(downloader)(job);
    }
  });
  expect_failure(verdict, Outcome::wrong_result, "more than once");
}

TEST(RightPool, MayStopAtAFailureByReturningOrThrowing) {
  expect_pass(check([](Source& source, Downloader& downloader, int) {
    for (const Job job : source) {
      if (!downloader.download(job.id)) return;
    }
  }));
  expect_pass(check([](Source& source, Downloader& downloader, int limit) {
    pool(limit, 8, all_of(source), [&](Job job) {
      if (!downloader.download(job.id)) throw std::runtime_error("giving up");
    });
  }));
}

template <std::size_t capacity, bool says_so>
void turns_items_away(Source& source, Downloader& downloader, int limit) {
  const auto feed = [&](Channel<Job>& jobs) {
    for (const Job job : source) {
      if (!jobs.try_send(Job(job)) && says_so) source.refuse(job);
    }
  };
  pool(limit, capacity, feed, download_with(downloader));
}

TEST(RightPool, MayRefuseButNotDropInSilence) {
  expect_pass(check(turns_items_away<500, true>), "keeps 504 items and refuses the rest");
  const Verdict silent = check(turns_items_away<5'000, false>);
  expect_failure(silent, Outcome::wrong_result, "source.refuse(job)");
  EXPECT_NE(silent.waiting, Growth::grows) << silent;
}

TEST(RightPool, MayNotRefuseEverything) {
  const Verdict verdict = check([](Source& source, Downloader&, int) {
    for (const Job job : source) source.refuse(job);
  });
  expect_failure(verdict, Outcome::wrong_result, "refused every item");
}

TEST(RightPool, MayHaveAVeryLongQueue) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    for (std::vector<Job> chunk; true; chunk.clear()) {
      while (const auto job = chunk.size() < 262'144 ? source.next() : std::nullopt)
        chunk.push_back(*job);
      if (chunk.empty()) return;
      for (const Job job : chunk) download_with(downloader)(job);
    }
  });
  expect_pass(verdict, "after 262144 items");
}

TEST(Ceiling, TheVerdictSaysWhereTheCheckerGaveUp) {
  expect_failure(check(plain_pool<unbounded>), Outcome::ok, "gave up after 409600 items");
}

TEST(Limit, TheVerdictSaysIfTheExtraDownloadRanOnTheCallersThread) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    const auto feed = [&](Channel<Job>& jobs) {
      for (const Job job : source) {
        if (!jobs.try_send(Job(job))) download_with(downloader)(job);
      }
    };
    pool(limit, 8, feed, download_with(downloader));
  });
  expect_failure(verdict, Outcome::ok, "caller's own thread");
  EXPECT_FALSE(contains(check(plain_pool<1, 1>).detail, "caller"));
}

class Memory : public testing::Test {
  void SetUp() override {
    if (!allocated_bytes()) GTEST_SKIP() << "this system's allocator does not say what is in use";
  }
};

TEST_F(Memory, IsFlatIfNothingIsKept) {
  EXPECT_EQ(check(plain_pool<8>).bytes_per_finished_item, 0);
}

TEST_F(Memory, ThatGrowsIsReportedAndFailsNoPool) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int) {
    std::list<std::array<char, 1000>> kept;
    for (const Job job : source) download_with(downloader)(job), kept.emplace_back();
  });
  expect_pass(verdict, "Its memory grows");
  EXPECT_NEAR(verdict.bytes_per_finished_item.value_or(0), 1000, 100);
}

TEST_F(Memory, OfAReorderBufferGrowsOnlyBehindAStalledDownload) {
  const Verdict verdict = check([](Source& source, Downloader& downloader, int limit) {
    std::mutex mutex;
    std::set<std::size_t> early;
    std::size_t next = 0;
    pool(limit, 1, all_of(source), [&](Job job) {
      download_with(downloader)(job);
      const std::lock_guard lock(mutex);
      for (early.insert(job.index); early.erase(next) > 0;) ++next;
    });
  });
  expect_pass(verdict, "Behind one stalled download");
}

}  // namespace
}  // namespace backpressure::test
