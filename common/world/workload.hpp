#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/world/clock.hpp"

namespace backpressure {

enum class ClockKind : std::uint8_t { simulated, real };

enum class Traffic : std::uint8_t {
  steady,  ///< Every item is there as soon as it is asked for.
  bursty,  ///< Groups of 2 × limit items arrive 5 × latency apart.
};

/// What a user chooses about a run. The defaults are 100 downloads of 3 s, four at a time.
/// If you add a member, name it in `fields` in checker/messages.hpp too.
struct Workload {
  std::size_t items = 100;
  int limit = 4;
  Duration latency = std::chrono::seconds(3);
  Duration period = std::chrono::seconds(1);  ///< For the rate limits: the time between tokens,
  int burst = 10;                             ///< and how many a bucket holds.
  ClockKind clock = ClockKind::simulated;
  std::size_t max_threads = 2048;

  Traffic traffic = Traffic::steady;
  double jitter = 0;  ///< Each id's latency differs by up to this share, fixed by `seed`.
  std::uint64_t seed = 1;
  std::size_t connections = 0;  ///< Calls beyond this many wait. 0 means no pool.
  std::size_t remote_rate = 0;  ///< Calls beyond this many in a second fail. 0 means no quota.
  std::uint64_t body_size = 0;  ///< Bytes. They are counted, never allocated.

  double arrival_rate = 0;  ///< Item i arrives at i ÷ this many seconds. 0 leaves it to `traffic`.
  std::optional<Duration> timeout{};  ///< An item is late if it ends this long after it arrived.
  std::uint64_t item_size = 0;  ///< Bytes, from when an item is taken until it ends. Only counted.
  std::optional<int> queue{};   ///< Items that load shedding lets wait. By default, `limit`.

  std::vector<std::size_t> failing{};  ///< Sorted positions of the items that get a negative id.
  std::vector<std::int64_t> ids{};     ///< All `items` ids, if they are not to be made up.

  /// A made-up id is the item's position, or its complement (-1, -2, ...) if it is to fail.
  [[nodiscard]] std::int64_t id_at(std::size_t index) const;
  [[nodiscard]] static std::size_t index_of(std::int64_t made_up_id);

  [[nodiscard]] Duration arrival_of(std::size_t index) const;
  [[nodiscard]] Duration latency_of(std::int64_t id) const;
};

enum class Stall : std::uint8_t { none, first_item, every_item };

/// What the checker, the tests and the benchmarks do to the downloads of a run.
struct Faults {
  Stall stall = Stall::none;     ///< These downloads do not end until the stall is lifted.
  std::size_t throw_from = 0;    ///< The downloads of `throwing` items, from this position on,
  std::size_t throwing = 0;      ///< throw DownloaderBug.
  std::uint64_t cpu_rounds = 0;  ///< Each download also computes this much.
};

/// A number that looks random and depends on `value` alone.
std::uint64_t scramble(std::uint64_t value);

/// CPU work that the compiler cannot shorten: its time is proportional to `rounds`.
void burn_cpu(std::uint64_t rounds);

}  // namespace backpressure
