#include "tests/benchmarks/contenders.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <deque>
#include <future>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <thread>
#include <type_traits>
#include <utility>

#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#ifdef BACKPRESSURE_HAS_TBB
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#endif

#include <backpressure/bounded_map.hpp>

#include "checker/linux/child_process.hpp"
#include "common/world/workload.hpp"

namespace backpressure::bench {
namespace {

using Body = std::vector<std::int64_t>;

void pause(Duration time) {
  if (time != Duration::zero()) std::this_thread::sleep_for(time);
}

// The three stages of one call. `Result` is a number or a Body full of it.
template <class Result>
class Stages {
 public:
  Stages(const Race& the_race, std::int64_t the_items) : race(the_race), items(the_items) {}

  [[nodiscard]] std::int64_t read(std::int64_t item) const {
    pause(race.source_wait);
    return item;
  }

  [[nodiscard]] Result work(std::int64_t item) const {
    if (race.cpu_rounds != 0) burn_cpu(race.cpu_rounds);
    const bool rare =
        race.rare_wait != Duration::zero() && scramble(static_cast<std::uint64_t>(item)) % 32 == 0;
    pause(rare ? race.rare_wait : race.wait);
    if constexpr (std::is_same_v<Result, Body>) {
      return Body(race.result_bytes / sizeof(item), 2 * item);
    } else {
      return 2 * item;
    }
  }

  void deliver(Result result) {
    pause(race.sink_wait);
    if (race.collect) {
      collected.push_back(std::move(result));
    } else {
      verify(result);
    }
  }

  [[nodiscard]] bool all_correct() {
    for (const Result& result : collected) verify(result);
    return count_ == items && sum_ == items * (items - 1) && (in_order_ || race.any_order);
  }

  const Race race;
  const std::int64_t items;
  // The sink's own cache line, or every delivery would slow the other threads' reads of `race`.
  alignas(64) std::vector<Result> collected;

 private:
  void verify(const Body& body) { verify(body.back()); }
  void verify(std::int64_t value) {
    in_order_ = in_order_ && value == 2 * count_;
    sum_ += value;
    ++count_;
  }

  std::int64_t count_ = 0;
  std::int64_t sum_ = 0;
  bool in_order_ = true;
};

struct BoundedMap {
  explicit BoundedMap(int /*threads*/) {}

  template <class Result>
  void call(Stages<Result>& stages) {
    auto items = std::views::iota(std::int64_t{0}, stages.items) |
                 std::views::transform([&](std::int64_t item) { return stages.read(item); });
    const Options options{.limit = stages.race.limit,
                          .window = stages.race.window,
                          .order = stages.race.any_order ? Order::completion : Order::input};
    const auto work = [&](std::int64_t item) { return stages.work(item); };
    if (stages.race.collect) {
      stages.collected = bounded_map(items, options, work);
    } else {
      bounded_map(items, options, work, [&](Result result) { stages.deliver(std::move(result)); });
    }
  }
};

// The caller posts until it holds a window of futures, then waits for the oldest.
struct AsioWindow {
  explicit AsioWindow(int threads) : pool(static_cast<std::size_t>(threads)) {}

  template <class Result>
  void call(Stages<Result>& stages) {
    std::deque<std::future<Result>> window;
    for (std::int64_t next = 0; next < stages.items || !window.empty();) {
      if (next < stages.items && std::ssize(window) < stages.race.window) {
        std::packaged_task<Result()> task(
            [&stages, item = stages.read(next++)] { return stages.work(item); });
        window.push_back(task.get_future());
        asio::post(pool, [task = std::move(task)]() mutable { task(); });
      } else {
        stages.deliver(window.front().get());
        window.pop_front();
      }
    }
  }

  asio::thread_pool pool;
};

#ifdef BACKPRESSURE_HAS_TBB
// Without both of its members, oneTBB runs no more threads than there are cores.
struct TbbPipeline {
  explicit TbbPipeline(int threads)
      : control(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(threads)),
        arena(threads) {}

  template <class Result>
  void call(Stages<Result>& stages) {
    using Mode = tbb::filter_mode;
    alignas(64) std::int64_t next = 0;
    const auto read = [&](tbb::flow_control& flow) {
      if (next < stages.items) return stages.read(next++);
      flow.stop();
      return next;
    };
    const auto work = [&](std::int64_t item) { return stages.work(item); };
    const auto deliver = [&](Result result) { stages.deliver(std::move(result)); };
    const Mode order = stages.race.any_order ? Mode::serial_out_of_order : Mode::serial_in_order;
    arena.execute([&] {
      tbb::parallel_pipeline(static_cast<std::size_t>(stages.race.window),
                             tbb::make_filter<void, std::int64_t>(Mode::serial_in_order, read) &
                                 tbb::make_filter<std::int64_t, Result>(Mode::parallel, work) &
                                 tbb::make_filter<Result, void>(order, deliver));
    });
  }

  tbb::global_control control;
  tbb::task_arena arena;
};
#endif

struct Entry {
  Race race;
  Contender contender{};
  int threads = 0;
};

// Nothing if a result is wrong.
template <class Result, class Runner>
std::optional<double> time_items(Runner& runner, const Race& race, std::int64_t items) {
  const std::int64_t per_call = race.items_per_call == 0 ? items : race.items_per_call;
  const auto start = std::chrono::steady_clock::now();
  std::int64_t done = 0;
  for (; done < items; done += per_call) {
    Stages<Result> stages(race, per_call);
    runner.call(stages);
    if (!stages.all_correct()) return std::nullopt;
  }
  return to_seconds(std::chrono::steady_clock::now() - start) / static_cast<double>(done);
}

// Contenders differ a thousandfold, so each gets as many items as fill the race's length. The
// shorter runs that find this number are its warm-up.
template <class Runner>
[[noreturn]] void compete(const Entry& entry) {
  Runner runner(entry.threads);
  const double length = to_seconds(entry.race.length);
  for (std::int64_t items = entry.race.window;;) {
    const std::optional<double> each = entry.race.result_bytes == 0
                                           ? time_items<std::int64_t>(runner, entry.race, items)
                                           : time_items<Body>(runner, entry.race, items);
    const bool warm = items > entry.race.window;
    if (!each || (warm && *each * static_cast<double>(items) >= 0.7 * length)) {
      reply_to_parent(to_bytes(each));
    }
    const auto fitting = static_cast<std::int64_t>(length / *each) + 1;
    items = fitting > 20 * items ? 4 * items : std::max(fitting, items + 1);
  }
}

void child_main(std::string_view request) {
  const auto entry = from_bytes<Entry>(request);
  if (entry.race.one_core) {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    sched_setaffinity(0, sizeof one, &one);
  }
  // In a process that has never had a second thread, the C library's mutexes take a short cut.
  std::thread([] {}).join();
#ifdef BACKPRESSURE_HAS_TBB
  if (entry.contender == Contender::tbb) compete<TbbPipeline>(entry);
#endif
  if (entry.contender == Contender::asio) compete<AsioWindow>(entry);
  compete<BoundedMap>(entry);
}

}  // namespace

std::vector<Contender> contenders() {
#ifdef BACKPRESSURE_HAS_TBB
  return {Contender::bounded_map, Contender::tbb, Contender::asio};
#else
  return {Contender::bounded_map, Contender::asio};
#endif
}

std::string_view to_string(Contender contender) {
  return std::array{"bounded_map", "oneTBB", "Asio"}.at(std::to_underlying(contender));
}

double time_per_item(const Race& race, Contender contender, int threads) {
  const Entry entry{.race = race, .contender = contender, .threads = threads};
  const auto reply = ask_child({.main = child_main}, to_bytes(entry));
  const std::string name(to_string(contender));
  if (!reply) throw std::runtime_error(name + ": its process " + reply.error().what);
  const auto seconds = from_bytes<std::optional<double>>(*reply);
  if (!seconds) throw std::runtime_error(name + " delivered a wrong result");
  return *seconds;
}

}  // namespace backpressure::bench
