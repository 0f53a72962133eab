#include "checker/rest.hpp"

#include <utility>
#include <vector>

#include "common/blocks/census.hpp"

namespace backpressure {
namespace {

// A thread of the blocks that is awake is nearly always just working, or on its way out.
constexpr int quiet_looks_before_a_scan = 12;

}  // namespace

Activity RestProbe::look() {
  const census::Count before = census::count();
  quiet_looks_ = std::exchange(changes_, before.changes) == before.changes ? quiet_looks_ + 1 : 0;

  Activity activity = threads() == before.asleep ? Activity::at_rest : Activity::busy;
  const bool worth_a_scan =
      before.stranger || needs_scans_ || quiet_looks_ >= quiet_looks_before_a_scan;
  if (activity == Activity::busy && kernel_ && worth_a_scan) {
    // A thread counts as asleep just before it releases a mutex that another may be waiting for.
    // So each sleep is scanned once, and only then vouched for.
    activity = kernel_->scan([this] {
      std::vector<int> asleep;
      census::for_each([&](const census::Thread& thread) {
        if (thread.asleep_since != 0 && thread.asleep_since <= last_scanned_) {
          asleep.push_back(thread.system_id);
        }
      });
      return asleep;
    });
    if (activity == Activity::at_rest) last_scanned_ = before.changes;
    needs_scans_ |= activity != Activity::busy && threads() != before.asleep;
  }
  return census::count().changes == before.changes ? activity : Activity::busy;
}

std::int64_t RestProbe::threads() const {
  return kernel_ ? kernel_->count() : census::count().threads - 1;
}

bool RestProbe::is_blind() const { return !kernel_ && census::count().stranger; }

std::string RestProbe::restless_thread() const {
  return kernel_ ? kernel_->restless_thread() : "a thread is blocked outside the blocks";
}

}  // namespace backpressure
