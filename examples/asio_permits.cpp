// asio_post.cpp, mended: the loop needs a permit before it may post.
#include <condition_variable>
#include <exception>  // Asio 1.22 needs it, and does not include it.
#include <mutex>

#include <asio/post.hpp>
#include <asio/thread_pool.hpp>

#include <backpressure/check.hpp>

void download_all(backpressure::Source& source, backpressure::Downloader& downloader, int limit) {
  // A std::counting_semaphore would be shorter, but GCC 12's can lose a wake-up and hang.
  std::mutex mutex;
  std::condition_variable returned;
  int permits = 2 * limit;  // For each thread, one item running and one ready.

  asio::thread_pool pool(static_cast<std::size_t>(limit));
  for (const backpressure::Job job : source) {
    std::unique_lock lock(mutex);
    returned.wait(lock, [&] { return permits > 0; });
    --permits;
    asio::post(pool, [&, job] {
      (void)downloader.download(job.id);
      const std::lock_guard returning(mutex);
      ++permits;
      returned.notify_one();
    });
  }
  pool.join();
}
