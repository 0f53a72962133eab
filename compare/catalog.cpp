#include "compare/catalog.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "fixed_workers/fixed_workers.hpp"
#include "naive_per_task/naive_per_task.hpp"
#include "semaphore_gate/semaphore_gate.hpp"
#include "token_pool/token_pool.hpp"

namespace backpressure {

std::span<const Strategy> catalog() {
  using In = const Context&;
  // clang-format off
  static const std::vector<Strategy> strategies{
      {"naive_per_task", "one thread per item", naive_per_task::download_all, "running grows, live grows"},
      {"semaphore_gate", "a thread per item, a semaphore inside it", semaphore_gate::download_all, "live grows, waiting grows"},
      {"semaphore_gate/acquire_first", "the permit is taken before the thread starts", semaphore_gate::acquire_first::download_all, "passes"},
      {"token_pool", "a token per thread, an unbounded inbox", token_pool::download_all, "waiting grows"},
      {"token_pool/rendezvous", "the same, fed by an unbuffered channel", token_pool::rendezvous::download_all, "passes"},
      {"token_pool/ticker", "one token each period", [](In c) -> Returned { return token_pool::ticker::download_all(c.source, c.downloader, c.limit, c.clock, c.period); }, "running grows, live grows"},
      {"token_pool/token_bucket", "one token each period, saved up to a burst", [](In c) -> Returned { return token_pool::token_bucket::download_all(c.source, c.downloader, c.limit, c.clock, c.period, c.burst); }, "running grows, live grows"},
      {"fixed_workers", "fixed workers, a queue of 1", fixed_workers::download_all, "passes"},
      {"fixed_workers/shared_channel", "fixed workers on one unbuffered channel", fixed_workers::shared_channel::download_all, "passes"},
      {"fixed_workers/shedding", "fixed workers that refuse what does not fit", [](In c) -> Returned { fixed_workers::shedding::download_all(c.source, c.downloader, c.limit, c.queue); return {}; }, "passes", Strategy::refuses_items},
      {"fixed_workers/elastic", "workers grow to the limit and expire when idle", [](In c) -> Returned { return fixed_workers::elastic::download_all(c.source, c.downloader, c.limit, c.clock); }, "passes"},
      {"fixed_workers/coroutines", "coroutines on one thread, a queue of 1", fixed_workers::coroutines::download_all, "passes"},
      {"fixed_workers/streaming", "bounded_map: results are bounded too", [](In c) -> Returned { return fixed_workers::streaming::download_all(c.source, c.downloader, c.limit, c.deliver); }, "passes"},
      {"pitfall/unbounded_queue", "few workers, but a queue that is never full", pitfall::unbounded_queue::download_all, "waiting grows"},
      {"pitfall/worker_exits", "a worker quits when its download fails", pitfall::worker_exits::download_all, "deadlock"},
      {"pitfall/early_return", "the collector leaves at the first failure", pitfall::early_return::download_all, "deadlock"},
      {"pitfall/join_without_done", "waits on a count that nobody lowers", pitfall::join_without_done::download_all, "deadlock"},
  };
  // clang-format on
  return strategies;
}

std::string Strategy::file() const {
  const std::string folder(name.substr(0, name.find('/')));
  if (is_headline()) return folder + "/" + folder + ".cpp";
  const std::string leaf(name.substr(folder.size() + 1));
  return (is_pitfall() ? "fixed_workers/pitfalls/" : folder + "/variants/") + leaf + ".cpp";
}

std::vector<Strategy> headline_strategies() {
  std::vector<Strategy> strategies;
  std::ranges::copy_if(catalog(), std::back_inserter(strategies), &Strategy::is_headline);
  return strategies;
}

const Strategy& strategy_named(std::string_view name) {
  const auto found = std::ranges::find(catalog(), name, &Strategy::name);
  if (found == catalog().end()) throw std::out_of_range("no strategy " + std::string(name));
  return *found;
}

}  // namespace backpressure
