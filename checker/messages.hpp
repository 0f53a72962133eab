#pragma once

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "checker/run.hpp"

// What the program and a run's process say to each other. Both are built from the same code, so
// memory is copied as it is. A value has a `fields(value)` that ties its members, or is trivially
// copyable, or is an optional, string or vector of such.
namespace backpressure {

inline constexpr const char* parent_variable = "BACKPRESSURE_PARENT";  ///< Holds "PID CLOCK".
inline constexpr int socket_in_child = 3;

/// The program sends a plan. The run's process says that it has begun (and whether the subject
/// returns void), reports progress, and ends with the run or with the checker's own trouble.
enum class Message : std::uint8_t { plan, begun, progress, run, trouble };

struct Plan {
  Workload workload;
  RunOptions options;
  std::size_t kind = 0;       ///< Which of Subject's alternatives the function is.
  std::string library{};      ///< Where the function is: see `library_of`,
  std::uintptr_t offset = 0;  ///< and how far from that library's base.
};

/// `T`, const or not: lets one `fields` serve both directions.
template <class Self, class T>
concept Either = std::is_same_v<std::remove_const_t<Self>, T>;

auto fields(Either<Workload> auto& w) {
  return std::tie(w.items, w.limit, w.latency, w.period, w.burst, w.clock, w.max_threads, w.traffic,
                  w.jitter, w.seed, w.connections, w.remote_rate, w.body_size, w.arrival_rate,
                  w.timeout, w.item_size, w.queue, w.failing, w.ids);
}

// The options go member by member, since valgrind would report their padding in a user's tests.
auto fields(Either<Plan> auto& plan) {
  auto& options = plan.options;
  auto& faults = options.faults;
  return std::tie(plan.workload, options.record, options.keep_values, options.time_only,
                  options.read_memory, options.patience, faults.stall, faults.throw_from,
                  faults.throwing, faults.cpu_rounds, plan.kind, plan.library, plan.offset);
}

auto fields(Either<Run> auto& run) {
  return std::tie(run.ending, run.outcome, run.returns_void, run.detail, run.waits, run.figures,
                  run.values, run.recording.frames, run.recording.items);
}

template <class T>
void pack(std::string& bytes, const T& value) {
  if constexpr (requires { value.has_value(); }) {
    pack(bytes, value.has_value());
    if (value) pack(bytes, *value);
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (std::ranges::contiguous_range<T>) {
    pack(bytes, value.size());
    bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(*value.data()));
  } else {
    std::apply([&](const auto&... field) { (pack(bytes, field), ...); }, fields(value));
  }
}

template <class T>
T unpack(std::string_view& bytes) {
  T value{};
  const auto take = [&bytes](void* destination, std::size_t size) {
    if (size > bytes.size()) throw std::length_error("a message between processes was cut short");
    bytes.remove_prefix(bytes.copy(static_cast<char*>(destination), size));
  };
  if constexpr (requires { value.has_value(); }) {
    if (unpack<bool>(bytes)) value = unpack<typename T::value_type>(bytes);
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    take(&value, sizeof value);
  } else if constexpr (std::ranges::contiguous_range<T>) {
    value.resize(unpack<std::size_t>(bytes));
    take(value.data(), value.size() * sizeof(*value.data()));
  } else {
    std::apply([&]<class... Field>(Field&... field) { ((field = unpack<Field>(bytes)), ...); },
               fields(value));
  }
  return value;
}

/// One end of the socket between the two processes, which it closes.
class Link {
 public:
  struct Received {
    Message kind;
    std::string body;

    template <class T>
    [[nodiscard]] T as() const {
      std::string_view bytes = body;
      return unpack<T>(bytes);
    }
  };

  explicit Link(int socket);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  /// From now on, sending and receiving give up if the other end is silent for 15 s.
  void limit_silence() const;
  [[nodiscard]] bool fell_silent() const { return fell_silent_; }

  /// Returns false if the other end has gone.
  template <class T>
  bool send(Message kind, const T& value) {
    std::string body;
    pack(body, value);
    return send_bytes(kind, body);
  }

  /// Returns nothing if the other end has gone.
  std::optional<Received> receive();

 private:
  bool send_bytes(Message kind, const std::string& body);
  template <class Transfer>
  bool transfer(std::size_t size, Transfer some);

  int socket_;
  bool fell_silent_ = false;
};

}  // namespace backpressure
