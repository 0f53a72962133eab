#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <stdexcept>
#include <vector>

#include <backpressure/batch.hpp>

#include "common/world/callback_thread.hpp"
#include "common/world/clock.hpp"
#include "common/world/ledger.hpp"
#include "common/world/server.hpp"
#include "common/world/workload.hpp"

namespace backpressure {

/// What a download throws if the run's Faults say so.
struct DownloaderBug : std::logic_error {
  DownloaderBug() : std::logic_error("a bug in the downloader") {}
};

/// A download is a wait on the clock. It touches no network and no file.
class SimulatedDownloader final : public Downloader {
 public:
  SimulatedDownloader(const Workload& workload, const Faults& faults, Clock& clock, Ledger& ledger,
                      CallbackThread& callbacks)
      : workload_(workload),
        faults_(faults),
        clock_(clock),
        ledger_(ledger),
        callbacks_(callbacks),
        server_(workload) {}

  [[nodiscard]] DownloadResult download(std::int64_t id) override;
  void start_download(std::int64_t id, Callback done) override;

  /// Ends the stalled downloads. If all were stalled, later ones do not wait for the clock, so
  /// that a long backlog clears quickly.
  void lift_stall();
  [[nodiscard]] std::int64_t stalled() const;

  [[nodiscard]] const Server& server() const { return server_; }

 private:
  struct Attempt {
    std::int64_t id;
    int failures;  // Of the same item, before this attempt.
    bool stalls;
    Server::Answer answer{};
  };

  Attempt begin(std::int64_t id);
  [[nodiscard]] bool takes_turns() const;
  void wait_for_turn(std::int64_t id, Clock::Callback callback);
  void call_server(Attempt& attempt);
  void when_over(const Attempt& attempt, Clock::Callback callback);
  DownloadResult end(const Attempt& attempt);

  const Workload& workload_;
  const Faults& faults_;
  Clock& clock_;
  Ledger& ledger_;
  CallbackThread& callbacks_;
  Server server_;
  mutable std::mutex mutex_;
  std::multimap<std::size_t, Clock::Callback>
      turns_;                             // Guarded by mutex_. By position in the input.
  std::vector<Clock::Callback> stalled_;  // Guarded by mutex_.
  std::atomic<bool> lifted_ = false;      // Written under mutex_.
};

/// What `id` downloads to. Twice the id must fit in 64 bits.
DownloadResult content_of(std::int64_t id);

}  // namespace backpressure
