// bounded_map against oneTBB and Asio. Each contender has two ways to do a job: `collect` returns
// all the results, and `stream` delivers them in order with at most a window of items in between.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <deque>
#include <exception>  // Asio 1.22 needs this with libc++.
#include <future>
#include <latch>
#include <ranges>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#ifdef BACKPRESSURE_HAS_TBB
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#endif

#include <backpressure/bounded_map.hpp>

#include "tests/benchmarks/batch.hpp"

namespace backpressure::bench {
namespace {

using namespace std::chrono_literals;
using Numbers = std::vector<std::size_t>;

enum class Output : std::uint8_t { collected, streamed, streamed_megabytes };

struct Job {
  std::string_view name;
  Output output;
  std::size_t items;
  std::size_t limit;
  Time wait{};
  Time rare_wait{};  // About one item in 100 waits this long instead.
  Time cpu{};
  int calls = 1;  // Timed calls in a repetition.

  // On instant work, the peers are fastest with one thread.
  [[nodiscard]] bool instant() const { return wait + rare_wait + cpu == 0s; }
  [[nodiscard]] std::size_t pool_size() const { return instant() ? 1 : limit; }
  [[nodiscard]] std::size_t window() const { return 4 * limit; }
};

constexpr std::array jobs{
    Job{"cache_hits", Output::collected, 200'000, 24, 0ms, 100us},
    Job{"stragglers", Output::collected, 6'000, 24, 1ms, 60ms},
    Job{"dozen_waits", Output::collected, 12, 12, 1ms, 0ms, 0ms, 51},
    Job{"computations", Output::collected, 10'000, 2, 0ms, 0ms, 30us},
    Job{"waits_64", Output::streamed, 12'800, 64, 1ms},
    Job{"waits_256", Output::streamed, 25'600, 256, 1ms},
    Job{"megabytes", Output::streamed_megabytes, 2'000, 16, 1ms},
    Job{"instant", Output::streamed, 200'000, 4},
};

struct BoundedMap {
  static constexpr std::string_view name = "bounded_map";
  explicit BoundedMap(const Job& job) : options{.limit = job.limit} {}

  Numbers collect(const Job& job, const auto& work) {
    return bounded_map(std::views::iota(std::size_t{0}, job.items), options, work);
  }
  void stream(const Job& job, const auto& work, const auto& sink) {
    bounded_map(std::views::iota(std::size_t{0}, job.items), options, work, sink);
  }

  Options options;
};

struct Asio {
  static constexpr std::string_view name = "Asio";
  explicit Asio(const Job& job) : pool(job.pool_size()) {}

  Numbers collect(const Job& job, const auto& work) {
    Numbers results(job.items);
    std::latch unfinished(std::ssize(results));
    for (std::size_t i = 0; i < job.items; ++i) {
      asio::post(pool, [&, i] {
        results[i] = work(i);
        unfinished.count_down();
      });
    }
    unfinished.wait();
    return results;
  }

  // The caller posts until it holds a window of futures, then waits for the oldest.
  void stream(const Job& job, const auto& work, const auto& sink) {
    using Result = decltype(work(job.items));
    std::deque<std::future<Result>> window;
    for (std::size_t next = 0; next < job.items || !window.empty();) {
      if (next < job.items && window.size() < job.window()) {
        std::packaged_task<Result()> task([&work, i = next++] { return work(i); });
        window.push_back(task.get_future());
        asio::post(pool, [task = std::move(task)]() mutable { task(); });
      } else {
        sink(window.front().get());
        window.pop_front();
      }
    }
  }

  asio::thread_pool pool;
};

#ifdef BACKPRESSURE_HAS_TBB
// Without both of its members, oneTBB runs no more threads than there are cores.
struct OneTbb {
  static constexpr std::string_view name = "oneTBB";
  explicit OneTbb(const Job& job)
      : control(tbb::global_control::max_allowed_parallelism, job.pool_size()),
        arena(static_cast<int>(job.pool_size())) {}

  Numbers collect(const Job& job, const auto& work) {
    Numbers results(job.items);
    const auto fill = [&](std::size_t i) { results[i] = work(i); };
    arena.execute([&] {
      if (job.wait == 0s) return tbb::parallel_for(std::size_t{0}, job.items, fill);
      tbb::parallel_for(std::size_t{0}, job.items, fill, tbb::simple_partitioner());  // No chunks.
    });
    return results;
  }

  void stream(const Job& job, const auto& work, const auto& sink) {
    using Result = decltype(work(job.items));
    std::size_t next = 0;
    const auto read = [&](tbb::flow_control& flow) {
      if (next == job.items) flow.stop();
      return next++;
    };
    const auto in_order = tbb::filter_mode::serial_in_order;
    const auto stages = tbb::make_filter<void, std::size_t>(in_order, read) &
                        tbb::make_filter<std::size_t, Result>(tbb::filter_mode::parallel, work) &
                        tbb::make_filter<Result, void>(in_order, sink);
    arena.execute([&] { tbb::parallel_pipeline(job.instant() ? 1 : job.window(), stages); });
  }

  tbb::global_control control;
  tbb::task_arena arena;
};
#endif

// Each item's result is its own number. Throws if one is lost or out of order.
void run_job(auto& contender, const Job& job) {
  const auto work = [&job, compute = computation(job.cpu)](std::size_t i) {
    // Hashed, so that the rare items come at uneven distances.
    const bool rare = job.rare_wait != 0s && ((i * i * 0x9e3779b97f4a7c15U) >> 32U) % 100 == 0;
    if (const Time wait = rare ? job.rare_wait : job.wait; wait != 0s) {
      std::this_thread::sleep_for(wait);
    }
    if (job.cpu != 0s) compute();
    return i;
  };
  alignas(64) std::size_t correct = 0;  // Apart from what the other threads read.
  const auto verify = [&](std::size_t result) { correct += result == correct ? 1 : 0; };
  if (job.output == Output::collected) {
    for (const std::size_t result : contender.collect(job, work)) verify(result);
  } else if (job.output == Output::streamed) {
    contender.stream(job, work, verify);
  } else {
    contender.stream(
        job, [&](std::size_t i) { return Numbers(1'000'000 / sizeof i, work(i)); },
        [&](const Numbers& result) { verify(result.back()); });
  }
  if (correct != job.items) throw std::runtime_error("A result was lost or out of order.");
}

std::string name_of(const Job& job, std::string_view contender) {
  return fmt::format("peers/{}/{}", job.name, contender);
}

template <class Contender>
void add_race(Suite& suite, const Job& job) {
  suite.add(name_of(job, Contender::name), job.calls, [&job](auto& state) -> Counters {
    Contender contender(job);
    Job warm_up = job;
    warm_up.items = std::max(job.items / 4, job.limit);
    run_job(contender, warm_up);
    const auto timed = [&] { return seconds_taken([&] { run_job(contender, job); }); };
    return {{item_rate, static_cast<double>(job.items) / iterate(state, timed)}};
  });
}

// Empty if `peer` has not run beside bounded_map.
std::string comparison(const Suite& suite, std::string_view peer) {
  std::string rows;
  double product = 1;
  int count = 0;
  for (const Job& job : jobs) {
    const double ours = suite.counters(name_of(job, BoundedMap::name))[item_rate];
    const double theirs = suite.counters(name_of(job, peer))[item_rate];
    if (ours == 0 || theirs == 0) continue;
    const double thousands = 1e3 * static_cast<double>(job.items);
    rows += fmt::format("{:14}{:11.2f} ms{:11.2f} ms{:10.2f}x\n", job.name, thousands / ours,
                        thousands / theirs, ours / theirs);
    product *= ours / theirs;
    ++count;
  }
  if (count == 0) return {};
  return fmt::format("\n{:14}{:>14}{:>14}{:>11}\n{}{:42}{:10.2f}x\n", "job", BoundedMap::name, peer,
                     "speed-up", rows, "geometric mean", std::pow(product, 1.0 / count));
}

}  // namespace

Summary add_peer_benchmarks(Suite& suite) {
  for (const Job& job : jobs) {
    add_race<BoundedMap>(suite, job);
    add_race<Asio>(suite, job);
#ifdef BACKPRESSURE_HAS_TBB
    add_race<OneTbb>(suite, job);
#else
    suite.add(name_of(job, "oneTBB"), 1,
              [](auto&) -> Counters { throw Skipped("oneTBB is not installed"); });
#endif
  }
  return [&suite] { return comparison(suite, "oneTBB") + comparison(suite, Asio::name); };
}

}  // namespace backpressure::bench
