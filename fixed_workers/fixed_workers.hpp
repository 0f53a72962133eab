#pragma once

#include <backpressure/batch.hpp>

#include "common/world/clock.hpp"

namespace backpressure::fixed_workers {
BatchResult download_all(Source& source, Downloader& downloader, int limit);
}

namespace backpressure::fixed_workers::shared_channel {
BatchResult download_all(Source& source, Downloader& downloader, int limit);
}

namespace backpressure::fixed_workers::shedding {
void download_all(Source& source, Downloader& downloader, int limit, int queue);
}

namespace backpressure::fixed_workers::elastic {
BatchResult download_all(Source& source, Downloader& downloader, int limit, Clock& clock);
}

namespace backpressure::fixed_workers::coroutines {
BatchResult download_all(Source& source, Downloader& downloader, int limit);
}

namespace backpressure::fixed_workers::streaming {
StreamResult download_all(Source& source, Downloader& downloader, int limit,
                          const Deliver& deliver);
}

namespace backpressure::pitfall::unbounded_queue {
BatchResult download_all(Source& source, Downloader& downloader, int limit);
}

namespace backpressure::pitfall::worker_exits {
BatchResult download_all(Source& source, Downloader& downloader, int limit);
}

namespace backpressure::pitfall::early_return {
BatchResult download_all(Source& source, Downloader& downloader, int limit);
}

namespace backpressure::pitfall::join_without_done {
BatchResult download_all(Source& source, Downloader& downloader, int limit);
}
