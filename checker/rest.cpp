#include "checker/rest.hpp"

#include <utility>
#include <vector>

#include "common/blocks/census.hpp"

namespace backpressure {
namespace {

// A thread of the blocks that is awake is nearly always just working, or on its way out. So a scan
// has to wait for a quiet spell, and a longer one if there are many threads to list.
constexpr int quiet_looks_before_a_scan = 12;
constexpr int threads_per_further_look = 10;

}  // namespace

Activity RestProbe::look() {
  const census::Count before = census::count();
  const auto unchanged = [&] { return census::count().changes == before.changes; };
  quiet_looks_ = std::exchange(changes_, before.changes) == before.changes ? quiet_looks_ + 1 : 0;
  threads_ = kernel_ ? kernel_->count() : before.threads - 1;
  if (threads_ == before.asleep) return unchanged() ? Activity::at_rest : Activity::busy;

  const bool quiet =
      quiet_looks_ >= quiet_looks_before_a_scan + (before.threads / threads_per_further_look);
  if (!kernel_ || !(before.stranger || needs_scans_ || quiet)) return Activity::busy;
  // A thread counts as asleep just before it releases a mutex that another may be waiting for. So
  // a sleeper is left out of a scan only if an earlier scan has seen it in that same sleep.
  const Activity activity = kernel_->scan([this] {
    std::vector<int> asleep;
    census::for_each([&](const census::Thread& thread) {
      if (thread.asleep_since != 0 && thread.asleep_since <= last_scanned_) {
        asleep.push_back(thread.system_id);
      }
    });
    return asleep;
  });
  if (activity == Activity::busy || !unchanged()) return Activity::busy;
  if (activity == Activity::at_rest) last_scanned_ = before.changes;
  threads_ = kernel_->count();
  needs_scans_ = threads_ != before.asleep;
  return activity;
}

bool RestProbe::is_blind() const { return !kernel_ && census::count().stranger; }

std::string RestProbe::restless_thread() const {
  return kernel_ ? kernel_->restless_thread() : "a thread is blocked outside the blocks";
}

}  // namespace backpressure
