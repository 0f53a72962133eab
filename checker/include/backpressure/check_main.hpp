// Not for users to include. `backpressure check FILE.cpp` compiles this after FILE.cpp, to make a
// program that runs the file's `download_all` when the checker asks.
#pragma once

#include <type_traits>

#include <backpressure/batch.hpp>

namespace backpressure::detail {

[[noreturn]] void serve(void (*download_all)(Source&, Downloader&, int));
[[noreturn]] void serve(BatchResult (*download_all)(Source&, Downloader&, int));

}  // namespace backpressure::detail

// A template, so that a missing function is a sentence and not a page of errors.
template <class Source = backpressure::Source, class Downloader = backpressure::Downloader>
void backpressure_check_main() {
  constexpr bool found = requires(Source& source, Downloader& downloader) {
    requires std::is_void_v<decltype(download_all(source, downloader, 1))> ||
                 std::is_same_v<decltype(download_all(source, downloader, 1)),
                                backpressure::BatchResult>;
  };
  static_assert(found,
                "Write this function, outside any namespace: void download_all("
                "backpressure::Source& source, backpressure::Downloader& downloader, int limit). "
                "It may also return backpressure::BatchResult.");
  if constexpr (found) {
    backpressure::detail::serve(+[](Source& source, Downloader& downloader, int limit) {
      return download_all(source, downloader, limit);
    });
  }
}
