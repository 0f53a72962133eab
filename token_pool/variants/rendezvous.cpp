// The token pool as article 2 wires it: the same function, with an inbox that holds nothing.
#include "token_pool/token_pool.hpp"

namespace backpressure::token_pool::rendezvous {

BatchResult download_all(Source& source, Downloader& downloader, int limit) {
  return dispatch(source, downloader, limit, 0);  // A send now waits for the dispatcher.
}

}  // namespace backpressure::token_pool::rendezvous
