#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

// The blocks count the threads that they start, and the threads that are asleep in a Signal. When
// all are asleep nothing can happen, and the checker may move the simulated clock on. You can read
// every lesson without this file.
namespace backpressure::census {

/// A thread that has used a block, the source or the downloader.
struct Thread {
  std::uint64_t number = 0;        ///< How many threads appeared before it.
  int system_id = 0;               ///< The kernel's name for it, if `identify` is set.
  std::uint64_t asleep_since = 0;  ///< `changes` when it fell asleep, or 0 while it is awake.
  std::atomic<bool> joining = false;
  std::atomic<bool> downloading = false;

  // The ledger's notes, guarded by the ledger's mutex.
  std::int64_t downloads = 0;
  std::size_t first_download = 0;
  bool holds_input = false;  ///< The last thing that it did was to take an item.
};

struct Count {
  std::int64_t threads = 0;    ///< Those with a Ticket, from before they start until they end.
  std::int64_t asleep = 0;     ///< Those in a Signal that nobody has woken, with a Ticket or not.
  std::uint64_t changes = 0;   ///< Rises whenever either of those numbers changes.
  std::uint64_t appeared = 0;  ///< Threads that have ever had a record.
  bool stranger = false;       ///< One of them had no Ticket, so `threads` is not all of them.
};

/// Counts a thread from before it starts, so that it is not overlooked while it is starting.
class Ticket {
 public:
  Ticket();
  Ticket(Ticket&& other) noexcept;
  ~Ticket();

  /// The new thread calls this first. It then stays counted until it ends.
  void claim();

 private:
  bool unclaimed_ = true;
};

/// The calling thread's record, which is made at the first call.
Thread& this_thread();

void set_asleep(Thread& thread, bool asleep);

Count count();

/// Calls `visit` for each record, and meanwhile holds up every thread that would change the count.
void for_each(const std::function<void(const Thread&)>& visit);

/// Standard C++ cannot ask for the kernel's name of a thread, so the checker sets this if it can.
inline std::atomic<int (*)()> identify = nullptr;

}  // namespace backpressure::census
