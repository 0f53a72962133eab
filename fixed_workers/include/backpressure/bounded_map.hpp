// bounded_map: a parallel map in which threads, queued items and held results are all bounded.
// C++20, standard library only; copy this file alone. SPDX-License-Identifier: MIT
//
//   bounded_map(urls, {.limit = 8}, fetch, [](Page page) { save(page); });  // O(window) memory
//   std::vector<Page> pages = bounded_map(urls, {.limit = 8}, fetch);
//
// - `work` runs on up to `limit` threads, the caller's among them, started only as needed. It gets
//   a container's elements by reference, and a copy of what a single-pass range yields (which must
//   own its data: a string_view into the range's buffer would be overwritten).
// - At most `window` items are taken and not yet delivered, so the range may be endless.
// - The range is read by one thread at a time, and so is the sink called. Either may block: that
//   holds up only its own thread. A sink that returns `false` ends the call early and normally.
// - An exception from `work`, the range or the sink starts nothing more, not even a delivery. It is
//   rethrown unchanged; of several, the one earliest in the input. A stop request throws Cancelled.
// - Of these three endings the first one counts. Each fires the std::stop_token that `work` may
//   take as its first argument, and what such work throws or returns afterwards is dropped.
// - When the call returns, every thread has ended: it waits for work and reads in progress. There
//   is no global state, so calls may nest.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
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
#include <utility>
#include <vector>

namespace backpressure {

enum class Order : std::uint8_t { input, completion };

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("bounded_map: cancelled") {}
};

/// Any integer, without a narrowing error. Values too large to matter are clamped.
struct Count {
  constexpr Count(std::integral auto n)
      : value(std::cmp_greater(+n, INT64_MAX / 4) ? INT64_MAX / 4 : static_cast<std::int64_t>(n)) {}
  std::int64_t value;
};

struct Options {
  Count limit = 0;             ///< Calls of `work` at once. At least 1.
  Count window = 0;            ///< Items taken and not yet delivered. 0 means 4 × limit.
  Order order = Order::input;  ///< In input order, one slow item holds up delivery of the rest.
  std::stop_token stop{};
};

namespace detail {

// Turns a void result into `true`.
decltype(auto) call(auto& function, auto&&... args) {
  if constexpr (std::is_void_v<std::invoke_result_t<decltype(function), decltype(args)...>>) {
    return std::invoke(function, std::forward<decltype(args)>(args)...), true;
  } else {
    return std::invoke(function, std::forward<decltype(args)>(args)...);
  }
}

template <class Range, class Work>
struct MapTypes {
  static_assert(std::ranges::input_range<Range>, "bounded_map: the first argument must be a range");
  using Iterator = std::ranges::iterator_t<Range>;
  using Reference = std::iter_reference_t<Iterator>;
  // What a single-pass range lends is gone at its next step, so it is copied. A forward iterator
  // may keep the element inside itself, so each item gets its own.
  static constexpr bool forward = std::forward_iterator<Iterator>;
  using Item = std::conditional_t<forward, Reference, std::iter_value_t<Iterator>>;
  using Position = std::conditional_t<forward, Iterator, Iterator&>;
  using Argument = std::conditional_t<std::is_lvalue_reference_v<Reference>, Item&, Item&&>;
  static_assert(std::is_same_v<Item, Reference> || std::is_constructible_v<Item, Reference>,
                "bounded_map: a single-pass range must yield rvalues or items that can be copied");

  static constexpr bool takes_token = std::invocable<Work&, std::stop_token, Argument>;
  static_assert(takes_token || std::invocable<Work&, Argument>,
                "bounded_map: work must take one item, or a std::stop_token and one item");
  using Returned =
      typename std::conditional_t<takes_token, std::invoke_result<Work&, std::stop_token, Argument>,
                                  std::invoke_result<Work&, Argument>>::type;
  using Result = std::conditional_t<std::is_void_v<Returned>, bool, std::remove_cvref_t<Returned>>;
  static_assert(std::move_constructible<Result>, "bounded_map: the result of work must be movable");
};

// Every thread reads an item, works on it, and delivers what is ready. No thread has a fixed job,
// so no item waits in a queue and no hand-over needs a wake-up. Idle threads wait for read_mutex_.
template <class Range, class Work, class Sink>
class BoundedMap {
  using Types = MapTypes<Range, Work>;
  using Result = typename Types::Result;
  using Lock = std::unique_lock<std::mutex>;
  using Clock = std::chrono::steady_clock;

 public:
  BoundedMap(Range& range, Options options, Work& work, Sink& sink)
      : range_(range), options_(std::move(options)), work_(work), sink_(sink) {}

  void run() {
    const std::stop_callback on_stop(
        options_.stop, [this] { stop(no_item, std::make_exception_ptr(Cancelled())); });
    serve();
    Lock(read_mutex_).unlock();  // Whoever reads after this sees the end, and adds no helper.
    // Each was started by this thread or by an earlier helper, so its handle is set in time.
    for (std::thread& helper : helpers_) {
      if (helper.joinable()) helper.join();
    }
    if (const Lock lock(mutex_); error_) std::rethrow_exception(error_);
  }

 private:
  void serve() {
    std::int64_t index = no_item;  // The item to blame for an exception.
    try {
      Lock lock(mutex_);
      for (++awake_;; ++finished_) {
        if (awake_ > wanted_) park(lock);
        lock.unlock();
        std::optional<Result> result = work_on_next(index);
        if (!result) break;
        finish(lock, index, *result);
      }
    } catch (...) {
      stop(index, std::current_exception());
    }
    const Lock lock(mutex_);
    wanted_ = all;
    unparked_.notify_all();
  }

  // Returns nothing if the range or the call has ended.
  std::optional<Result> work_on_next(std::int64_t& index) {
    Lock reading(read_mutex_);
    if (std::exchange(ended_, true)) return {};  // It stays set unless this read succeeds.
    if (const auto room = [&] { return taken_ - delivered_ < window_ || stopped_; }; !room()) {
      Lock waiting(mutex_);
      full_ = true;
      if (!room_.wait_for(waiting, nap, room)) wanted_ = all;
      room_.wait(waiting, room);
      full_ = false;
    }
    if (stopped_) return {};
    // The step comes just before the read, never after it: it may take an item, or block.
    index = taken_++;
    auto& next = position_ ? ++*position_ : position_.emplace(std::ranges::begin(range_));
    if (next == std::ranges::end(range_)) return {};
    typename Types::Position position = next;
    auto&& item = static_cast<typename Types::Item>(*position);
    if (stopped_) return {};
    // The work may block, so one more thread must be free for the next item.
    const std::int64_t busy = taken_ - finished_;
    const bool grow = busy > std::ssize(helpers_) && busy < threads_;
    std::thread* helper = grow ? &helpers_.emplace_back() : nullptr;
    if (taken_ % sample == 0) choose_thread_count(busy);
    ended_ = false;
    reading.unlock();
    if (helper != nullptr) *helper = std::thread(&BoundedMap::serve, this);
    try {
      using Argument = typename Types::Argument;
      if constexpr (Types::takes_token) {
        return detail::call(work_, stop_.get_token(), static_cast<Argument>(item));
      } else {
        return detail::call(work_, static_cast<Argument>(item));
      }
    } catch (...) {
      if (Types::takes_token && stop_.stop_requested()) return {};
      throw;
    }
  }

  // Delivers this result if it is next, and any that waited for it. Returns with `lock` locked.
  void finish(Lock& lock, std::int64_t& index, Result& result) {
    const std::int64_t turn = options_.order == Order::input ? index : completed_++;
    if (turn == delivered_) {  // Only the thread whose turn it is can move delivered_ on.
      deliver(lock, result);
    } else {
      lock.lock();
      const auto ahead = static_cast<std::size_t>(turn - delivered_);
      while (ready_.size() <= ahead) ready_.emplace_back();
      ready_[ahead].emplace(index, std::move(result));
    }
    while (!ready_.empty()) {
      auto& slot = ready_.front();
      if (!slot) break;
      if (wanted_ == all) room_.notify_one();  // Among quick items, once at the end is cheaper.
      auto next = std::move(*slot);
      slot.reset();
      lock.unlock();
      index = next.first;
      deliver(lock, next.second);
    }
    if (full_ && turn < delivered_) room_.notify_one();
  }

  void deliver(Lock& lock, Result& result) {
    // Moved first, so that it is destroyed outside the lock even if it is dropped.
    if (Result own(std::move(result)); !stopped_ && !sink_(std::move(own))) stop(no_item, nullptr);
    lock.lock();
    ++delivered_;
    if (!ready_.empty()) ready_.pop_front();
  }

  void stop(std::int64_t index, const std::exception_ptr& error) {
    Lock lock(mutex_);
    if (!stopped_.exchange(true) || (index != no_item && index < stopped_at_)) {
      stopped_at_ = index;
      error_ = error;
    }
    lock.unlock();
    room_.notify_one();
    stop_.request_stop();
  }

  // Work too brief to have blocked gains nothing from more threads than cores, and items that come
  // faster than a lock can change hands gain from fewer. Needs read_mutex_.
  void choose_thread_count(std::int64_t busy) {
    static const std::int64_t cores = std::max(std::thread::hardware_concurrency(), 1U);
    const Clock::time_point now = Clock::now();
    const Clock::duration pace = (now - std::exchange(sampled_at_, now)) / sample;
    const std::int64_t few = pace > hand_over ? cores : (busy + 1) / 2;
    wanted_ = pace * busy > brief || now - blocked_at_.load() < 20 * nap ? all : few;
  }

  // One parked thread keeps watch, and calls the others back as soon as work seems to block.
  void park(Lock& lock) {
    --awake_;
    unparked_.wait(lock, [&] { return !watching_ || awake_ < wanted_; });
    watching_ = true;
    while (awake_ >= wanted_) {
      const std::int64_t before = finished_;
      unparked_.wait_for(lock, nap);
      if ((finished_ - before) * brief > awake_ * nap) continue;
      blocked_at_ = Clock::now();
      wanted_ = all;
    }
    watching_ = false;
    ++awake_;
    unparked_.notify_one();
  }

  static constexpr std::int64_t no_item = -1, all = INT64_MAX, sample = 128;
  static constexpr std::chrono::nanoseconds hand_over{400}, brief{20'000}, nap{500'000};

  Range& range_;
  const Options options_;
  Work& work_;
  Sink& sink_;
  const std::int64_t window_ =
      options_.window.value == 0 ? 4 * options_.limit.value : options_.window.value;
  const std::int64_t threads_ = std::min(options_.limit.value, window_);
  std::stop_source stop_;
  std::atomic<std::int64_t> completed_ = 0, wanted_ = all;
  std::atomic<Clock::time_point> blocked_at_{};

  std::mutex read_mutex_;  // Guards the range and this group. It is locked before mutex_.
  std::optional<typename Types::Iterator> position_;
  std::deque<std::thread> helpers_;  // Adding to a deque moves no element.
  std::int64_t taken_ = 0;
  bool ended_ = false;
  Clock::time_point sampled_at_ = Clock::now();

  std::mutex mutex_;  // Guards this group, whose atomics may be read without it.
  std::condition_variable room_, unparked_;
  std::deque<std::optional<std::pair<std::int64_t, Result>>> ready_;  // From turn delivered_ on.
  std::atomic<std::int64_t> delivered_ = 0, finished_ = 0;
  std::atomic<bool> stopped_ = false;
  std::int64_t awake_ = 0, stopped_at_ = no_item;
  bool full_ = false, watching_ = false;
  std::exception_ptr error_;
};

}  // namespace detail

/// Calls `sink(work(item))` for each item, or `sink()` if `work` returns void. Throws
/// std::invalid_argument for bad options, and std::system_error if a thread cannot start.
template <class Range, class Work, class Sink>
void bounded_map(Range&& range, const Options& options, Work&& work, Sink&& sink) {
  using Types = detail::MapTypes<Range, Work>;
  if (options.limit.value < 1) throw std::invalid_argument("bounded_map: limit is less than 1");
  if (options.window.value < 0) throw std::invalid_argument("bounded_map: window is negative");
  const auto call_sink = [&sink](auto&&... result) {
    static_assert(std::invocable<Sink&, decltype(result)...>,
                  "bounded_map: the sink must take the result of work, as an rvalue");
    static_assert(std::is_same_v<decltype(detail::call(sink, std::move(result)...)), bool>,
                  "bounded_map: the sink must return void, or bool to say whether to go on");
    return detail::call(sink, std::move(result)...);
  };
  auto deliver = [&]([[maybe_unused]] typename Types::Result&& result) {
    if constexpr (std::is_void_v<typename Types::Returned>) {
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
  using Types = detail::MapTypes<Range, Work>;
  std::vector<typename Types::Result> results;
  backpressure::bounded_map(range, options, work, [&](auto&&... result) {  // None if work is void.
    (results.push_back(std::forward<decltype(result)>(result)), ...);
  });
  if constexpr (!std::is_void_v<typename Types::Returned>) return results;
}

}  // namespace backpressure
