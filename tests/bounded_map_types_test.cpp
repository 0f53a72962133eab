// What bounded_map accepts: ranges, items, results and counts.
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <thread>
#include <type_traits>
#include <vector>

#include <gtest/gtest.h>

#include <backpressure/bounded_map.hpp>

#include "tests/support.hpp"

namespace backpressure::test {
namespace {

using Strings = std::vector<std::string>;

TEST(BoundedMapTypes, AContainersElementsArriveByReferenceAndAreNotMoved) {
  Strings words{"a long string, which a move would empty",
                "another long string, for the same test"};
  const auto addresses = bounded_map(words, {.limit = 2}, [](std::string& word) { return &word; });
  EXPECT_EQ(addresses, (std::vector{words.data(), &words[1]}));
  const Strings copies = bounded_map(words, {.limit = 2}, [](std::string word) { return word; });
  EXPECT_EQ(copies, words);
}

TEST(BoundedMapTypes, ARangeOfRvaluesGivesUpMoveOnlyItems) {
  std::vector<std::unique_ptr<int>> boxes;
  boxes.push_back(std::make_unique<int>(4));
  auto moved = boxes | std::views::transform([](auto& box) -> auto&& { return std::move(box); });
  const auto results =
      bounded_map(moved, {.limit = 2}, [](std::unique_ptr<int> box) { return box; });
  EXPECT_EQ(*results.at(0), 4);
  EXPECT_EQ(boxes[0], nullptr);
}

TEST(BoundedMapTypes, ReadsAStream) {
  std::istringstream text("one two three");
  const Strings loud = bounded_map(std::views::istream<std::string>(text), {.limit = 3},
                                   [](const std::string& word) { return word + "!"; });
  EXPECT_EQ(loud, (Strings{"one!", "two!", "three!"}));
}

// Item 0 waits for the last, so the results between them wait too. A view of a short string would
// not survive a move of its item, and a view of a long one would not survive its destruction.
void expect_views_of_items_to_last(auto&& words) {
  Door last_started;
  std::string text;
  bounded_map(
      words, {.limit = 2},
      [&](const std::string& word) {
        if (word[0] == 'a') last_started.wait();
        if (word[0] == 'd') last_started.open();
        return std::string_view(word);
      },
      [&](std::string_view word) { text += word[0]; });
  EXPECT_EQ(text, "abcd");
}

TEST(BoundedMapTypes, AResultMayReferToItsItem) {
  std::istringstream stream("a b c d");
  expect_views_of_items_to_last(std::views::istream<std::string>(stream));
  expect_views_of_items_to_last(std::string_view("abcd") |
                                std::views::transform([](char c) { return std::string(99, c); }));
}

TEST(BoundedMapTypes, ViewsAreAcceptedWhereNoReadCanOverwriteThem) {
  const auto size = [](const auto& view) { return static_cast<int>(view.size()); };
  EXPECT_EQ(bounded_map(std::vector<std::string_view>{"ab"}, {.limit = 2}, size), std::vector{2});
  std::istringstream stream("3");
  auto batches = std::views::istream<int>(stream) |
                 std::views::transform([](int end) { return std::views::iota(0, end); });
  EXPECT_EQ(bounded_map(batches, {.limit = 2}, size), std::vector{3});
}

TEST(BoundedMapTypes, OnlyWorkThatCannotTakeTheItemAloneGetsTheToken) {
  const Strings words{"abc"};
  const auto result_of = [&](auto work) { return bounded_map(words, {.limit = 2}, work).at(0); };
  EXPECT_EQ(result_of([](const auto& word, const std::string& end = "!") { return word + end; }),
            "abc!");
  EXPECT_EQ(result_of([](const auto&... all) { return sizeof...(all); }), 1U);
  EXPECT_EQ(result_of([](const std::stop_token&, auto&&... rest) { return sizeof...(rest); }), 1U);
  struct Page {
    int size;
  };
  EXPECT_EQ(bounded_map(std::vector{Page{5}}, {.limit = 2}, std::mem_fn(&Page::size)).at(0), 5);
}

TEST(BoundedMapTypes, ReadsADirectory) {
  namespace fs = std::filesystem;
  const fs::path directory = fs::path(__FILE__).parent_path();
  const auto paths =
      bounded_map(fs::directory_iterator(directory), {.limit = 4}, &fs::directory_entry::path);
  EXPECT_EQ(std::set(paths.begin(), paths.end()),
            std::set<fs::path>(fs::directory_iterator(directory), {}));
}

TEST(BoundedMapTypes, ReadsAnEndlessFilteredRangeUntilTheSinkHasEnough) {
  std::vector<int> squares;
  bounded_map(
      std::views::iota(0) | std::views::filter([](int i) { return i % 2 == 1; }), {.limit = 4},
      [](int i) { return i * i; },
      [&](int square) { return squares.push_back(square), squares.size() < 4; });
  EXPECT_EQ(squares, (std::vector{1, 9, 25, 49}));
}

TEST(BoundedMapTypes, ReadsTemporaryAndEmptyRangesAndCollectsBools) {
  const auto is_set = [](bool bit) { return bit; };
  EXPECT_EQ(bounded_map(std::vector{true, false}, {.limit = 2}, is_set),
            (std::vector{true, false}));
  EXPECT_TRUE(bounded_map(std::vector<bool>(), {.limit = 2}, is_set).empty());
}

TEST(BoundedMapTypes, VoidWorkReturnsVoidAndItsSinkTakesNothing) {
  std::atomic<int> sum = 0;
  const auto add = [&](int i) { sum += i; };
  const auto five = std::views::iota(0, 5);
  static_assert(std::is_void_v<decltype(bounded_map(five, {.limit = 2}, add))>);
  int calls = 0;
  bounded_map(five, {.limit = 2}, add);
  bounded_map(five, {.limit = 2}, add, [&] { ++calls; });
  EXPECT_EQ(sum, 20);
  EXPECT_EQ(calls, 5);
}

TEST(BoundedMapTypes, CountsTakeAnyInteger) {
  const Options options{.limit = std::thread::hardware_concurrency() + 1, .window = std::size_t{8}};
  EXPECT_GE(options.limit.value, 1);
  EXPECT_EQ(options.window.value, 8);
  EXPECT_EQ((Options{.limit = short{-3}}).limit.value, -3);
}

TEST(BoundedMapTypes, AnEmptyOptionalIsAResultLikeAnyOther) {
  const auto results = bounded_map(std::vector{1, 2, 3}, {.limit = 2},
                                   [](int i) { return i == 2 ? std::nullopt : std::optional(i); });
  EXPECT_EQ(results, (std::vector<std::optional<int>>{1, std::nullopt, 3}));
}

TEST(BoundedMapTypes, AnItemsDestructorRunsOutsideTheLocks) {
  std::stop_source stop;
  const auto cancels_when_destroyed = [&](int) {
    return std::shared_ptr<void>(nullptr, [&](void*) { stop.request_stop(); });
  };
  EXPECT_THROW(bounded_map(std::views::iota(0, 5) | std::views::transform(cancels_when_destroyed),
                           {.limit = 1, .stop = stop.get_token()}, [](const auto&) {}),
               Cancelled);
}

TEST(BoundedMapTypes, ADroppedResultsDestructorRunsOutsideTheLocks) {
  std::stop_source stop;
  Door second_started;
  const auto work = [&](const std::stop_token& token, int i) {
    if (i == 0) return second_started.wait(), std::shared_ptr<void>();
    Door ended;
    const std::stop_callback on_stop(token, [&] { ended.open(); });
    second_started.open();
    ended.wait();
    return std::shared_ptr<void>(nullptr, [&](void*) { stop.request_stop(); });
  };
  bounded_map(std::vector{0, 1}, {.limit = 2, .stop = stop.get_token()}, work,
              [](const std::shared_ptr<void>&) { return false; });
  EXPECT_TRUE(stop.stop_requested());
}

// Move-only, not assignable, and without a default constructor.
class Tracked {
 public:
  static inline std::atomic<int> alive = 0;

  explicit Tracked(int value) : value_(value) { ++alive; }
  Tracked(Tracked&& other) noexcept : Tracked(other.value_) {}
  Tracked& operator=(Tracked&&) = delete;
  ~Tracked() { --alive; }
  [[nodiscard]] int value() const { return value_; }

 private:
  int value_;
};

TEST(BoundedMapTypes, EveryObjectIsDestroyedAndFewExistAtOnce) {
  for (const int throw_at : {-1, 0, 5'000}) {
    int most_alive = 0;
    const int thrown = boom_from([&] {
      bounded_map(
          std::views::iota(0, 10'000) | std::views::transform([](int i) { return Tracked(i); }),
          {.limit = 4, .window = 8},
          [&](Tracked item) {
            return item.value() == throw_at ? throw Boom{throw_at} : Tracked(item.value());
          },
          [&](const Tracked&) { most_alive = std::max<int>(most_alive, Tracked::alive); });
    });
    EXPECT_EQ(thrown, throw_at);
    EXPECT_EQ(Tracked::alive, 0);
    EXPECT_LE(most_alive, (2 * 8) + (2 * 4));  // Items and results, and two more a thread.
  }
}

}  // namespace
}  // namespace backpressure::test
