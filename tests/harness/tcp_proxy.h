#pragma once

#include <atomic>
#include <string>
#include <thread>

namespace playvane {

// Passes connections from a free loopback port on to another loopback port.
class TcpProxy {
 public:
  // `target` is HOST:PORT.
  explicit TcpProxy(const std::string& target);
  ~TcpProxy();

  int port() const { return port_; }

  // Until Resume, nothing passes and nothing is closed, as in a network that drops every packet.
  void Stall() { stalled_ = true; }
  void Resume() { stalled_ = false; }

 private:
  void Run();

  const int target_port_;
  const int listener_;
  int port_ = 0;
  std::atomic<bool> stalled_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace playvane
