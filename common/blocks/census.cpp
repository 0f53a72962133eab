#include "common/blocks/census.hpp"

#include <list>
#include <mutex>
#include <utility>

namespace backpressure::census {
namespace {

struct Register {
  std::mutex mutex;
  Count count;                 // Guarded by mutex.
  std::list<Thread*> threads;  // Guarded by mutex, like each one's `asleep_since`.
};

Register& all() {
  static Register& instance = *new Register;  // Never destroyed: threads may outlast `main`.
  return instance;
}

void add_threads(int difference) {
  const std::lock_guard lock(all().mutex);
  all().count.threads += difference;
  ++all().count.changes;
}

// A thread's first thread_local object is destroyed last, so it leaves the count last of all.
struct Entry {
  explicit Entry(bool has_ticket) {
    if (const auto ask = identify.load()) thread.system_id = ask();
    const std::lock_guard lock(all().mutex);
    thread.number = all().count.appeared++;
    all().count.stranger |= !has_ticket;
    place = all().threads.insert(all().threads.end(), &thread);
  }
  ~Entry() {
    {
      const std::lock_guard lock(all().mutex);
      all().threads.erase(place);
    }
    if (counted) add_threads(-1);
  }

  Thread thread;
  bool counted = false;
  std::list<Thread*>::iterator place;
};

Entry& own_entry(bool has_ticket) {
  thread_local Entry entry(has_ticket);
  return entry;
}

}  // namespace

Ticket::Ticket() { add_threads(1); }

Ticket::Ticket(Ticket&& other) noexcept : unclaimed_(std::exchange(other.unclaimed_, false)) {}

Ticket::~Ticket() {
  if (unclaimed_) add_threads(-1);
}

void Ticket::claim() { own_entry(true).counted = std::exchange(unclaimed_, false); }

Thread& this_thread() { return own_entry(false).thread; }

void set_asleep(Thread& thread, bool asleep) {
  const std::lock_guard lock(all().mutex);
  Count& count = all().count;
  ++count.changes;
  count.asleep += asleep ? 1 : -1;
  thread.asleep_since = asleep ? count.changes : 0;
}

Count count() {
  const std::lock_guard lock(all().mutex);
  return all().count;
}

void for_each(const std::function<void(const Thread&)>& visit) {
  const std::lock_guard lock(all().mutex);
  for (const Thread* thread : all().threads) visit(*thread);
}

}  // namespace backpressure::census
