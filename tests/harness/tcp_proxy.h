#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <thread>

namespace playvane {

// Passes connections from a free loopback port to a loopback server, so that one server can stand
// for several that stop and hang. Throws if it cannot listen. Use it from one thread.
class TcpProxy {
 public:
  // `server` is 127.0.0.1:PORT.
  explicit TcpProxy(const std::string& server);
  ~TcpProxy();

  // Breaks every connection, and refuses new ones.
  void Stop();
  // Takes connections again, on the same port, and ends a stall.
  void Start();
  // Throws the server's bytes away from now on. The server still gets the requests.
  void Stall() { stalled_ = true; }

  // HOST:PORT.
  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  int port() const { return port_; }
  int connections() const { return connections_; }
  // Whether a stall has thrown away bytes that held `text`.
  bool Swallowed(const std::string& text) const;

 private:
  void Accept();
  void Relay(int client);

  const int server_port_;
  // Bound and not listening, which keeps the port while the proxy is stopped.
  const int reservation_;
  const int port_;
  int listener_ = -1;
  // An eventfd that Stop makes readable.
  int stop_ = -1;
  std::atomic<bool> stalled_ = false;
  std::atomic<int> connections_ = 0;
  mutable std::mutex mutex_;
  std::string swallowed_;
  std::thread thread_;
};

}  // namespace playvane
