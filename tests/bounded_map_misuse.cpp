// Each case must fail to compile, with the sentence that tests/CMakeLists.txt expects.
#include <iostream>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <backpressure/bounded_map.hpp>

template <class Item>
void map_a_stream_of() {
  auto items =
      std::views::istream<int>(std::cin) | std::views::transform([](int) { return Item(); });
  backpressure::bounded_map(items, {.limit = 2}, [](const Item&) {});
}

int main() {  // NOLINT(bugprone-exception-escape)
  const std::vector<int> numbers{1, 2, 3};
  const auto twice = [](int i) { return 2 * i; };
#if defined(NOT_A_RANGE)
  backpressure::bounded_map(3, {.limit = 2}, twice);
#elif defined(WRONG_WORK)
  backpressure::bounded_map(numbers, {.limit = 2}, [](const std::string& text) { return text; });
#elif defined(WRONG_SINK)
  backpressure::bounded_map(numbers, {.limit = 2}, twice, [](std::unique_ptr<int>) {});
#elif defined(WRONG_ANSWER)
  backpressure::bounded_map(numbers, {.limit = 2}, twice, [](int i) { return i; });
#elif defined(STRING_VIEWS)
  map_a_stream_of<std::string_view>();
#elif defined(NESTED_SPANS)
  map_a_stream_of<std::pair<const int, const std::optional<std::vector<std::span<char> > > > >();
#else
  map_a_stream_of<std::pair<int, std::string> >();
  backpressure::bounded_map(numbers, {.limit = 2}, twice);
#endif
}
