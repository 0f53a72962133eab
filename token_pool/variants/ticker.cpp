// One new token each period, and none comes back. That sets a rate, and bounds nothing.
#include "token_pool/token_pool.hpp"

#include <stop_token>

#include "common/blocks/channel.hpp"
#include "common/blocks/thread_group.hpp"
#include "common/world/clock.hpp"
#include "token_pool/token.hpp"

namespace backpressure::token_pool::ticker {

BatchResult download_all(Source& source, Downloader& downloader, int limit, Clock& clock,
                         Duration period) {
  if (limit <= 0) return std::unexpected(invalid_limit);  // The only use it makes of the limit.
  Results results;
  Channel<Token> tokens(0);  // Holds none, so a quiet spell saves up only the one being sent.
  std::stop_source no_more_input;
  ThreadGroup threads;
  threads.spawn([&] {
    while (clock.sleep_for(period, no_more_input.get_token())) tokens.send(Token{});
  });
  for (const Job job : source) {
    (void)tokens.receive();  // Comes on time, however many downloads are still running.
    threads.spawn([&, job] { results.record(job.index, downloader.download(job.id)); });
  }
  no_more_input.request_stop();
  tokens.close();
  threads.join();
  return results.take();
}

}  // namespace backpressure::token_pool::ticker
