#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/world/simulated_clock.hpp"

// What the checker would like to ask of the operating system. linux/ has the answers. On any other
// system portable.cpp says that there are none, and the blocks' census has to be enough.
namespace backpressure {

enum class Activity : std::uint8_t {
  busy,     ///< A thread is running, or ran while we looked.
  outside,  ///< All are asleep, but one waits for real time, or for real input or output.
  at_rest,  ///< All wait for each other or for the simulated clock. Nothing can happen.
};

/// The threads of this process as the kernel sees them. It leaves out the thread that made it, and
/// those of a sanitizer or an emulator.
class KernelView {
 public:
  /// Returns null unless `has_kernel_view()`.
  static std::unique_ptr<KernelView> open();
  virtual ~KernelView() = default;

  [[nodiscard]] virtual std::int64_t count() const = 0;

  /// Looks at every thread except those, by id, that the caller knows to be asleep.
  virtual Activity scan(const std::function<std::vector<int>()>& known_asleep) = 0;

  /// Which thread was last found not to be at rest, and what it was doing.
  [[nodiscard]] virtual std::string restless_thread() const = 0;
};

/// Called in a run's process before its static objects are constructed. With `simulated`, its
/// threads' own sleeps and timeouts wait for the clock that `take_over_timeouts` returns.
void prepare_process_for_run(long parent, bool simulated);

/// Until this call that clock follows real time, and from now on the calling thread must move it.
/// That thread's own sleeps stay real. Returns null if timeouts are not simulated.
SimulatedClock* take_over_timeouts();

/// Threads that have been started and neither joined nor detached, whether or not they have ended.
std::int64_t unjoined_threads();

/// Bytes that the allocator has handed out and not got back, if it says.
std::optional<std::int64_t> allocated_bytes();

/// The most resident memory that this process has had, in bytes.
std::uint64_t peak_memory();

/// The path of this program, if the system says.
std::optional<std::string> own_program();

/// The shared library that holds `address`, or an empty name for the program itself.
std::string library_of(std::uintptr_t address);

/// An address in that library from which its functions are equally far in every process.
std::uintptr_t base_of(const std::string& library);

}  // namespace backpressure
