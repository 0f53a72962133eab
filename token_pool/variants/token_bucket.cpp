// A rate with a burst: up to `burst` unused tokens are saved. It too bounds nothing.
#include "token_pool/token_pool.hpp"

#include <algorithm>

#include "common/blocks/thread_group.hpp"
#include "common/world/clock.hpp"

namespace backpressure::token_pool::token_bucket {

BatchResult download_all(Source& source, Downloader& downloader, int limit, Clock& clock,
                         Duration period, int burst) {
  if (limit <= 0) return std::unexpected(invalid_limit);  // The only use it makes of the limit.
  // The bucket is one number: when it was last empty. It has gained a token each period since, so
  // it needs no thread to refill it, and fractions of a token are exact.
  const Duration time_to_fill = burst * period;
  Duration empty_at = clock.now() - time_to_fill;  // It starts full.

  Results results;
  ThreadGroup threads;
  for (const Job job : source) {
    empty_at = std::max(empty_at, clock.now() - time_to_fill);    // It never holds more than burst.
    empty_at += period;                                           // Reserve a token,
    if (empty_at > clock.now()) clock.sleep_until(empty_at, {});  // and wait until it exists.
    threads.spawn([&, job] { results.record(job.index, downloader.download(job.id)); });
  }
  threads.join();
  return results.take();
}

}  // namespace backpressure::token_pool::token_bucket
