// std::move_only_function, or on libc++, which lacks it, the little of it that this project uses.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

namespace backpressure {

#ifdef __cpp_lib_move_only_function
template <class Signature>
using MoveOnlyFunction = std::move_only_function<Signature>;
#else
template <class Signature>
class MoveOnlyFunction;

template <class... Arguments>
class MoveOnlyFunction<void(Arguments...)> {
 public:
  MoveOnlyFunction(std::nullptr_t = nullptr) {}
  template <std::invocable<Arguments...> Function>
    requires(!std::is_same_v<Function, MoveOnlyFunction>)
  MoveOnlyFunction(Function function)
      : function_(new Function(std::move(function)),
                  [](void* held) { delete static_cast<Function*>(held); }),
        call_([](void* held, Arguments... arguments) {
          (*static_cast<Function*>(held))(std::forward<Arguments>(arguments)...);
        }) {}

  void operator()(Arguments... arguments) {
    call_(function_.get(), std::forward<Arguments>(arguments)...);
  }
  explicit operator bool() const { return function_ != nullptr; }

 private:
  std::unique_ptr<void, void (*)(void*)> function_{nullptr, nullptr};
  void (*call_)(void*, Arguments...) = nullptr;
};
#endif

}  // namespace backpressure
