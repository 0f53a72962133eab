#include <iostream>

#include <backpressure/bounded_map.hpp>
#include <backpressure/check.hpp>

namespace {

void download_all(backpressure::Source& source, backpressure::Downloader& downloader, int limit) {
  backpressure::bounded_map(source, {.limit = limit},
                            [&](backpressure::Job job) { (void)downloader.download(job.id); });
}

}  // namespace

int main() {
  const backpressure::Verdict verdict = backpressure::check(download_all, {.limit = 4});
  std::cout << verdict << '\n';
  return verdict.passed() ? 0 : 1;
}
