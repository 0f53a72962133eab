#include <backpressure/check.hpp>

#include <array>
#include <ostream>
#include <stdexcept>
#include <utility>

#include "checker/examine.hpp"

namespace backpressure {
namespace {

Verdict check_subject(const Subject& subject, const CheckOptions& options) {
  if (options.limit <= 0) throw std::invalid_argument("invalid limit: it must be at least 1");
  return examine(subject, {.items = options.items, .limit = options.limit}, {.for_user = true})
      .verdict;
}

}  // namespace

Verdict check(void (*download_all)(Source&, Downloader&, int), const CheckOptions& options) {
  return check_subject(download_all, options);
}

Verdict check(BatchResult (*download_all)(Source&, Downloader&, int), const CheckOptions& options) {
  return check_subject(download_all, options);
}

bool Verdict::passed() const {
  return outcome == Outcome::ok && kept_limit && running == Growth::bounded &&
         live == Growth::bounded && waiting == Growth::bounded;
}

std::string_view to_string(Growth growth) {
  constexpr std::array names{"unknown", "bounded", "grows"};
  return names.at(std::to_underlying(growth));
}

std::string_view to_string(Outcome outcome) {
  constexpr std::array names{"ok",          "inconclusive", "out_of_threads", "wrong_result",
                             "leaked_work", "deadlock",     "crashed",        "needs_linux"};
  return names.at(std::to_underlying(outcome));
}

std::ostream& operator<<(std::ostream& out, Growth growth) { return out << to_string(growth); }

std::ostream& operator<<(std::ostream& out, Outcome outcome) { return out << to_string(outcome); }

std::ostream& operator<<(std::ostream& out, const Verdict& verdict) {
  const auto quantity = [&](const char* name, Growth growth, std::int64_t peak) {
    out << ", " << name << ' ' << growth;
    if (verdict.peak.measured) out << " (peak " << peak << ')';
  };
  out << (verdict.passed() ? "passed" : "not passed") << ": outcome " << verdict.outcome;
  quantity("running", verdict.running, verdict.peak.running);
  quantity("live", verdict.live, verdict.peak.live);
  quantity("waiting", verdict.waiting, verdict.peak.waiting);
  return out << ". " << verdict.detail;
}

}  // namespace backpressure
