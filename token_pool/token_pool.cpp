// A thread starts only with a token, so threads are limited. The inbox in front of them is not.
#include "token_pool/token_pool.hpp"

#include "common/blocks/channel.hpp"
#include "common/blocks/thread_group.hpp"
#include "token_pool/token.hpp"

namespace backpressure::token_pool {

BatchResult dispatch(Source& source, Downloader& downloader, int limit, std::size_t inbox_size) {
  if (limit <= 0) return std::unexpected(invalid_limit);
  Channel<Token> tokens(static_cast<std::size_t>(limit));
  for (int i = 0; i < limit; ++i) tokens.send(Token{});

  Results results;
  Channel<Job> inbox(inbox_size);
  ThreadGroup threads;
  threads.spawn([&] {  // The producer. It waits only if the inbox can be full.
    for (const Job job : source) inbox.send(job);
    inbox.close();
  });
  while (const std::optional<Job> job = inbox.receive()) {
    threads.spawn([&, job = *job, token = borrow(tokens)] {  // No token, no thread.
      results.record(job.index, downloader.download(job.id));
    });
  }
  threads.join();
  return results.take();
}

BatchResult download_all(Source& source, Downloader& downloader, int limit) {
  return dispatch(source, downloader, limit, unbounded);
}

}  // namespace backpressure::token_pool
