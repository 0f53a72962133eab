#pragma once

// What Python's asyncio has built in and Asio leaves to us: a task group, and awaitable forms of
// the source and the downloader. The lesson is in coroutines.cpp.
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <asio/awaitable.hpp>
#include <asio/co_spawn.hpp>
#include <asio/experimental/channel.hpp>
#include <asio/io_context.hpp>
#include <asio/use_awaitable.hpp>

#include <backpressure/batch.hpp>

#include "common/blocks/signal.hpp"

namespace backpressure::event_loop {

// Naming the executor spares every operation Asio's type-erased one.
using Executor = asio::io_context::executor_type;
template <class T = void>
using Task = asio::awaitable<T, Executor>;
inline constexpr asio::use_awaitable_t<Executor> awaited;

template <class Message>
using Queue = asio::experimental::basic_channel<Executor, asio::experimental::channel_traits<>,
                                                void(asio::error_code, Message)>;

/// Coroutines that run on the calling thread and end together.
class Loop {
 public:
  [[nodiscard]] Executor executor() { return context_.get_executor(); }

  void spawn(Task<> task) {
    ++unfinished_;
    asio::co_spawn(executor(), std::move(task), [this](const std::exception_ptr& error) {
      --unfinished_;
      if (!error || error_) return;  // Later errors only say that a wait was cancelled.
      error_ = error;
      cancel_();
    });
  }

  /// Runs until every coroutine has ended. The first exception cancels all waits on `queues`, and
  /// is thrown from here once the downloads in progress are over.
  template <class... Queues>
  void run(Queues&... queues) {
    cancel_ = [&] { ((queues.reset(), queues.close()), ...); };
    for (context_.poll(); unfinished_ > 0; context_.poll()) {
      for (auto& call : mailbox_.take()) call();
    }
    if (error_) std::rethrow_exception(error_);
  }

  /// Resumes when `source.next()` would not block the thread.
  auto until_ready(Source& source) {
    auto start = [this, &source](auto resume) {
      source.when_ready(
          [this, resume = std::move(resume)]() mutable { mailbox_.post(std::move(resume)); });
    };
    return asio::async_initiate<decltype(awaited)&, void()>(std::move(start), awaited);
  }

  auto download(Downloader& downloader, std::int64_t id) {
    auto start = [this, &downloader, id](auto resume) {
      downloader.start_download(
          id, [this, resume = std::move(resume)](const std::exception_ptr& error,
                                                 DownloadResult result) mutable {
            if (error) {
              mailbox_.post(std::bind_front(std::move(resume), error, result));
            } else {  // Small enough to need no allocation.
              mailbox_.post([resume = std::move(resume), result]() mutable {
                resume(std::exception_ptr(), result);
              });
            }
          });
    };
    return asio::async_initiate<decltype(awaited)&, void(std::exception_ptr, DownloadResult)>(
        std::move(start), awaited);
  }

 private:
  // Any thread leaves its calls here, so steps that complete at once cannot pile up on the stack.
  // The loop takes them in batches, which costs one lock for many.
  struct Mailbox {
    void post(MoveOnlyFunction<void()> call) {
      const std::lock_guard lock(mutex);
      calls.push_back(std::move(call));
      if (reader) std::exchange(reader, nullptr)->wake();
    }
    // Waits until there is at least one call.
    std::vector<MoveOnlyFunction<void()>> take() {
      std::unique_lock lock(mutex);
      if (calls.empty()) {
        const auto signal = reader = std::make_shared<Signal>();
        lock.unlock();
        signal->wait();
        lock.lock();
      }
      return std::exchange(calls, {});
    }

    std::mutex mutex;
    std::vector<MoveOnlyFunction<void()>> calls;
    std::shared_ptr<Signal> reader;
  };

  asio::io_context context_{1};
  Mailbox mailbox_;
  int unfinished_ = 0;
  std::function<void()> cancel_;
  std::exception_ptr error_;
};

}  // namespace backpressure::event_loop
