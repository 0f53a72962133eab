#include <backpressure/batch.hpp>

#include <ostream>
#include <utility>

namespace backpressure {

std::string_view to_string(const Error& error) {
  return error.kind == ErrorKind::invalid_limit ? "invalid limit" : "download failed";
}

std::ostream& operator<<(std::ostream& out, const Error& error) { return out << to_string(error); }

void Results::record(std::size_t index, const DownloadResult& result) {
  const std::lock_guard lock(mutex_);
  if (result) {
    if (index >= values_.size()) values_.resize(index + 1);
    values_[index] = *result;
  } else if (!failure_ || index < failure_->index) {
    failure_ = Error{.kind = result.error(), .index = index};
  }
}

BatchResult Results::take() {
  const std::lock_guard lock(mutex_);
  if (failure_) return std::unexpected(*failure_);
  return std::move(values_);
}

}  // namespace backpressure
