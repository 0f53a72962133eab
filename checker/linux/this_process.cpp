// What Linux says about this process: its program, its libraries and its memory.
#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>
#include <stdexcept>
#include <vector>

#include "checker/linux/interception.hpp"
#include "checker/run.hpp"
#include "checker/system.hpp"

namespace backpressure {
namespace {

struct Module {
  std::string library;
  std::uintptr_t base;
  std::span<const ElfW(Phdr)> segments;
};

// The program comes first. It gets no name here, though musl gives it one.
std::vector<Module> modules() {
  std::vector<Module> found;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* context) {
        auto& list = *static_cast<std::vector<Module>*>(context);
        list.push_back({.library = list.empty() ? "" : info->dlpi_name,
                        .base = info->dlpi_addr,
                        .segments = {info->dlpi_phdr, info->dlpi_phnum}});
        return 0;
      },
      &found);
  return found;
}

std::int64_t ask_allocator() {
  if (has_sanitizer_allocator())
    return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
#else
  return 0;
#endif
}

}  // namespace

void prepare_process_for_run(long parent, bool simulated) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);   // It died before that call.
  if (simulated) prctl(PR_SET_TIMERSLACK, 1000);  // By default a sleep lasts up to 50 µs longer.
  if (has_kernel_view() && simulated) simulate_timeouts();
}

std::optional<std::int64_t> allocated_bytes() {
  // If the program brings an allocator of its own, the C library's figure does not move.
  static const bool moves = [] {
    constexpr std::int64_t size = 65'536;
    const std::int64_t before = ask_allocator();
    void* volatile block = std::malloc(size);
    const bool moved = ask_allocator() - before >= size / 2;
    std::free(block);
    return moved;
  }();
  return moves ? std::optional(ask_allocator()) : std::nullopt;
}

// getrusage's figure starts from the parent's, so it is only the second choice.
std::uint64_t peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  auto kibibytes = static_cast<std::uint64_t>(usage.ru_maxrss);
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

// Under valgrind or qemu the link itself would start the emulator, but it reads as our program.
// If that file has been rebuilt since we started, only the link still leads to our own code.
std::optional<std::string> own_program() {
  constexpr const char* link = "/proc/self/exe";
  std::error_code error;
  const std::filesystem::path program = std::filesystem::read_symlink(link, error);
  if (error) return std::nullopt;
  return std::filesystem::exists(program, error) ? program.string() : link;
}

std::string library_of(std::uintptr_t address) {
  for (const Module& module : modules()) {
    for (const auto& segment : module.segments) {
      const bool inside = address - module.base - segment.p_vaddr < segment.p_memsz;
      if (segment.p_type == PT_LOAD && inside) return module.library;
    }
  }
  return {};
}

std::uintptr_t base_of(const std::string& library) {
  if (!library.empty()) dlopen(library.c_str(), RTLD_LAZY);  // A plugin is not loaded yet.
  for (const Module& module : modules()) {
    if (module.library == library) return module.base;
  }
  throw std::runtime_error("cannot load " + library);
}

}  // namespace backpressure
