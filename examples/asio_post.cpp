// A thread pool limits threads. But `post` never waits, so the pool's queue takes all the input.
#include <exception>  // Asio 1.22 needs it, and does not include it.

#include <asio/post.hpp>
#include <asio/thread_pool.hpp>

#include <backpressure/check.hpp>

void download_all(backpressure::Source& source, backpressure::Downloader& downloader, int limit) {
  asio::thread_pool pool(static_cast<std::size_t>(limit));
  for (const backpressure::Job job : source) {
    asio::post(pool, [&, job] { (void)downloader.download(job.id); });
  }
  pool.join();
}
