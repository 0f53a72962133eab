#include "common/world/workload.hpp"

#include <algorithm>
#include <cmath>

namespace backpressure {

std::int64_t Workload::id_at(std::size_t index) const {
  if (!ids.empty()) return ids[index];
  const auto id = static_cast<std::int64_t>(index);
  return std::ranges::binary_search(failing, index) ? -id - 1 : id;
}

std::size_t Workload::index_of(std::int64_t made_up_id) {
  return static_cast<std::size_t>(made_up_id < 0 ? -(made_up_id + 1) : made_up_id);
}

Duration Workload::arrival_of(std::size_t index) const {
  if (arrival_rate > 0) {
    return Duration(std::llround(static_cast<double>(index) * 1e9 / arrival_rate));
  }
  if (traffic == Traffic::steady) return Duration::zero();
  const auto group = static_cast<std::int64_t>(index) / (2 * std::int64_t{limit});
  return group * 5 * latency;
}

Duration Workload::latency_of(std::int64_t id) const {
  if (jitter == 0) return latency;
  const std::uint64_t noise = scramble(scramble(seed) + index_of(id));
  const double between_minus_one_and_one = (static_cast<double>(noise >> 11U) * 0x1p-52) - 1;
  const double factor = 1 + (jitter * between_minus_one_and_one);
  return Duration(std::llround(static_cast<double>(latency.count()) * factor));
}

std::uint64_t scramble(std::uint64_t value) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  for (int round = 0; round < 3; ++round) {
    value = (value + 1) * golden_ratio;
    value ^= value >> 32U;
  }
  return value;
}

void burn_cpu(std::uint64_t rounds) {
  std::uint64_t state = rounds;
  for (std::uint64_t round = 0; round < rounds; ++round) state = scramble(state);
  [[maybe_unused]] const volatile std::uint64_t kept = state;
}

}  // namespace backpressure
