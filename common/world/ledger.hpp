#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include <backpressure/batch.hpp>

#include "common/blocks/census.hpp"
#include "common/world/recording.hpp"
#include "common/world/workload.hpp"

namespace backpressure {

/// What has gone into a strategy and come out of it so far.
struct Counts {
  std::int64_t taken = 0;
  std::int64_t refused = 0;
  std::int64_t started = 0;  ///< Downloads, with the retries among them.
  std::int64_t retries = 0;
  std::int64_t finished = 0;
  std::int64_t failed = 0;
  std::int64_t late = 0;
  std::int64_t delivered = 0;
  std::int64_t most_running = 0;  ///< Exact: updated at every start.
  std::int64_t threads_used = 0;
  Duration slowest{};  ///< From arrival to end. Kept only with a rate, a timeout or a recording.
  /// Each id's hash is added when it is taken, and subtracted when it is first downloaded or is
  /// refused. So this is 0 if each item was dealt with once, and finding that out takes no memory.
  std::uint64_t id_balance = 0;
  std::optional<std::size_t> first_failed{};  ///< Meaningful only for made-up ids.
  bool input_ended = false;
  bool caller_went_over =
      false;  ///< The caller's thread was downloading when the limit was broken.

  [[nodiscard]] std::int64_t running() const { return started - finished; }
  [[nodiscard]] std::int64_t downloaded() const { return started - retries; }
  [[nodiscard]] std::int64_t waiting() const { return taken - refused - downloaded(); }
  [[nodiscard]] std::int64_t held() const { return finished - retries - delivered; }
  [[nodiscard]] std::int64_t in_time() const { return finished - late; }
  [[nodiscard]] std::int64_t events() const {
    return taken + refused + started + finished + delivered;
  }
};

/// The book that the source, the downloader and the caller write in. Strategies never see it.
/// Make it on the thread that will call the strategy. Thread-safe.
class Ledger {
 public:
  /// With `record` it keeps a Recording. With `may_retry`, a new download of an id that has failed
  /// is a retry and not a repeat. Both need made-up ids.
  Ledger(const Workload& workload, const Clock& clock, bool record, bool may_retry);

  void item_taken(Job job);
  void item_refused(Job job);
  void input_ended();
  /// Returns how often this item has failed before.
  int download_started(std::int64_t id);
  void download_finished(std::int64_t id, bool failed);
  void result_delivered(std::size_t index);

  /// The quantities now, of which the ledger cannot see these two.
  Frame sample(std::int64_t live, std::int64_t upstream);

  [[nodiscard]] Counts counts() const;
  [[nodiscard]] Recording recording() const;
  [[nodiscard]] const census::Thread& caller() const { return caller_; }

 private:
  struct Failures {
    int times = 0;
    bool open = false;  // The last download failed, and no retry has started.
  };

  // All need mutex_.
  void note_thread(std::size_t index);
  ItemHistory& history(std::size_t index);
  [[nodiscard]] std::uint32_t next_frame() const;

  const Workload& workload_;
  const Clock& clock_;
  const bool record_;
  const bool may_retry_;
  const census::Thread& caller_ = census::this_thread();
  // Callbacks finish on another core than they start on, so this count has no lock and a cache line
  // of its own. counts_.finished may lag behind it.
  alignas(64) std::atomic<std::int64_t> finished_ = 0;
  alignas(64) mutable std::mutex mutex_;
  // All guarded by mutex_.
  Counts counts_;
  std::unordered_map<std::int64_t, Failures> failures_;  // By id, if retries are allowed.
  std::pair<Duration, Duration> last_response_;          // When it ended, and how long it took.
  Recording recording_;
  std::vector<std::uint64_t> threads_appeared_;  // By each frame of the recording.
  std::int64_t events_recorded_ = -1;
  ItemHistory unrecorded_;
};

}  // namespace backpressure
