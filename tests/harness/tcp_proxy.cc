#include "tests/harness/tcp_proxy.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <stdexcept>
#include <vector>

namespace playvane {
namespace {

constexpr int kProxyPauseMs = 10;

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// One end of a connection, and the bytes that wait to be sent to it.
struct End {
  int socket;
  std::string unsent;
};

// Returns whether the connection is still open.
bool Pump(End& end, End& other, int events) {
  if ((events & POLLOUT) != 0) {
    const ssize_t sent =
        send(end.socket, end.unsent.data(), end.unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0) return false;
    end.unsent.erase(0, sent);
  }
  if ((events & ~POLLOUT) == 0) return true;
  std::array<char, 1 << 16> buffer;
  const ssize_t size = recv(end.socket, buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (size > 0) other.unsent.append(buffer.data(), size);
  return size > 0;
}

}  // namespace

TcpProxy::TcpProxy(const std::string& target)
    : target_port_(std::stoi(target.substr(target.rfind(':') + 1))),
      listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof address;
  if (bind(listener_, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    throw std::runtime_error("the proxy cannot listen");
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::thread([this] { Run(); });
}

TcpProxy::~TcpProxy() {
  stopping_ = true;
  thread_.join();
  close(listener_);
}

void TcpProxy::Run() {
  std::vector<End> ends;  // In pairs.
  while (!stopping_) {
    std::vector<pollfd> polled;
    for (size_t i = 0; i < ends.size(); ++i) {
      // An end is read only once its last bytes have been passed on, so none is lost at a close.
      const int events =
          (ends[i ^ 1].unsent.empty() ? POLLIN : 0) | (ends[i].unsent.empty() ? 0 : POLLOUT);
      polled.push_back({ends[i].socket, static_cast<int16_t>(events)});
    }
    polled.push_back({listener_, POLLIN});
    poll(polled.data(), polled.size(), kProxyPauseMs);
    if (stalled_) {
      std::this_thread::sleep_for(std::chrono::milliseconds(kProxyPauseMs));
      continue;
    }
    for (size_t i = ends.size(); i > 0;) {
      i -= 2;
      if (Pump(ends[i], ends[i + 1], polled[i].revents) &&
          Pump(ends[i + 1], ends[i], polled[i + 1].revents)) {
        continue;
      }
      close(ends[i].socket);
      close(ends[i + 1].socket);
      const auto first = ends.begin() + static_cast<ptrdiff_t>(i);
      ends.erase(first, first + 2);
    }
    if (polled.back().revents == 0) continue;
    const int caller = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    if (caller < 0) continue;
    const int callee = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const sockaddr_in target = Loopback(target_port_);
    if (connect(callee, reinterpret_cast<const sockaddr*>(&target), sizeof target) != 0) {
      close(caller);
      close(callee);
      continue;
    }
    for (const int socket : {caller, callee}) {
      const int on = 1;
      setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      ends.push_back({socket});
    }
  }
  for (const End& end : ends) close(end.socket);
}

}  // namespace playvane
