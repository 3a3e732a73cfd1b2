// The limits of the two ports, with their reasons. The engine's are in server/engine/limits.h.
#pragma once

#include <chrono>
#include <cstddef>

namespace playvane::limits {

// Requests on one stream whose replies are not yet written. Enough to fill a group commit. Past
// this the stream is not read, and flow control slows the sender.
inline constexpr size_t kRequestsPerStream = 1'024;
// Replies waiting for one stream's reader. Past this the stream is not read either.
inline constexpr size_t kReplyBytesPerStream = size_t{4} << 20;
// Open WatchShifts streams. Each polls the database, on threads that operators' queries share.
inline constexpr size_t kWatchers = 64;
// How long a watcher with nothing to read waits before the next poll.
inline constexpr std::chrono::milliseconds kWatchInterval{100};
// An error's text travels in a header, escaped to up to three times its size. Clients fail a call
// whose headers pass 8 KiB, which would hide the real code.
inline constexpr size_t kGrpcMessageBytes = 2'000;
// Browsers send every cookie set for localhost, whichever program set it.
inline constexpr size_t kHttpHeaderBytes = size_t{32} << 10;
// For an HTTP client to send a request or take a response. Longer than clients keep an idle
// connection, so that they close it first.
inline constexpr std::chrono::seconds kHttpTimeout{120};
// For clients to take their last replies at shutdown. The two ports together stay within the 10
// seconds that Docker allows before SIGKILL.
inline constexpr std::chrono::seconds kShutdownGrace{3};
// Several times the depth of the deepest message.
inline constexpr size_t kJsonDepth = 32;

}  // namespace playvane::limits
