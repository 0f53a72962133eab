// system.hpp for any POSIX system but Linux.
#include <sys/resource.h>

#include "checker/run.hpp"
#include "checker/system.hpp"

namespace backpressure {

bool has_kernel_view() { return false; }
std::unique_ptr<KernelView> KernelView::open() { return nullptr; }
void prepare_process_for_run(long /*parent*/, bool /*simulated*/) {}
SimulatedClock* take_over_timeouts() { return nullptr; }
std::int64_t unjoined_threads() { return 0; }
std::optional<std::int64_t> allocated_bytes() { return std::nullopt; }
std::optional<std::string> own_program() { return std::nullopt; }
std::string library_of(std::uintptr_t /*address*/) { return {}; }

std::uintptr_t base_of(const std::string& /*library*/) {
  return reinterpret_cast<std::uintptr_t>(&base_of);
}

std::uint64_t peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss);  // macOS counts it in bytes.
}

}  // namespace backpressure
