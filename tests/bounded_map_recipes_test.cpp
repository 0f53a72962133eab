// The recipes of docs/bounded-map.md, which quotes this file.
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <ranges>
#include <thread>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <backpressure/bounded_map.hpp>

#include "tests/support.hpp"

namespace backpressure::test {
namespace {

class Budget {
 public:
  explicit Budget(long bytes) : free_(bytes) {}

  // Waits until `bytes` are free. They are given back when the loan is destroyed.
  std::shared_ptr<void> borrow(long bytes) {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [&] { return free_ >= bytes; });
    free_ -= bytes;
    lock.unlock();
    return {nullptr, [this, bytes](void*) {
              const std::lock_guard giving_back(mutex_);
              free_ += bytes;
              returned_.notify_all();
            }};
  }

 private:
  std::mutex mutex_;
  std::condition_variable returned_;
  long free_;
};

struct File {
  int id;
  long size;
};

TEST(BoundedMapRecipes, BorrowingInTheRangeBoundsTheBytes) {
  std::vector<File> files;
  files.reserve(300);
  for (int id = 0; id < 300; ++id) files.push_back({id, 1'000'000L * (1 + id * 37 % 60)});

  for (const int corrupt : {-1, 150}) {
    std::atomic<long> loaded = 0;
    const auto load = [&](const File& file) {
      if (corrupt < 0) {  // A result that is dropped is never taken off the count.
        EXPECT_LE(loaded += file.size, 100'000'000);
      }
      std::this_thread::yield();
      if (file.id != corrupt) return file;
      throw Boom{file.id};
    };
    const auto save = [&](const File& file) { loaded -= file.size; };
    const int thrown = boom_from([&] {
      Budget budget(100'000'000);
      const auto admit = [&](const File& file) {
        return std::pair(file, budget.borrow(file.size));
      };
      const auto work = [&](const auto& admitted) { return load(admitted.first); };
      backpressure::bounded_map(files | std::views::transform(admit), {.limit = 8}, work, save);
    });
    EXPECT_EQ(thrown, corrupt);
  }
}

class Connection {
 public:
  explicit Connection(std::atomic<int>& opened) { ++opened; }

  [[nodiscard]] int fetch(int id) const {
    EXPECT_EQ(owner_, std::this_thread::get_id());
    std::this_thread::yield();
    return id;
  }

 private:
  std::thread::id owner_ = std::this_thread::get_id();
};

TEST(BoundedMapRecipes, EachWorkerOpensOneConnection) {
  std::atomic<int> server = 0;
  const auto ids = std::views::iota(0, 300);

  std::mutex mutex;
  std::map<std::thread::id, std::optional<Connection>> connections;
  const auto pages = backpressure::bounded_map(ids, {.limit = 8}, [&](int id) {
    std::unique_lock lock(mutex);
    std::optional<Connection>& mine = connections[std::this_thread::get_id()];
    lock.unlock();
    if (!mine) mine.emplace(server);
    return mine->fetch(id);
  });

  EXPECT_TRUE(std::ranges::equal(pages, ids));
  EXPECT_LE(server, 8);
}

}  // namespace
}  // namespace backpressure::test
