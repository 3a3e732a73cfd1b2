// The limits of the two ports, with their reasons. The engine's are in server/games/limits.h.
#pragma once

#include <chrono>
#include <cstddef>

namespace playvane::limits {

// Requests on one stream whose replies are not yet written. Enough to fill a group commit. Past
// this the stream is not read, and flow control slows the sender.
inline constexpr size_t kRequestsPerStream = 1'024;
// Replies waiting for one stream's reader. Past this the stream is not read either.
inline constexpr size_t kReplyBytesPerStream = size_t{4} << 20;
// The same for all streams together. Past this, a stream with over kLightStreamBytes is cancelled.
inline constexpr size_t kUnreadBytes = size_t{128} << 20;
inline constexpr size_t kLightStreamBytes = size_t{64} << 10;
// Open WatchShifts streams. Each polls the database, on threads that operators' queries share.
inline constexpr size_t kWatchers = 64;
// How long a watcher with nothing to read waits before the next poll.
inline constexpr std::chrono::milliseconds kWatchInterval{100};
// An error's text travels in a header, escaped to up to three times its size. Clients fail a call
// whose headers pass 8 KiB, which would hide the real code.
inline constexpr size_t kGrpcMessageBytes = 2'000;
// On both ports. Browsers send every cookie set for localhost, whichever program set it.
inline constexpr size_t kHeaderBytes = size_t{32} << 10;
// gRPC refuses a message or headers past these itself, with RESOURCE_EXHAUSTED, so they are far
// above the server's own limits. They still bound reflection, which the server does not check.
inline constexpr int kGrpcReceivedBytes = 32 << 20;
inline constexpr int kGrpcHeaderBytes = 128 << 10;
// An HTTP body up to this size is never shed: the limit on connections bounds their total size.
inline constexpr size_t kSmallHttpBodyBytes = size_t{16} << 10;
// How often a query's HTTP connection is checked for a client that has gone.
inline constexpr std::chrono::milliseconds kHttpClientCheck{25};
// Kept from connections for the database, its readers and the event loops.
inline constexpr size_t kReservedDescriptors = 256;
// gRPC's buffers and call state. Near it gRPC shrinks its windows, and past it cancels calls.
inline constexpr size_t kGrpcMemoryBytes = size_t{512} << 20;
// Reflection is the one service that holds a thread for each call.
inline constexpr int kGrpcReflectionThreads = 16;
// The server pings a silent gRPC peer this often, and waits this long for the answer.
inline constexpr std::chrono::seconds kGrpcPingInterval{60};
inline constexpr std::chrono::seconds kGrpcPingTimeout{20};
// Half of the shortest keepalive interval that gRPC's Go and Java clients can be set to.
inline constexpr std::chrono::seconds kGrpcClientPingInterval{5};
// For clients to take their last replies at shutdown. The two ports together stay within the 10
// seconds that Docker allows before SIGKILL.
inline constexpr std::chrono::seconds kShutdownGrace{3};
// Questions and links in one Step. They take about as long as the most events that it can hold.
inline constexpr size_t kQuestionsPerStep = 10'000;
// How many of them wait at one time, as for players to be loaded. More would fill those queues.
inline constexpr size_t kOpenQuestionsPerStep = 32;
// Their answers together. With the acknowledgements, that stays within what a gRPC client takes.
inline constexpr size_t kAnswerBytesPerStep = size_t{3} << 20;
// Several times the depth of the deepest message.
inline constexpr size_t kJsonDepth = 32;

}  // namespace playvane::limits

namespace playvane {

// The limits of one port that tests lower, to reach them quickly.
struct PortLimits {
  // Each holds buffers, more with TLS. A low limit on descriptors lowers this.
  size_t connections = 4'096;
  // On a full port, a connection that has been sent nothing for this long gives way to a new one.
  std::chrono::milliseconds quiet_time = std::chrono::seconds(5);
  // For TLS, and for gRPC's opening settings: a few round trips on a bad network.
  std::chrono::milliseconds handshake_timeout = std::chrono::seconds(10);
  // For a connection to begin its next request. A load balancer must close first, or a request that
  // meets the close fails. Google Cloud's keep an idle connection for 600 s, and AWS's Application
  // Load Balancer for up to 4,000 s. Idle connections fill no port, because they give way.
  std::chrono::milliseconds idle_timeout = std::chrono::minutes(70);
  // For an HTTP body to arrive or be taken, which is 140 KB a second for the largest request. Also
  // for a peer on either port to take any of the bytes that wait for it. HTTP headers that have
  // begun get from once to twice this.
  std::chrono::milliseconds transfer_timeout = std::chrono::seconds(30);
  // HTTP bodies on their way in or out, over all connections: 32 of the largest requests.
  size_t http_body_bytes = size_t{128} << 20;
  // Calls open on one gRPC connection. Enough to fill a group commit. Clients queue the rest.
  int grpc_streams = 1'024;
};

}  // namespace playvane
