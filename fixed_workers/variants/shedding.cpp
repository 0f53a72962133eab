// shared_channel.cpp for a source that cannot wait: an item that does not fit is refused at once.
#include "fixed_workers/fixed_workers.hpp"

#include "common/blocks/channel.hpp"
#include "common/blocks/semaphore.hpp"
#include "common/blocks/thread_group.hpp"

namespace backpressure::fixed_workers::shedding {

void download_all(Source& source, Downloader& downloader, int limit, int queue) {
  if (limit <= 0) return;
  Semaphore places(limit + queue);  // An item keeps its place until its download ends.
  Channel<std::pair<Job, Permit>> jobs(unbounded);  // It never holds more than there are places.
  ThreadGroup workers;
  for (int i = 0; i < limit; ++i) {
    workers.spawn([&] {
      while (const auto accepted = jobs.receive()) {
        (void)downloader.download(accepted->first.id);  // A service would answer its caller here.
      }
    });
  }
  for (const Job job : source) {
    if (Permit place = places.try_acquire()) {  // Never waits, so nothing piles up upstream.
      jobs.send({job, std::move(place)});
    } else {
      source.refuse(job);
    }
  }
  jobs.close();
  workers.join();
}

}  // namespace backpressure::fixed_workers::shedding
