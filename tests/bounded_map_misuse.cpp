// Each case must fail to compile, with the sentence that tests/CMakeLists.txt expects.
#include <memory>
#include <string>
#include <vector>

#include <backpressure/bounded_map.hpp>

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
#else
  backpressure::bounded_map(numbers, {.limit = 2}, twice);
#endif
}
