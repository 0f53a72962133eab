#include "common/world/ledger.hpp"

#include <algorithm>
#include <utility>

namespace backpressure {
namespace {

std::uint64_t hash_of(std::int64_t id) { return scramble(static_cast<std::uint64_t>(id)); }

}  // namespace

Ledger::Ledger(const Workload& workload, const Clock& clock, bool record, bool may_retry)
    : workload_(workload), clock_(clock), record_(record), may_retry_(may_retry) {
  if (record) recording_.items.resize(workload.items);
}

void Ledger::item_taken(Job job) {
  const std::lock_guard lock(mutex_);
  ++counts_.taken;
  counts_.id_balance += hash_of(job.id);
  census::this_thread().holds_input = true;
  history(job.index).taken = next_frame();
}

void Ledger::item_refused(Job job) {
  const std::lock_guard lock(mutex_);
  census::this_thread().holds_input = false;
  if (failures_.contains(job.id)) return;  // It was tried, so it is already accounted for.
  ++counts_.refused;
  counts_.id_balance -= hash_of(job.id);
  history(job.index).refused = next_frame();
}

void Ledger::input_ended() {
  const std::lock_guard lock(mutex_);
  counts_.input_ended = true;
  census::this_thread().holds_input = false;
}

int Ledger::download_started(std::int64_t id) {
  const std::size_t index = Workload::index_of(id);
  const std::lock_guard lock(mutex_);
  ++counts_.started;
  if (counts_.running() > counts_.most_running) {
    counts_.finished = finished_;
    counts_.most_running = std::max(counts_.most_running, counts_.running());
  }
  if (counts_.most_running > workload_.limit && caller_.downloading) {
    counts_.caller_went_over |= counts_.started - finished_ > workload_.limit;
  }
  note_thread(index);

  const auto failed = failures_.find(id);
  if (failed != failures_.end() && std::exchange(failed->second.open, false)) {
    ++counts_.retries;
    return failed->second.times;
  }
  counts_.id_balance -= hash_of(id);
  history(index).started = next_frame();
  return 0;
}

void Ledger::download_finished(std::int64_t id, bool failed) {
  if (!failed && !record_ && !workload_.timeout && workload_.arrival_rate == 0) {
    ++finished_;
    return;
  }
  const std::size_t index = Workload::index_of(id);
  const Duration now = clock_.now();
  const Duration response = workload_.ids.empty() ? now - workload_.arrival_of(index) : Duration();
  const std::lock_guard lock(mutex_);
  ++finished_;
  ItemHistory& item = history(index);
  item.finished = next_frame();
  item.failed = failed;
  item.late = response > workload_.timeout.value_or(Duration::max());
  if (item.late) ++counts_.late;
  counts_.slowest = std::max(counts_.slowest, response);
  last_response_ = std::max(last_response_, {now, response});
  if (!failed) return;
  ++counts_.failed;
  counts_.first_failed = std::min(index, counts_.first_failed.value_or(index));
  if (may_retry_) failures_[id] = {.times = failures_[id].times + 1, .open = true};
}

void Ledger::result_delivered(std::size_t index) {
  const std::lock_guard lock(mutex_);
  ++counts_.delivered;
  history(index).delivered = next_frame();
}

Frame Ledger::sample(std::int64_t live, std::int64_t upstream) {
  const std::lock_guard lock(mutex_);
  counts_.finished = finished_;
  const Frame frame{.time = clock_.now(),
                    .running = counts_.running(),
                    .live = live,
                    .waiting = counts_.waiting(),
                    .held = counts_.held(),
                    .upstream = upstream,
                    .in_memory = counts_.running() + counts_.waiting(),
                    .finished = counts_.finished,
                    .refused = counts_.refused,
                    .late = counts_.late,
                    .response = last_response_.second};
  if (record_ && (counts_.events() != events_recorded_ || live != recording_.frames.back().live)) {
    recording_.frames.push_back(frame);
    threads_appeared_.push_back(census::count().appeared);
    events_recorded_ = counts_.events();
  }
  return frame;
}

Counts Ledger::counts() const {
  const std::lock_guard lock(mutex_);
  Counts counts = counts_;
  counts.finished = finished_;
  return counts;
}

Recording Ledger::recording() const {
  const std::lock_guard lock(mutex_);
  return recording_;
}

// A thread that downloads one item and no other is that item's own, since the thread appeared.
void Ledger::note_thread(std::size_t index) {
  census::Thread& thread = census::this_thread();
  thread.holds_input = false;
  if (++thread.downloads == 1) {
    ++counts_.threads_used;
    thread.first_download = index;
    const auto appeared = std::ranges::upper_bound(threads_appeared_, thread.number);
    history(index).has_thread = static_cast<std::uint32_t>(appeared - threads_appeared_.begin());
  } else if (thread.downloads == 2) {
    history(thread.first_download).has_thread = ItemHistory::never;
  }
}

ItemHistory& Ledger::history(std::size_t index) {
  return index < recording_.items.size() ? recording_.items[index] : unrecorded_;
}

std::uint32_t Ledger::next_frame() const {
  return static_cast<std::uint32_t>(recording_.frames.size());
}

}  // namespace backpressure
