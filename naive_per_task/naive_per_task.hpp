#pragma once

#include <backpressure/batch.hpp>

namespace backpressure::naive_per_task {
BatchResult download_all(Source& source, Downloader& downloader, int limit);
}
