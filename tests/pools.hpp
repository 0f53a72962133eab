#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <backpressure/check.hpp>

#include "common/blocks/channel.hpp"
#include "common/blocks/thread_group.hpp"
#include "tests/support.hpp"

// What the checker's tests build their subjects from.
namespace backpressure::test {

/// A sound pool, unless `feed`, `work` or the numbers spoil it.
inline void pool(int workers, std::size_t capacity, const std::function<void(Channel<Job>&)>& feed,
                 const std::function<void(Job)>& work) {
  Channel<Job> jobs(capacity);
  ThreadGroup threads;
  for (int i = 0; i < workers; ++i) {
    threads.spawn([&] {
      while (const auto job = jobs.receive()) work(*job);
    });
  }
  feed(jobs);
  jobs.close();
  threads.join();
}

inline auto all_of(Source& source) {
  return [&source](Channel<Job>& jobs) {
    for (const Job job : source) jobs.send(job);
  };
}

inline auto download_with(Downloader& downloader) {
  return [&downloader](Job job) { (void)downloader.download(job.id); };
}

template <std::size_t capacity, int extra_workers = 0>
void plain_pool(Source& source, Downloader& downloader, int limit) {
  pool(limit + extra_workers, capacity, all_of(source), download_with(downloader));
}

inline void one_at_a_time(Source& source, Downloader& downloader, int /*limit*/) {
  for (const Job job : source) (void)downloader.download(job.id);
}

inline void expect_pass(const Verdict& verdict, const std::string& words = "") {
  EXPECT_TRUE(verdict.passed()) << verdict;
  EXPECT_TRUE(contains(verdict.detail, words)) << verdict;
}

inline void expect_failure(const Verdict& verdict, Outcome outcome, const std::string& words) {
  EXPECT_FALSE(verdict.passed()) << verdict;
  EXPECT_EQ(verdict.outcome, outcome) << verdict;
  EXPECT_TRUE(contains(verdict.detail, words)) << verdict;
}

}  // namespace backpressure::test
