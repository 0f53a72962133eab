// bounded_map: a parallel map in which threads, queued items and held results are all bounded.
// C++20, standard library only; copy this file alone. SPDX-License-Identifier: MIT
//
//   bounded_map(urls, {.limit = 8}, fetch, [](Page page) { save(page); });  // O(window) memory
//   std::vector<Page> pages = bounded_map(urls, {.limit = 8}, fetch);
//
// - `work` runs on up to `limit` threads, the caller's among them, started only as needed. It gets
//   a container's elements by reference, and a copy of what a single-pass range lends.
// - At most `window` items are taken and not yet delivered, so the range may be endless.
// - The range is read by one thread at a time, and so is the sink called. Either may block without
//   holding up the other. A sink that returns `false` ends the call early and normally.
// - An exception from `work`, the range or the sink starts nothing more, not even a delivery. It is
//   rethrown unchanged; of several, the one earliest in the input. A stop request throws Cancelled.
// - `work` may take a std::stop_token first. It fires on any of these three endings, and what such
//   work throws or returns afterwards is dropped.
// - When the call returns, every thread has ended: it waits for work and reads in progress. There
//   is no global state, so calls may nest.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <stop_token>
#include <thread>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace backpressure {

enum class Order : std::uint8_t { input, completion };

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("bounded_map: cancelled") {}
};

/// Any integer, without a narrowing error. Values too large to matter are clamped.
struct Count {
  template <std::integral Integer = int>
  constexpr Count(Integer n = 0)  // NOLINT(google-explicit-constructor)
      : value(std::cmp_greater(+n, INT64_MAX / 4) ? INT64_MAX / 4 : static_cast<std::int64_t>(n)) {}
  std::int64_t value;
};

struct Options {
  Count limit{};               ///< Calls of `work` at once. At least 1.
  Count window{};              ///< Items taken and not yet delivered. 0 means 4 × limit.
  Order order = Order::input;  ///< In input order, one slow item holds up delivery of the rest.
  std::stop_token stop{};
};

namespace detail {

template <class Range, class Work>
struct MapTraits {
  using Reference = std::ranges::range_reference_t<Range>;
  // What a single-pass range lends is gone at its next step.
  using Item = std::conditional_t<std::ranges::forward_range<Range>, Reference,
                                  std::ranges::range_value_t<Range>>;
  using Argument = std::conditional_t<std::is_lvalue_reference_v<Reference>, Item&, Item&&>;
  static_assert(std::is_reference_v<Item> || std::is_same_v<Item, Reference> ||
                    std::is_constructible_v<Item, Reference>,
                "bounded_map: a single-pass range must yield rvalues or items that can be copied");

  static constexpr bool takes_token = std::invocable<Work&, std::stop_token, Argument>;
  static_assert(takes_token || std::invocable<Work&, Argument>,
                "bounded_map: work must take one item, or a std::stop_token and one item");
  using Returned =
      typename std::conditional_t<takes_token, std::invoke_result<Work&, std::stop_token, Argument>,
                                  std::invoke_result<Work&, Argument>>::type;
  using Result =
      std::conditional_t<std::is_void_v<Returned>, std::monostate, std::remove_cvref_t<Returned>>;
  static_assert(std::move_constructible<Result>, "bounded_map: the result of work must be movable");
};

// Every thread reads an item, works on it, and delivers what is ready. No thread has a fixed job,
// so no item waits in a queue and no hand-over needs a wake-up. Of the user's code, only a result's
// move constructor and what is left for its destructor run under the lock.
template <class Range, class Work, class Sink>
class BoundedMap {
  using Traits = MapTraits<Range, Work>;
  using Result = typename Traits::Result;
  using Lock = std::unique_lock<std::mutex>;
  using Clock = std::chrono::steady_clock;

 public:
  BoundedMap(Range& range, const Options& options, Work& work, Sink& sink)
      : range_(range),
        work_(work),
        sink_(sink),
        options_(options),
        window_(options.window.value == 0 ? 4 * options.limit.value : options.window.value) {}

  void run() {
    {
      const std::stop_callback on_stop(
          options_.stop, [this] { stop(interruption, std::make_exception_ptr(Cancelled())); });
      serve(0);
      // A helper is started by the caller or an earlier helper, so each handle is set in time.
      Lock lock(mutex_);
      for (std::size_t i = 0; i < helpers_.size(); ++i) {
        std::thread& helper = helpers_[i];
        lock.unlock();
        if (helper.joinable()) helper.join();
        lock.lock();
      }
    }
    if (error_) std::rethrow_exception(error_);
  }

 private:
  // Work quicker than this is slowed down by sharing it. One thread then does it all, while another
  // naps and calls everyone back as soon as the pace drops.
  static constexpr std::chrono::nanoseconds quick{400};
  static constexpr std::chrono::microseconds nap{200};
  static constexpr std::int64_t timed_every = 64;  // Reading the time costs as much as an item.
  static constexpr std::int64_t interruption =
      -1;  // In place of an index: it counts if it is first.
  static constexpr std::int64_t nobody = -1;

  void serve(std::int64_t self) {
    Lock lock(mutex_);
    if (self != 0) summoned_ = false;
    while (wait_for_turn(lock, self)) {
      std::int64_t index = taken_++;
      try {
        process(lock, index);
        if (!delivering_) deliver(lock, index);
      } catch (...) {
        if (lock.owns_lock()) lock.unlock();
        stop(index, std::current_exception());
        return;
      }
    }
    lock.unlock();
    idle_.notify_all();
  }

  // Needs the lock, like all that follow but `stop`.
  [[nodiscard]] bool can_take() const {
    return !reading_ && !done_ && taken_ - delivered_ < window_;
  }

  // Returns true if this thread is to read the next item, false if there will be none.
  bool wait_for_turn(Lock& lock, std::int64_t self) {
    while (!done_) {
      if (can_take() && (!solo_ || last_reader_ == self || last_reader_ == nobody)) {
        last_reader_ = self;
        return reading_ = true;
      }
      if (last_reader_ == self) last_reader_ = nobody;
      if (solo_ && !napping_) {
        const auto [start, taken] = std::pair(Clock::now(), taken_);
        napping_ = true;
        idle_.wait_for(lock, nap);
        napping_ = false;
        solo_ = (taken_ - taken) * quick > Clock::now() - start;
      } else {
        ++sleeping_;
        idle_.wait(lock);
        --sleeping_;
        summoned_ = false;
      }
    }
    return false;
  }

  // Unlocks for user code, which may block: so if another item could start, calls one more thread.
  void unlock_and_summon(Lock& lock) {
    const bool wanted = can_take() && !summoned_ && !napping_;
    const bool wake = wanted && sleeping_ > 0;
    const std::int64_t next = std::ssize(helpers_) + 1;
    std::thread* helper =
        wanted && !wake && next < options_.limit.value ? &helpers_.emplace_back() : nullptr;
    if (wake || helper != nullptr) summoned_ = true;
    lock.unlock();
    if (wake) idle_.notify_one();
    if (helper != nullptr) *helper = std::thread(&BoundedMap::serve, this, next);
  }

  void process(Lock& lock, std::int64_t index) {
    lock.unlock();
    // The step comes just before the read, never after it: it may take an item, or block.
    index == 0 ? void(position_.emplace(std::ranges::begin(range_))) : void(++*position_);
    if (*position_ == std::ranges::end(range_)) {
      lock.lock();
      done_ = true;
      return;
    }
    // Some iterators keep the element inside themselves, so the item gets its own where it can.
    std::conditional_t<std::ranges::forward_range<Range>, Iterator, Iterator&> position =
        *position_;
    auto&& item = static_cast<typename Traits::Item>(*position);
    lock.lock();
    reading_ = false;
    if (done_) return;
    if (options_.order == Order::input) results_.emplace_back();
    unlock_and_summon(lock);

    const bool timed = index % timed_every == timed_every - 1;
    const Clock::time_point start = timed ? Clock::now() : Clock::time_point();
    std::optional<Result> result = work_on(static_cast<typename Traits::Argument>(item));
    const Clock::time_point end = timed ? Clock::now() : start;
    lock.lock();
    if (timed && end - std::exchange(last_timed_, end) < timed_every * quick && end - start < quick)
      solo_ = true;
    if (stopped_) return;
    auto& slot = options_.order == Order::input
                     ? results_[static_cast<std::size_t>(index - delivered_)]
                     : results_.emplace_back();
    slot.emplace(index, std::move(*result));
  }

  std::optional<Result> work_on(typename Traits::Argument item) try {
    const auto call = [&]() -> decltype(auto) {
      if constexpr (Traits::takes_token) {
        return std::invoke(work_, stop_.get_token(), std::forward<decltype(item)>(item));
      } else {
        return std::invoke(work_, std::forward<decltype(item)>(item));
      }
    };
    if constexpr (std::is_void_v<typename Traits::Returned>) {
      return call(), std::optional<Result>(std::in_place);
    } else {
      return std::optional<Result>(std::in_place, call());
    }
  } catch (...) {
    if (Traits::takes_token && stop_.stop_requested()) return std::nullopt;
    throw;
  }

  // Leaves in `index` the item that the sink had last, in case it throws.
  void deliver(Lock& lock, std::int64_t& index) {
    delivering_ = true;
    while (!stopped_ && !results_.empty() && results_.front()) {
      auto& [position, result] = *results_.front();  // Adding to a deque moves no element.
      index = position;
      unlock_and_summon(lock);
      if (!sink_(std::move(result))) stop(interruption, nullptr);
      lock.lock();
      results_.pop_front();
      ++delivered_;
    }
    delivering_ = false;
  }

  void stop(std::int64_t index, const std::exception_ptr& error) {
    {
      const Lock lock(mutex_);
      if (!stopped_ || (index != interruption && index < stopped_at_)) {
        stopped_at_ = index;
        error_ = error;
      }
      stopped_ = done_ = true;
    }
    idle_.notify_all();
    stop_.request_stop();
  }

  using Iterator = std::ranges::iterator_t<Range>;
  Range& range_;
  Work& work_;
  Sink& sink_;
  const Options& options_;
  const std::int64_t window_;
  std::optional<Iterator> position_;  // Belongs to the thread that set reading_.
  std::stop_source stop_;

  std::mutex mutex_;  // Guards all that follows.
  std::condition_variable idle_;
  std::deque<std::thread> helpers_;
  std::deque<std::optional<std::pair<std::int64_t, Result>>> results_;  // In order of delivery.
  std::int64_t taken_ = 0, delivered_ = 0, sleeping_ = 0, last_reader_ = nobody, stopped_at_ = 0;
  bool reading_ = false, delivering_ = false;
  bool summoned_ = false;  // A thread is on its way. It will summon the next, if need be.
  bool solo_ = false, napping_ = false;
  bool done_ = false, stopped_ = false;  // Nothing more is taken; nor delivered.
  Clock::time_point last_timed_;
  std::exception_ptr error_;
};

}  // namespace detail

/// Calls `sink(work(item))` for each item, or `sink()` if `work` returns void. Throws
/// std::invalid_argument for bad options, and std::system_error if a thread cannot start.
template <class Range, class Work, class Sink>
void bounded_map(Range&& range, const Options& options, Work&& work, Sink&& sink) {
  static_assert(std::ranges::input_range<Range>, "bounded_map: the first argument must be a range");
  using Traits = detail::MapTraits<Range, Work>;
  if (options.limit.value <= 0)
    throw std::invalid_argument("bounded_map: limit must be at least 1");
  if (options.window.value < 0)
    throw std::invalid_argument("bounded_map: window must not be negative");

  const auto call_sink = [&sink](auto&&... result) {
    static_assert(std::invocable<Sink&, decltype(result)...>,
                  "bounded_map: the sink must take the result of work, by value or by const or "
                  "rvalue reference");
    using Returned = std::invoke_result_t<Sink&, decltype(result)...>;
    static_assert(std::is_void_v<Returned> || std::is_same_v<Returned, bool>,
                  "bounded_map: the sink must return void, or bool to say whether to go on");
    if constexpr (std::is_void_v<Returned>) {
      return std::invoke(sink, std::forward<decltype(result)>(result)...), true;
    } else {
      return std::invoke(sink, std::forward<decltype(result)>(result)...);
    }
  };
  auto deliver = [&]([[maybe_unused]] typename Traits::Result&& result) {
    if constexpr (std::is_void_v<typename Traits::Returned>) {
      return call_sink();
    } else {
      return call_sink(std::move(result));
    }
  };
  detail::BoundedMap<Range, Work, decltype(deliver)>(range, options, work, deliver).run();
}

/// Returns the results as a std::vector, in `options.order`, or void if `work` does.
template <class Range, class Work>
auto bounded_map(Range&& range, const Options& options, Work&& work) {
  static_assert(std::ranges::input_range<Range>, "bounded_map: the first argument must be a range");
  using Traits = detail::MapTraits<Range, Work>;
  if constexpr (std::is_void_v<typename Traits::Returned>) {
    backpressure::bounded_map(range, options, work, [] {});
  } else {
    std::vector<typename Traits::Result> results;
    backpressure::bounded_map(range, options, work, [&](typename Traits::Result&& result) {
      results.push_back(std::move(result));
    });
    return results;
  }
}

}  // namespace backpressure
