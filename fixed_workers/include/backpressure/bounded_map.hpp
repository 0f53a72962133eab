// bounded_map: a parallel map in which threads, queued items and held results are all bounded.
// C++20, standard library only; copy this file alone. SPDX-License-Identifier: MIT
//
//   bounded_map(urls, {.limit = 8}, fetch, [](Page page) { save(page); });  // O(window) memory
//   std::vector<Page> pages = bounded_map(urls, {.limit = 8}, fetch);
//
// - `work` runs on up to `limit` threads, the caller's among them, started only as needed. It gets
//   a container's elements by reference, and a copy of what a single-pass range yields.
// - An item stays at one address until its result is delivered, so the result may refer to it.
// - With a sink, at most `window` items are taken and not yet delivered, so the range may be
//   endless. The collecting form keeps every result anyway, and has a window only if given one.
// - The range is read by one thread at a time, and so is the sink called. Either may block: that
//   holds up only its own thread. A sink that returns `false` ends the call early and normally.
// - An exception from `work`, the range or the sink starts nothing more, not even a delivery. It is
//   rethrown unchanged; of several, the one earliest in the input. A stop request throws Cancelled.
// - Of these three endings the first one counts. Each fires the std::stop_token that `work` may
//   require as its first argument, and what such work throws or returns afterwards is dropped.
// - When the call returns, every thread has ended: it waits for work and reads in progress. There
//   is no global state, so calls may nest.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <stop_token>
#include <thread>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>
#include <version>

#ifdef __cpp_lib_jthread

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
  Count limit = 0;  ///< Calls of `work` at once. At least 1.
  /// Items taken and not yet delivered. 0 means 4 × limit with a sink, and no window without one.
  Count window = 0;
  Order order = Order::input;  ///< In input order, one slow item holds up delivery of the rest.
  std::stop_token stop{};
};

// Every thread runs the same loop, in Map::serve: take an item from the Reader, work on it, and
// hand the result to the Delivery, or to the Collector that stands in for it. No thread has a fixed
// job, so no item waits in a queue.
//
// Invariants:
//  1. taken - delivered <= window, because the Reader waits for room before each read.
//  2. An item and its result share a Slot, which never moves. It belongs to one thread, or to the
//     Delivery while the result waits for its turn.
//  3. Only the thread that holds the result whose turn it is calls the sink and advances the turn.
//     So the sink needs no lock.
//  4. While a result waits, some thread holds one with an earlier turn. That thread will deliver it
//     or, if the call has ended, destroy it before it waits for anything else.
//  5. Before work starts, either another thread is free for the next item, or no more are allowed.
//  6. Once the call has ended, the Reader gives out no item and the sink is not called. Every item
//     given out is worked on, so an exception is never missed for one later in the input.
//
// Lock order: the Reader's mutex, then the Delivery's. The other two are never held with another.
// The range is read under the Reader's mutex. No other code of the user's runs under a lock.
namespace detail {
// NOLINTBEGIN(bugprone-unchecked-optional-access): Map::serve fills each part of a Slot in order.

// Turns a void result into `true`.
decltype(auto) call(auto& function, auto&&... args) {
  if constexpr (std::is_void_v<std::invoke_result_t<decltype(function), decltype(args)...>>) {
    std::invoke(function, std::forward<decltype(args)>(args)...);
    return true;
  } else {
    return std::invoke(function, std::forward<decltype(args)>(args)...);
  }
}

// Whether T is a view of elements stored elsewhere, or a standard type that holds such a view.
template <class T>
constexpr bool borrows = requires(T& view) {
  requires std::ranges::borrowed_range<T>;
  requires std::is_lvalue_reference_v<decltype(*std::ranges::begin(view))>;
};
template <class T>
constexpr bool borrows<const T> = borrows<T>;
template <class T>
constexpr bool borrows<std::optional<T>> = borrows<T>;
template <class T>
constexpr bool borrows<std::vector<T>> = borrows<T>;
template <class First, class Second>
constexpr bool borrows<std::pair<First, Second>> = borrows<First> || borrows<Second>;
template <class... Parts>
constexpr bool borrows<std::tuple<Parts...>> = (borrows<Parts> || ...);

// An item of `Range`, in a form that stays valid while the range moves on.
template <class Range>
struct Item {
  static_assert(std::ranges::input_range<Range>, "bounded_map: the first argument must be a range");
  using Iterator = std::ranges::iterator_t<Range>;
  using Reference = std::iter_reference_t<Iterator>;
  // What a single-pass range lends is gone at its next step, so it is copied.
  static constexpr bool multi_pass = std::forward_iterator<Iterator>;
  using Value = std::conditional_t<multi_pass, Reference, std::iter_value_t<Iterator>>;
  using Argument = std::conditional_t<std::is_lvalue_reference_v<Reference>, Value&, Value&&>;
  static_assert(std::is_same_v<Value, Reference> || std::is_constructible_v<Value, Reference>,
                "bounded_map: a single-pass range must yield rvalues or items that can be copied");
  static_assert(multi_pass || !borrows<Value>,
                "bounded_map: a single-pass range may overwrite what its views refer to, so copy "
                "each into a std::string or std::vector with std::views::transform");

  explicit Item(Iterator& next) : position(next), value(static_cast<Value>(*position)) {}

  // A forward iterator may keep the element inside itself, so each item has its own copy.
  std::conditional_t<multi_pass, Iterator, Iterator&> position;
  Value value;
};

// One item on its way from the range to the sink. Slots are reused.
template <class Range, class Result>
struct Slot {
  void clear() {
    result.reset();  // First, because it may refer to the item.
    item.reset();
  }

  std::int64_t index = 0;  // The item's position in the input.
  std::optional<Item<Range>> item;
  std::optional<Result> result;
  std::optional<Result>* place = nullptr;  // Where a Collector will keep the result.
};

// How `work` is called, and what it returns.
template <class Range, class Work>
struct Signature {
  using Argument = typename Item<Range>::Argument;
  static constexpr bool takes_token = !std::invocable<Work&, Argument>;
  using Call = std::conditional_t<takes_token, std::invoke_result<Work&, std::stop_token, Argument>,
                                  std::invoke_result<Work&, Argument>>;
  static_assert(
      requires { typename Call::type; },
      "bounded_map: work must take one item, or a std::stop_token and one item");
  static constexpr bool returns_void = std::is_void_v<typename Call::type>;
  using Result = std::conditional_t<returns_void, bool, std::remove_cvref_t<typename Call::type>>;
  static_assert(std::move_constructible<Result>, "bounded_map: the result of work must be movable");
  using Slot = detail::Slot<Range, Result>;
};

// A mutex that is usually held for much less time than a thread needs to sleep and wake, so lock()
// spins for a moment first. This affects only speed: std::mutex would be just as correct.
class BackoffMutex {
 public:
  void lock() {
    for (int tries = 0; tries < tries_before_sleeping; ++tries) {
      if (mutex_.try_lock()) return;
      const unsigned before = unlocks_;
      spin_for(usual_hold);
      const unsigned unlocks = unlocks_ - before;
      if (unlocks == 0) break;  // The holder is blocked or has lost its core.
      if (unlocks > 1) spin_for(pause_behind_quick_items);
    }
    mutex_.lock();
  }

  void unlock() {
    unlocks_.store(unlocks_ + 1, std::memory_order_relaxed);  // Cheaper than ++, and no less exact.
    mutex_.unlock();
  }

 private:
  // Bounds what one call of lock() can burn at about the price of a few sleeps.
  static constexpr int tries_before_sleeping = 8;
  // Longer than a running thread holds the mutex, even with a cache miss or two.
  static constexpr std::chrono::nanoseconds usual_hold{500};
  // Items that come this fast cost less than passing the mutex between cores. The pause lets the
  // other thread get through a hundred of them undisturbed.
  static constexpr std::chrono::microseconds pause_behind_quick_items{4};

  static void spin_for(std::chrono::nanoseconds time) {
    const auto until = std::chrono::steady_clock::now() + time;
    while (std::chrono::steady_clock::now() < until) {
    }
  }

  std::mutex mutex_;
  std::atomic<unsigned> unlocks_ = 0;  // Written only under mutex_.
};

// The window to use. Throws if the options are invalid.
inline std::int64_t checked_window(const Options& options) {
  if (options.limit.value < 1) throw std::invalid_argument("bounded_map: limit is less than 1");
  if (options.window.value < 0) throw std::invalid_argument("bounded_map: window is negative");
  // Lets work go on for a while behind a slow item, at the price of a few results a thread.
  constexpr std::int64_t default_window_per_thread = 4;
  const std::int64_t given = options.window.value;
  return given != 0 ? given : default_window_per_thread * options.limit.value;
}

// Records how the call ends, if that is before the end of the range.
class Ending {
 public:
  explicit Ending(const std::stop_token& cancel)
      : cancel_(cancel), on_cancel_(cancel, [this] { ended_.request_stop(); }) {}

  // The user's token is asked directly, here and below, because work that waits on that token can
  // wake up before on_cancel_ has run.
  [[nodiscard]] bool has_ended() const {
    return ended_.stop_requested() || cancel_.stop_requested();
  }
  [[nodiscard]] std::stop_token token() const { return ended_.get_token(); }

  // Ends the call at item `index`: with `error`, or normally if that is null.
  void end(std::int64_t index, std::exception_ptr error) {
    if (const std::lock_guard lock(mutex_); !cancel_.stop_requested()) {
      if (!index_ || (error && error_ && index < *index_)) {
        index_ = index;
        std::swap(error_, error);  // The error that lost is destroyed outside the lock.
      }
    }
    ended_.request_stop();
  }

  // Requires that every other thread has been joined.
  void throw_if_failed() const {
    if (error_) std::rethrow_exception(error_);
    if (!index_ && cancel_.stop_requested()) throw Cancelled();
  }

 private:
  const std::stop_token cancel_;
  std::stop_source ended_;
  const std::stop_callback<std::function<void()>> on_cancel_;

  std::mutex mutex_;  // Guards the members below.
  std::optional<std::int64_t> index_;
  std::exception_ptr error_;
};

// Passes results to the sink in turn, and keeps those that are early.
template <class Slot, class Sink>
class Delivery {
 public:
  Delivery(const Options& options, Sink& sink, Ending& ending)
      : window_(checked_window(options)), order_(options.order), sink_(sink), ending_(ending) {}

  // Blocks until the item to be read into `slot` fits in the window, or the call has ended.
  void make_room(const Slot& slot) {
    const auto has_room = [&] { return slot.index - delivered_ < window_; };
    if (has_room()) return;
    std::unique_lock lock(mutex_);
    reader_waits_ = true;
    room_.wait(lock, ending_.token(), has_room);
    reader_waits_ = false;
  }

  // Delivers the result in `slot` and those that waited for it, or keeps it for its turn. Either
  // way `slot` is left empty. If the sink throws, `slot` is the one that it was given.
  void put(std::unique_ptr<Slot>& slot) {
    const std::int64_t turn = order_ == Order::input ? slot->index : completed_++;
    if (turn != delivered_ && keep_if_early(turn, slot)) return;
    do {
      if (!ending_.has_ended() && !sink_(*slot->result)) ending_.end(slot->index, nullptr);
      slot->clear();
    } while (advance(slot));
  }

  // Destroys the results that wait, since they may hold something that a blocked read needs.
  void drop_waiting() {
    while (true) {
      std::unique_ptr<Slot> dropped;  // Declared first, so that it is destroyed outside the lock.
      const std::lock_guard lock(mutex_);
      if (waiting_.empty()) return;
      dropped = std::move(waiting_.back());
      waiting_.pop_back();
    }
  }

 private:
  // Unless `turn` has come, exchanges `slot` for an empty one and returns true.
  bool keep_if_early(std::int64_t turn, std::unique_ptr<Slot>& slot) {
    const std::lock_guard lock(mutex_);
    if (turn == delivered_) return false;
    const auto place = static_cast<std::size_t>(turn - delivered_ - 1);
    while (waiting_.size() <= place) waiting_.emplace_back();
    if (spare_.empty()) spare_.push_back(std::make_unique<Slot>());
    waiting_[place] = std::exchange(slot, std::move(spare_.back()));
    spare_.pop_back();
    return true;
  }

  // Starts the next turn. If its result waits, exchanges the empty `slot` for it and returns true.
  bool advance(std::unique_ptr<Slot>& slot) {
    const std::lock_guard lock(mutex_);
    delivered_.store(delivered_ + 1, std::memory_order_release);  // Cheaper than ++.
    if (reader_waits_) room_.notify_one();
    if (waiting_.empty()) return false;
    const bool ready = waiting_.front() != nullptr;
    if (ready) {
      spare_.push_back(std::move(slot));
      slot = std::move(waiting_.front());
    }
    waiting_.pop_front();
    return ready;
  }

  const std::int64_t window_;
  const Order order_;
  Sink& sink_;
  Ending& ending_;
  std::atomic<std::int64_t> completed_ = 0;  // Gives out the turns in completion order.

  BackoffMutex mutex_;  // Guards the members below. delivered_ may be read without it.
  std::atomic<std::int64_t> delivered_ = 0;    // Also the turn that has come.
  std::deque<std::unique_ptr<Slot>> waiting_;  // For each later turn, its result or null.
  std::vector<std::unique_ptr<Slot>> spare_;   // Empty slots, kept to save an allocation an item.
  std::condition_variable_any room_;
  bool reader_waits_ = false;
};

// Stands in for the Delivery when there is no sink and no window. Each result goes straight to its
// place, so a slow item holds up no other. It needs no lock: make_room runs under the Reader's
// mutex, and a deque that grows moves no element.
template <class Types>
class Collector {
  using Slot = typename Types::Slot;

 public:
  void make_room(Slot& slot) {
    if constexpr (!Types::returns_void) slot.place = &places_.emplace_back();
  }

  void put(const std::unique_ptr<Slot>& slot) {
    if constexpr (!Types::returns_void) slot->place->emplace(std::move(*slot->result));
    slot->clear();
  }

  void drop_waiting() {}  // No result waits for a turn.

  // Requires that every other thread has been joined.
  void move_to(std::vector<typename Types::Result>& results) {
    results.reserve(places_.size());
    for (auto& place : places_) {
      if (place) results.push_back(std::move(*place));  // The read that found the end left a gap.
    }
  }

 private:
  std::deque<std::optional<typename Types::Result>> places_;
};

// Reads the range for one thread at a time. Threads with nothing to do wait here.
template <class Range>
class Reader {
 public:
  Reader(Range& range, const Ending& ending) : range_(range), ending_(ending) {}

  // Makes room in `output`, then reads an item into `slot`. Returns false if the range or
  // the call has ended. If the range throws, it is not read again.
  bool take(auto& slot, auto& output) {
    if (ending_.has_ended()) return false;  // Invariant 4: the mutex may be held by a blocked read.
    const std::lock_guard lock(mutex_);
    if (exhausted_) return false;
    slot.index = taken_++;
    output.make_room(slot);
    if (ending_.has_ended()) return false;
    try {
      // The step comes just before the read, never after it: it may take an item, or block.
      auto& next = position_ ? ++*position_ : position_.emplace(std::ranges::begin(range_));
      exhausted_ = next == std::ranges::end(range_);
      if (!exhausted_) slot.item.emplace(next);
    } catch (...) {
      exhausted_ = true;
      throw;
    }
    return !exhausted_ && !ending_.has_ended();
  }

 private:
  Range& range_;
  const Ending& ending_;

  BackoffMutex mutex_;  // Guards the range and the members below.
  std::optional<std::ranges::iterator_t<Range>> position_;
  std::int64_t taken_ = 0;
  bool exhausted_ = false;
};

// The threads beside the caller's. One is started whenever all the others are busy.
class Helpers {
 public:
  Helpers(std::int64_t most_threads, std::function<void()> serve)
      : most_threads_(most_threads), serve_(std::move(serve)) {}

  // Call this before working on item `index`. By then index + 1 items have been taken, and each
  // that is not finished occupies a thread.
  void keep_one_free(std::int64_t index) {
    std::int64_t threads = threads_;
    while (threads < most_threads_ && threads <= index + 1 - finished_) {
      if (!threads_.compare_exchange_weak(threads, threads + 1)) continue;
      start();
      return;
    }
  }

  // Call this when a thread is free again. Once all have started, the count no longer matters.
  void item_finished() {
    if (threads_ < most_threads_) ++finished_;
  }

  // A helper lists the threads that it starts before it ends, so none is missed.
  void join_all() {
    for (auto listed = take_unjoined(); !listed.empty(); listed = take_unjoined()) {
      for (std::thread& thread : listed) thread.join();
    }
  }

 private:
  void start() {
    std::list<std::thread> started;  // Splicing cannot throw, so a running thread is never lost.
    started.emplace_back(std::cref(serve_));
    const std::lock_guard lock(mutex_);
    unjoined_.splice(unjoined_.end(), started);
  }

  std::list<std::thread> take_unjoined() {
    const std::lock_guard lock(mutex_);
    return std::exchange(unjoined_, {});
  }

  const std::int64_t most_threads_;
  const std::function<void()> serve_;
  std::atomic<std::int64_t> threads_ = 1;  // With the caller's.
  std::atomic<std::int64_t> finished_ = 0;

  std::mutex mutex_;  // Guards unjoined_.
  std::list<std::thread> unjoined_;
};

// Runs one call of bounded_map. `Output` is a Delivery or a Collector.
template <class Range, class Work, class Output>
class Map {
  using Types = Signature<Range, Work>;
  using Slot = typename Types::Slot;

 public:
  Map(Range& range, const Options& options, Work& work, Output& output, Ending& ending)
      : work_(work),
        output_(output),
        ending_(ending),
        reader_(range, ending),
        helpers_(std::min(options.limit.value, checked_window(options)), [this] { serve(); }) {
    if constexpr (std::ranges::sized_range<Range>) {
      last_index_ = static_cast<std::int64_t>(std::ranges::size(range) - 1);
    }
  }

  void run() {
    serve();
    helpers_.join_all();
    ending_.throw_if_failed();
  }

 private:
  void serve() {
    std::unique_ptr<Slot> slot;  // Outlives the try, so a failure is recorded before its item goes.
    try {
      slot = std::make_unique<Slot>();
      while (reader_.take(*slot, output_)) {
        if (slot->index != last_index_) helpers_.keep_one_free(slot->index);
        work_on(*slot);
        if (ending_.has_ended()) break;
        output_.put(slot);
        helpers_.item_finished();
      }
    } catch (...) {
      ending_.end(slot ? slot->index : INT64_MAX, std::current_exception());
    }
    if (ending_.has_ended()) output_.drop_waiting();
  }

  // Leaves a result in `slot`, unless the call has ended.
  void work_on(Slot& slot) {
    using Argument = typename Types::Argument;
    auto& item = slot.item->value;
    if constexpr (Types::takes_token) {
      try {
        slot.result.emplace(detail::call(work_, ending_.token(), static_cast<Argument>(item)));
      } catch (...) {
        if (!ending_.has_ended()) throw;  // Otherwise its token has cut it short.
      }
    } else {
      slot.result.emplace(detail::call(work_, static_cast<Argument>(item)));
    }
  }

  Work& work_;
  Output& output_;
  Ending& ending_;
  Reader<Range> reader_;
  Helpers helpers_;
  std::optional<std::int64_t> last_index_;  // Known only for a sized range.
};

template <class Sink, class... Result>
bool call_sink(Sink& sink, Result&&... result) {
  static_assert(std::invocable<Sink&, Result...>,
                "bounded_map: the sink must take the result of work, as an rvalue");
  static_assert(std::is_same_v<decltype(detail::call(sink, std::declval<Result>()...)), bool>,
                "bounded_map: the sink must return void, or bool to say whether to go on");
  return detail::call(sink, std::forward<Result>(result)...);
}

// NOLINTEND(bugprone-unchecked-optional-access)
}  // namespace detail

/// Calls `sink(work(item))` for each item, or `sink()` if `work` returns void. Throws
/// std::invalid_argument for bad options, and std::system_error if a thread cannot start.
template <class Range, class Work, class Sink>
void bounded_map(Range&& range, const Options& options, Work&& work, Sink&& sink) {
  using Types = detail::Signature<Range, Work>;
  auto deliver = [&]([[maybe_unused]] typename Types::Result& result) {
    if constexpr (Types::returns_void) {
      return detail::call_sink(sink);
    } else {
      return detail::call_sink(sink, std::move(result));
    }
  };
  detail::Ending ending(options.stop);
  detail::Delivery<typename Types::Slot, decltype(deliver)> delivery(options, deliver, ending);
  detail::Map<Range, Work, decltype(delivery)>(range, options, work, delivery, ending).run();
}

/// Returns the results as a std::vector, in `options.order`, or void if `work` does. They outlive
/// the items, so they may refer only to the elements of a container.
template <class Range, class Work>
auto bounded_map(Range&& range, const Options& options, Work&& work) {
  using Types = detail::Signature<Range, Work>;
  std::vector<typename Types::Result> results;
  if (options.window.value == 0 && options.order == Order::input) {
    detail::Ending ending(options.stop);
    detail::Collector<Types> collector;
    detail::Map<Range, Work, decltype(collector)>(range, options, work, collector, ending).run();
    collector.move_to(results);
  } else {
    // In completion order the default window is no obstacle, since no result waits for a slow item.
    backpressure::bounded_map(range, options, work, [&](auto&&... result) {  // None if it is void.
      (results.push_back(std::forward<decltype(result)>(result)), ...);
    });
  }
  if constexpr (!Types::returns_void) return results;
}

}  // namespace backpressure

#else
#error "bounded_map needs std::stop_token: use C++20, and with libc++ pass -fexperimental-library."
#endif
