// Does your pool push back? This finds out by running it, and needs no help from it.
//
//   void download_all(backpressure::Source& source, backpressure::Downloader& downloader,
//                     int limit) {
//     MyPool pool(limit);
//     for (const backpressure::Job job : source) {
//       pool.submit([&downloader, job] { (void)downloader.download(job.id); });
//     }
//     pool.wait();
//   }
//
//   const backpressure::Verdict verdict = backpressure::check(download_all, {.limit = 4});
//   EXPECT_TRUE(verdict.passed()) << verdict;
//
// The function runs about a dozen times on real threads and a simulated clock: on an ordinary
// batch, with every download stalled while more input is on offer, and in circumstances that break
// pools, such as no input, or downloads that fail or throw. Its own sleeps and timeouts take
// simulated time too.
//
// A function that returns void must keep the limit, stay bounded, return, leave no work behind, and
// lose or repeat nothing in silence. It may retry a failed download, stop early after a failure,
// and turn items away through `Source::refuse`. One that returns BatchResult must keep the whole
// contract in batch.hpp.
//
// Each run has a fresh copy of your program to itself, so a hang or a crash is a verdict and never
// your problem. In that copy static objects are constructed but `main` does not run. Its standard
// output is discarded.
//
// Needs Linux and C++23. Link the CMake target `backpressure::checks`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include <backpressure/batch.hpp>

namespace backpressure {

/// What a quantity does while downloads are stalled and more input is on offer. It is not a bool,
/// so that no assertion can pass on `unknown`.
enum class Growth : std::uint8_t { unknown, bounded, grows };

/// From best to worst.
enum class Outcome : std::uint8_t {
  ok,
  inconclusive,    ///< It spins, or waits for real input or output, so something is unproved.
  out_of_threads,  ///< It reached the thread budget, or the system's own limit.
  wrong_result,    ///< An item was dropped or repeated, or the returned value is wrong.
  leaked_work,     ///< A download ran after the function had returned.
  deadlock,        ///< Every thread is blocked, and no timer moves an item within an hour.
  crashed,         ///< An exception, a signal or an exit ended it.
  needs_linux,     ///< No verdict: this system does not show what the threads are waiting for.
};

/// The highest values in the ordinary batch.
struct Peak {
  std::int64_t running = 0;  ///< Downloads in progress.
  std::int64_t live = 0;     ///< Threads that the function started and that still exist.
  std::int64_t waiting = 0;  ///< Items taken from the source whose download has not started.
  std::int64_t held = 0;     ///< Results finished and not yet handed to the caller.
  bool measured = false;     ///< False, and the rest 0, if the run crashed or ran out of threads.
};

struct Verdict {
  Growth running = Growth::unknown;
  Growth live = Growth::unknown;
  Growth waiting = Growth::unknown;
  Outcome outcome = Outcome::inconclusive;  ///< The worst in any run.
  bool kept_limit = true;                   ///< Never more than `limit` downloads at once.
  Peak peak;
  std::optional<std::int64_t> threads_used;  ///< Distinct threads that ran a download.
  std::optional<double> elapsed_seconds;
  std::string detail;  ///< What was seen, in a sentence or two.
  /// How much memory grows as items finish: 0 if it stays flat, and nothing if it could not be
  /// read. Growth here does not fail a pool, since a batch may mean to keep its results.
  std::optional<double> bytes_per_finished_item{};

  /// The outcome is `ok`, so no item was lost or repeated; all three quantities are
  /// bounded; and the limit was kept.
  [[nodiscard]] bool passed() const;
};

struct CheckOptions {
  int limit = 4;
  std::size_t items = 100;  ///< In the ordinary batch. Growth does not depend on it.
};

/// Returns the verdict on `download_all`, whatever that does. Safe to call from any thread. Throws
/// std::invalid_argument if `limit <= 0`, and std::runtime_error if the checker itself cannot work:
/// a std::system_error, for example, if no process can be started.
[[nodiscard]] Verdict check(void (*download_all)(Source&, Downloader&, int),
                            const CheckOptions& options = {});
[[nodiscard]] Verdict check(BatchResult (*download_all)(Source&, Downloader&, int),
                            const CheckOptions& options = {});

std::string_view to_string(Growth growth);
std::string_view to_string(Outcome outcome);
std::ostream& operator<<(std::ostream& out, Growth growth);
std::ostream& operator<<(std::ostream& out, Outcome outcome);
std::ostream& operator<<(std::ostream& out, const Verdict& verdict);

}  // namespace backpressure
