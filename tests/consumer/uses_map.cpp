#include <vector>

#include <backpressure/bounded_map.hpp>

#ifdef EXPECTS_CXX20
static_assert(__cplusplus == 202002L, "bounded_map must ask for no more than C++20");
#endif

int main() {  // NOLINT(bugprone-exception-escape)
  const auto twice = [](int n) { return 2 * n; };
  const auto results = backpressure::bounded_map(std::vector{1, 2, 3}, {.limit = 2}, twice);
  return results == std::vector{2, 4, 6} ? 0 : 1;
}
