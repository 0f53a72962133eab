#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>

#include "checker/bytes.hpp"

// Runs a function in a fresh process, which is a second start of this program. A plain fork would
// be shorter, but the copy of a program with threads inherits their locks and not the threads.
namespace backpressure {

/// A function's address in a form that holds in another start of the same program.
struct CodeAddress {
  std::string module;  ///< A shared library, or empty for the program itself.
  std::uintptr_t offset = 0;

  template <class Function>
  static CodeAddress of(Function* function) {
    return locate(reinterpret_cast<std::uintptr_t>(function));
  }
  template <class Function>
  [[nodiscard]] Function* as() const {
    return reinterpret_cast<Function*>(resolve());  // NOLINT(performance-no-int-to-ptr)
  }

  friend auto fields(Either<CodeAddress> auto& self) { return std::tie(self.module, self.offset); }

 private:
  static CodeAddress locate(std::uintptr_t address);
  [[nodiscard]] std::uintptr_t resolve() const;
};

// ---- In the parent ----

struct ChildFailure {
  bool silent;  ///< It stopped answering and was killed. Otherwise it ended by itself.
  std::string what;
};

struct Child {
  /// Called in the child with the request. It must end in `reply_to_parent`.
  void (*main)(std::string_view request) = nullptr;
  std::string program = "/proc/self/exe";
  std::function<void(std::string_view)> on_news{};
};

/// Starts the child and returns its reply. When this returns, or this process dies, the child is
/// gone. It has no standard input or output. Throws std::system_error if it cannot start.
std::expected<std::string, ChildFailure> ask_child(const Child& child, std::string_view request);

// ---- In the child ----

struct Request {
  CodeAddress main;
  std::string body;

  friend auto fields(Either<Request> auto& self) { return std::tie(self.main, self.body); }
};

bool is_child();
Request request_from_parent();

/// A child that sends no news for 15 s is taken to be stuck.
void tell_parent(std::string_view news);

/// Ends the process at once, whatever its other threads are doing.
[[noreturn]] void reply_to_parent(std::string_view reply);

}  // namespace backpressure
