#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>

#include <backpressure/batch.hpp>

#include "common/world/recording.hpp"
#include "common/world/thread_id.hpp"

namespace backpressure {

/// What has crossed the edges of a strategy so far.
struct Counts {
  std::int64_t taken = 0;
  std::int64_t started = 0;
  std::int64_t finished = 0;
  std::int64_t delivered = 0;
  std::int64_t failed = 0;
  std::int64_t most_running = 0;  ///< Exact: updated at every start.
  std::int64_t threads_used = 0;
  /// Each id's hash is added when it is taken and subtracted when its download starts. So this is
  /// 0 if every item was downloaded exactly once, and finding out takes no memory.
  std::uint64_t id_balance = 0;
  std::optional<std::size_t> first_failed{};  ///< Meaningful only for made-up ids.
  bool input_ended = false;

  [[nodiscard]] std::int64_t running() const { return started - finished; }
  [[nodiscard]] std::int64_t waiting() const { return taken - started; }
  [[nodiscard]] std::int64_t held() const { return finished - delivered; }
  [[nodiscard]] std::int64_t events() const { return taken + started + finished + delivered; }
};

/// What one thread has been seen to do.
struct ThreadHistory {
  std::uint32_t first_frame = 0;
  std::int64_t downloads = 0;
  std::size_t first_download = 0;
  bool holds_input = false;  ///< The last thing it did was to take an item.
  std::uint64_t last_seen = 0;
};

/// The book that the source, the downloader and the caller write in. Strategies never see it.
/// Thread-safe.
class Ledger {
 public:
  /// Keeps a Recording if `items_to_record` is given, which needs made-up ids.
  Ledger(IdentifyThread identify, std::optional<std::size_t> items_to_record);

  void item_taken(Job job);
  void input_ended();
  void download_started(std::int64_t id);
  void download_finished(std::int64_t id, bool failed);
  void result_delivered(std::size_t index);

  /// The quantities now. `threads` are all that exist, of which `live` are the strategy's own.
  Frame sample(Duration now, std::span<const ThreadId> threads, std::int64_t live);

  [[nodiscard]] Counts counts() const;
  [[nodiscard]] ThreadHistory history_of(ThreadId thread) const;
  [[nodiscard]] Recording recording() const;

 private:
  // All need mutex_.
  ThreadHistory& thread_history(ThreadId thread);
  ItemHistory& item_history(std::size_t index);
  [[nodiscard]] std::uint32_t next_frame() const;

  const IdentifyThread identify_;
  const bool record_;
  // Callbacks finish on another core than they start on, so this count has no lock and a cache line
  // of its own. counts_.finished may lag behind it.
  alignas(64) std::atomic<std::int64_t> finished_ = 0;
  alignas(64) mutable std::mutex mutex_;
  // All guarded by mutex_.
  Counts counts_;
  std::unordered_map<ThreadId, ThreadHistory> threads_;
  std::uint64_t samples_ = 0;
  Recording recording_;
  std::int64_t events_recorded_ = -1;
  ItemHistory unrecorded_;
};

}  // namespace backpressure
