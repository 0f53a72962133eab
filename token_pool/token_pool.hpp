#pragma once

#include <backpressure/batch.hpp>

#include "common/world/clock.hpp"

namespace backpressure::token_pool {
BatchResult dispatch(Source& source, Downloader& downloader, int limit, std::size_t inbox_size);
BatchResult download_all(Source& source, Downloader& downloader, int limit);
}  // namespace backpressure::token_pool

namespace backpressure::token_pool::rendezvous {
BatchResult download_all(Source& source, Downloader& downloader, int limit);
}

namespace backpressure::token_pool::ticker {
BatchResult download_all(Source& source, Downloader& downloader, int limit, Clock& clock,
                         Duration period);
}

namespace backpressure::token_pool::token_bucket {
BatchResult download_all(Source& source, Downloader& downloader, int limit, Clock& clock,
                         Duration period, int burst);
}
