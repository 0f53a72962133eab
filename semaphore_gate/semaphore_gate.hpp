#pragma once

#include <backpressure/batch.hpp>

namespace backpressure::semaphore_gate {
BatchResult download_all(Source& source, Downloader& downloader, int limit);
}

namespace backpressure::semaphore_gate::acquire_first {
BatchResult download_all(Source& source, Downloader& downloader, int limit);
}
