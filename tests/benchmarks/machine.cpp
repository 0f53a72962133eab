#include "tests/benchmarks/machine.hpp"

#include <sched.h>

#include <algorithm>
#include <ctime>
#include <thread>

namespace backpressure::bench {

using std::chrono::steady_clock;

int cores() {
#ifdef CPU_COUNT
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
}

double seconds_taken(const std::function<void()>& call) {
  const auto start = steady_clock::now();
  call();
  return in_seconds(steady_clock::now() - start);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

double free_share_of_cores() {
  const std::clock_t start = std::clock();
  const double seconds = seconds_taken([] {
    const auto until = steady_clock::now() + std::chrono::milliseconds(100);
    std::vector<std::jthread> spinners(static_cast<std::size_t>(cores()));
    for (std::jthread& spinner : spinners) {
      spinner = std::jthread([until] {
        while (steady_clock::now() < until) std::this_thread::yield();
      });
    }
  });
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / (seconds * cores());
}

}  // namespace backpressure::bench
