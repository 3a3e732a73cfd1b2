// How the SDK reaches a server: a method's name and bytes go out, and bytes come back.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace playvane::sdk {

// The canonical status codes of gRPC and Connect.
enum class Code {
  kOk = 0,
  kCancelled = 1,
  kUnknown = 2,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kAlreadyExists = 6,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kAborted = 10,
  kOutOfRange = 11,
  kUnimplemented = 12,
  kInternal = 13,
  kUnavailable = 14,
  kDataLoss = 15,
  kUnauthenticated = 16,
};

// No code makes the client give an event up. kInvalidArgument, which suits HTTP's status 413, makes
// it send a smaller batch at once.
struct Reply {
  Code code = Code::kOk;
  // With kOk, the serialised response. Otherwise the cause, for people to read.
  std::string body;
};

// What a server asks of its callers.
struct Access {
  // The API key. Empty means none, which suits a server that has no keys.
  std::string key;
  // Encrypts, and checks the server's certificate and name against the system's roots.
  bool tls = false;
  // A PEM file of the only roots to trust. It implies `tls`.
  std::string ca_file;
  // Without TLS a key goes only to loopback, unless this is set. Whoever can read the network can
  // then use the key.
  bool allow_key_in_clear = false;

  bool uses_tls() const { return tls || !ca_file.empty(); }
};

class Transport {
 public:
  // Abandons open calls without waiting for the server. No `done` runs after it returns.
  virtual ~Transport() = default;

  // Starts a unary call and returns. `method` is like "/playvane.v1.GameService/Ingest", and
  // `request` is a serialised Protobuf message. Calls `done` once, on any thread, within `timeout`.
  virtual void Call(std::string_view method, std::string request, std::chrono::milliseconds timeout,
                    std::function<void(Reply)> done) = 0;

  // Replaces the API key for later calls. It never runs at the same time as Call.
  virtual void SetKey(const std::string& /*key*/) {}

  // These let a transport with work of its own, such as timers, do without a thread. A Client calls
  // the first once, before any Call. It calls the second on its thread, soon after any thread calls
  // `wake`, and by the time that the second last returned.
  virtual void UseClientThread(const std::function<void()>& /*wake*/) {}
  virtual std::chrono::steady_clock::time_point WorkOnClientThread() {
    return std::chrono::steady_clock::time_point::max();
  }
};

// gRPC to HOST:PORT. Connects when first used, and again when the connection breaks or goes silent.
// A GameService call whose connection ends under it is made again.
//
// `server` may list several servers of one cluster, separated by commas. One is picked at random,
// and a call that it fails or hangs on goes to the others within its timeout, so a call can be
// carried out twice. `access` applies to each. If an item is empty or malformed, every call fails
// with a message that names it.
std::unique_ptr<Transport> MakeGrpcTransport(const std::string& server, const Access& access = {});

}  // namespace playvane::sdk
