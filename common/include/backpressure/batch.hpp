// The batch contract: what every strategy is given and what it returns.
//
//   BatchResult download_all(Source& source, Downloader& downloader, int limit);
//
// - Results come in input order. Empty input gives an empty result.
// - `limit <= 0` fails with `invalid_limit` before any thread starts or any item is taken.
// - After a failed download the rest of the batch still runs. Then the failure earliest in the
//   input is returned, and no partial results.
// - An exception is a programming error. It stops the batch, and reaches the caller unchanged once
//   every thread has ended.
#pragma once

#if __cplusplus <= 202002L
#error "Compile this file with -std=c++23. The pool that it calls may stay in an older C++."
#include <needs-c++23>  // There is no such file, so the compiler stops before pages of errors.
#endif

#include <cstddef>
#include <cstdint>
#include <exception>
#include <expected>
#include <functional>
#include <iosfwd>
#include <iterator>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include <backpressure/move_only_function.hpp>

namespace backpressure {

struct Job {
  std::size_t index;  ///< Position in the input, from 0.
  std::int64_t id;    ///< What to download.
};

enum class ErrorKind : std::uint8_t { download_failed, invalid_limit };

struct Error {
  ErrorKind kind;
  std::size_t index;  ///< The item that failed.

  friend bool operator==(const Error&, const Error&) = default;
};

inline constexpr Error invalid_limit{.kind = ErrorKind::invalid_limit, .index = 0};

/// `download failed` or `invalid limit`.
std::string_view to_string(const Error& error);
std::ostream& operator<<(std::ostream& out, const Error& error);

using DownloadResult = std::expected<std::int64_t, ErrorKind>;
using BatchResult = std::expected<std::vector<std::int64_t>, Error>;

/// A streaming form hands each result to its caller as it goes, and returns only how it ended.
using Deliver = std::function<void(const DownloadResult&)>;
using StreamResult = std::expected<void, Error>;

/// The input. It does not say how long it is. A strategy pushes back by not asking for more.
class Source {
 public:
  /// For range-for. `begin()` and each `++` take one item.
  class Iterator {
   public:
    using value_type = Job;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Source& source) : source_(&source) { ++*this; }
    Job operator*() const { return job_; }
    Iterator& operator++() {
      const std::optional<Job> job = source_->next();
      ended_ = !job;
      job_ = job.value_or(Job{});
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return ended_; }

   private:
    Source* source_;
    Job job_{};
    bool ended_ = false;
  };

  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// Takes the next item, or nothing at the end. Waits if it has not arrived yet. Thread-safe.
  virtual std::optional<Job> next() = 0;

  /// Says that an item which was taken is turned away on purpose, so that it does not count as
  /// waiting or as lost. This is load shedding. Thread-safe.
  virtual void refuse(const Job& /*job*/) {}

  /// For an event loop, which must not wait: whether `next()` would return at once, and a call
  /// back, from any thread, when it would.
  [[nodiscard]] virtual bool ready() const { return true; }
  virtual void when_ready(MoveOnlyFunction<void()> callback) { callback(); }

  Iterator begin() { return Iterator(*this); }
  static std::default_sentinel_t end() { return {}; }
};

/// An id of 0 or more downloads to twice the id; a negative id fails. Thread-safe.
class Downloader {
 public:
  using Callback = MoveOnlyFunction<void(std::exception_ptr, DownloadResult)>;

  Downloader() = default;
  Downloader(const Downloader&) = delete;
  Downloader& operator=(const Downloader&) = delete;
  virtual ~Downloader() = default;

  /// Waits until the download is over.
  [[nodiscard]] virtual DownloadResult download(std::int64_t id) = 0;

  /// Returns at once. `done` is called once, from any thread, with what `download` would have
  /// thrown or returned. While one callback blocks, the others wait.
  virtual void start_download(std::int64_t id, Callback done) = 0;
};

/// Puts results back in input order and remembers the earliest failure. Thread-safe.
class Results {
 public:
  void record(std::size_t index, const DownloadResult& result);

  /// The batch's answer. Call it once, after the last `record`.
  [[nodiscard]] BatchResult take();

 private:
  std::mutex mutex_;
  std::vector<std::int64_t> values_;  // Guarded by mutex_.
  std::optional<Error> failure_;      // Guarded by mutex_.
};

}  // namespace backpressure
