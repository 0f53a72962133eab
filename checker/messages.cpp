#include "checker/messages.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace backpressure {
namespace {

// Silence is counted in short waits and not timed, so that Ctrl-Z does no harm.
constexpr timeval short_wait{.tv_sec = 0, .tv_usec = 100'000};
constexpr int most_short_waits = 150;

struct Header {
  std::size_t kind;
  std::size_t size;
};

}  // namespace

Link::Link(int socket) : socket_(socket) { fcntl(socket_, F_SETFD, FD_CLOEXEC); }

Link::~Link() { close(socket_); }

void Link::limit_silence() const {
  for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(socket_, SOL_SOCKET, direction, &short_wait, sizeof short_wait);
  }
}

// Calls `some(done)` until it has moved `size` bytes.
template <class Transfer>
bool Link::transfer(std::size_t size, Transfer some) {
  int waits = 0;
  for (std::size_t done = 0; done < size;) {
    if (fell_silent_) return false;
    const ssize_t moved = some(done);
    if (moved > 0) {
      done += static_cast<std::size_t>(moved);
    } else if (moved < 0 && errno == EAGAIN) {
      fell_silent_ = ++waits == most_short_waits;
    } else if (moved == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool Link::send_bytes(Message kind, const std::string& body) {
  std::string bytes;
  pack(bytes, Header{.kind = std::to_underlying(kind), .size = body.size()});
  bytes += body;
  return transfer(bytes.size(), [&](std::size_t done) {
    return ::send(socket_, &bytes[done], bytes.size() - done, MSG_NOSIGNAL);
  });
}

std::optional<Link::Received> Link::receive() {
  const auto fill = [this](void* destination, std::size_t size) {
    return transfer(size, [&](std::size_t done) {
      return recv(socket_, static_cast<char*>(destination) + done, size - done, 0);
    });
  };
  Header header{};
  if (!fill(&header, sizeof header)) return std::nullopt;
  Received received{.kind = static_cast<Message>(header.kind), .body = std::string(header.size, 0)};
  if (!fill(received.body.data(), header.size)) return std::nullopt;
  return received;
}

}  // namespace backpressure
