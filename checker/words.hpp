#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "checker/judge.hpp"
#include "checker/run.hpp"

// The checker's English. It knows no strategy, so it stays true when one is edited.
namespace backpressure {

/// A run with the sentence for its ending. `cause` is an exception's message, what a restless
/// thread does, or how the process ended.
Run ended(Ending ending, const Figures& figures, const Workload& workload,
          const std::string& cause);

/// The same for a deadlock, with who waits for what.
Run hung(Ending ending, const Figures& figures, const Workload& workload,
         const std::vector<Blocked>& threads);

/// What the run with every download stalled showed. `limit` is named if it is not the user's.
std::string stall_in_words(const Run& stalled, std::optional<int> limit);

/// Where the checker stopped looking for a bound. Empty if it found one.
std::string ceiling_in_words(const Stalled& stalled);

std::string over_limit_in_words(const Counts& counts, int limit);
std::string pile_of_threads_in_words(const Figures& figures);

/// Bytes for each finished item: in an ordinary run, and with one download stalled.
std::string memory_in_words(double bytes, double behind_stall);

/// "1 item", "2 items".
std::string counted(std::int64_t count, const std::string& noun);

}  // namespace backpressure
