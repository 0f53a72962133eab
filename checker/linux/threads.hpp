#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "common/world/clock.hpp"
#include "common/world/thread_id.hpp"

namespace backpressure {

enum class Activity : std::uint8_t {
  busy,     ///< A thread is running, or ran while we looked.
  dozing,   ///< All are asleep, but one may wake by itself: a timeout, a sleep, a poll, a read.
  at_rest,  ///< All wait for each other or for the simulated clock. Nothing can happen.
};

/// The threads of this process as the kernel sees them, without the thread that asks and without
/// a sanitizer's.
class Threads {
 public:
  /// Throws std::system_error if the kernel does not show what `scan` needs.
  Threads();
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads();

  /// Leaves out one more thread, which must last as long as this object.
  void ignore(ThreadId thread);

  [[nodiscard]] std::size_t count() const;

  /// Looks at each thread once, except those that `still_asleep` vouches for: threads that an
  /// earlier scan found at rest and that nobody has woken since.
  Activity scan(const std::function<std::vector<ThreadId>()>& still_asleep);

  /// The threads at the last scan, sorted.
  [[nodiscard]] const std::vector<ThreadId>& list() const { return list_; }

  /// The thread whose end `thread` is waiting for, if it is in a join.
  [[nodiscard]] std::optional<ThreadId> joining(ThreadId thread) const;

 private:
  struct Files;

  std::optional<Activity> try_scan(const std::function<std::vector<ThreadId>()>& still_asleep);
  std::optional<Activity> activity_of(ThreadId thread);  // Nothing if it has ended.
  void relist();

  int directory_;
  std::size_t most_open_;
  std::map<ThreadId, std::unique_ptr<Files>> open_;
  std::vector<ThreadId> ignored_;
  std::vector<ThreadId> list_;
  std::optional<ThreadId> last_busy_;
};

ThreadId this_thread_id();

/// Call it before the program starts any thread.
void prepare_for_scans();

/// CPU time used by every thread but the caller's.
Duration cpu_time_of_other_threads();

/// The most resident memory that this process has had, in bytes.
std::uint64_t peak_memory();

/// Lets the calling thread sleep for microseconds. By default the kernel adds up to 50.
void sharpen_sleeps();

}  // namespace backpressure
