#include "common/world/ledger.hpp"

#include <algorithm>

#include "common/world/workload.hpp"

namespace backpressure {

Ledger::Ledger(IdentifyThread identify, std::optional<std::size_t> items_to_record)
    : identify_(identify), record_(items_to_record.has_value()) {
  recording_.items.resize(items_to_record.value_or(0));
}

void Ledger::item_taken(Job job) {
  const std::lock_guard lock(mutex_);
  ++counts_.taken;
  counts_.id_balance += scramble(static_cast<std::uint64_t>(job.id));
  thread_history(identify_()).holds_input = true;
  item_history(job.index).taken = next_frame();
}

void Ledger::input_ended() {
  const std::lock_guard lock(mutex_);
  counts_.input_ended = true;
  thread_history(identify_()).holds_input = false;
}

void Ledger::download_started(std::int64_t id) {
  const std::size_t index = Workload::index_of(id);
  const std::lock_guard lock(mutex_);
  ++counts_.started;
  if (counts_.running() > counts_.most_running) {
    counts_.finished = finished_;
    counts_.most_running = std::max(counts_.most_running, counts_.running());
  }
  counts_.id_balance -= scramble(static_cast<std::uint64_t>(id));
  item_history(index).started = next_frame();

  ThreadHistory& thread = thread_history(identify_());
  thread.holds_input = false;
  if (++thread.downloads == 1) {
    ++counts_.threads_used;
    thread.first_download = index;
    item_history(index).has_thread = thread.first_frame;
  } else if (thread.downloads == 2) {  // It is a worker, not that item's own thread.
    item_history(thread.first_download).has_thread = ItemHistory::never;
  }
}

void Ledger::download_finished(std::int64_t id, bool failed) {
  if (!failed && !record_) {
    ++finished_;
    return;
  }
  const std::size_t index = Workload::index_of(id);
  const std::lock_guard lock(mutex_);
  ++finished_;
  item_history(index).finished = next_frame();
  if (failed) {
    ++counts_.failed;
    counts_.first_failed = std::min(index, counts_.first_failed.value_or(index));
    item_history(index).failed = true;
  }
}

void Ledger::result_delivered(std::size_t index) {
  const std::lock_guard lock(mutex_);
  ++counts_.delivered;
  item_history(index).delivered = next_frame();
}

Frame Ledger::sample(Duration now, std::span<const ThreadId> threads, std::int64_t live) {
  const std::lock_guard lock(mutex_);
  // Forget threads that have ended: there may be millions, and the system reuses their ids.
  for (const ThreadId thread : threads) thread_history(thread);
  std::erase_if(threads_, [&](const auto& entry) { return entry.second.last_seen < samples_; });
  ++samples_;
  counts_.finished = finished_;

  const Frame frame{.time = now,
                    .running = counts_.running(),
                    .live = live,
                    .waiting = counts_.waiting(),
                    .held = counts_.held()};
  if (record_ && (counts_.events() != events_recorded_ || live != recording_.frames.back().live)) {
    recording_.frames.push_back(frame);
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

ThreadHistory Ledger::history_of(ThreadId thread) const {
  const std::lock_guard lock(mutex_);
  const auto found = threads_.find(thread);
  return found == threads_.end() ? ThreadHistory{} : found->second;
}

Recording Ledger::recording() const {
  const std::lock_guard lock(mutex_);
  return recording_;
}

ThreadHistory& Ledger::thread_history(ThreadId thread) {
  ThreadHistory& history =
      threads_.try_emplace(thread, ThreadHistory{.first_frame = next_frame()}).first->second;
  history.last_seen = samples_;
  return history;
}

ItemHistory& Ledger::item_history(std::size_t index) {
  return index < recording_.items.size() ? recording_.items[index] : unrecorded_;
}

std::uint32_t Ledger::next_frame() const {
  return static_cast<std::uint32_t>(recording_.frames.size());
}

}  // namespace backpressure
