// std::async for each item. It looks like a pool, and is a new thread every time.
#include <future>
#include <vector>

#include <backpressure/check.hpp>

void download_all(backpressure::Source& source, backpressure::Downloader& downloader,
                  int /*limit*/) {
  std::vector<std::future<backpressure::DownloadResult>> downloads;
  for (const backpressure::Job job : source) {
    downloads.push_back(
        std::async(std::launch::async, [&, job] { return downloader.download(job.id); }));
  }
  for (const auto& download : downloads) download.wait();
}
