#include "checker/scenarios.hpp"

#include <algorithm>
#include <numeric>

#include "checker/growth.hpp"

namespace backpressure {

std::vector<Scenario> scenarios_for(const Workload& workload) {
  constexpr int largest_limit = 16;
  // A prime, so that no chunk size divides it, and enough for the two readings of memory.
  constexpr std::size_t many = 2'111;
  const int limit = std::min(workload.limit, largest_limit);
  const std::size_t some = 16 * static_cast<std::size_t>(limit);
  const std::size_t quarter = some / 4;

  const auto of = [&](std::size_t items, std::size_t first_failing = 0, std::size_t failing = 0) {
    Workload made{
        .items = items,
        .limit = limit,
        .latency = workload.latency > Duration::zero() ? workload.latency : Workload().latency,
        .period = workload.period,
        .burst = workload.burst,
        .queue = workload.queue,
        .failing = std::vector<std::size_t>(failing)};
    std::iota(made.failing.begin(), made.failing.end(), first_failing);
    return made;
  };
  Workload endless = of(item_ceiling);
  endless.latency = Duration::zero();
  endless.max_threads = stall_thread_budget;
  Workload uneven = of(some);
  uneven.jitter = 1;
  Workload overtaken = of(quarter, 0, 2);
  overtaken.jitter = 1;
  while (overtaken.latency_of(0) <= overtaken.latency_of(1)) ++overtaken.seed;
  Workload sparse = of(quarter);
  sparse.arrival_rate = 0.002;

  const std::string first = "the first " + std::to_string(quarter) + " downloads ";
  return {
      {.circumstance = first + "fail", .workload = of(some, 0, quarter), .always = true},
      {"every download is stalled", endless, {.stall = Stall::every_item}, true},
      {"there are no items", of(0)},
      {"there is one item", of(1)},
      {"only the last download fails", of(quarter + 1, quarter, 1)},
      {"some downloads take much longer than others", uneven},
      {"a later download fails before an earlier one does", overtaken},
      {"the items arrive 500 s apart", sparse},
      {first + "throw an exception", of(some), {.throwing = quarter}},
      {"there are " + std::to_string(many) + " items", of(many)},
      {"the first download is stalled while the others finish",
       of(many),
       {.stall = Stall::first_item}},
  };
}

}  // namespace backpressure
