#pragma once

#include <memory>

#include "common/blocks/channel.hpp"

namespace backpressure::token_pool {

/// Permission to start one download. It carries nothing: only how many there are matters.
struct Token {};

struct GiveBack {
  void operator()(Channel<Token>* pool) const { pool->try_send(Token{}); }
};

/// A token that goes back to its pool when this is destroyed.
using Loan = std::unique_ptr<Channel<Token>, GiveBack>;

/// Waits until the pool has a token.
inline Loan borrow(Channel<Token>& pool) { return Loan(pool.receive() ? &pool : nullptr); }

}  // namespace backpressure::token_pool
