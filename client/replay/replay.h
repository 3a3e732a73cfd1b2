// Sends a log to a server, and finds out what the server detected in it.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/replay/action_log.h"
#include "client/sdk/types.h"

namespace playvane {

struct ReplayOptions {
  // HOST:PORT of the server's gRPC port.
  std::string server;
  // Defined from the log if the server does not have it.
  std::string game;
  // Goes before every session's id, to keep apart logs that use the same ids.
  std::string session_prefix;
  // How long the server may go without answering.
  std::chrono::milliseconds patience{30'000};
};

// As the API's Shift.
struct ReplayedShift {
  std::string player_id;
  std::string session_id;
  uint64_t seq = 0;
  uint64_t action_index = 0;
  std::string from_type;
  std::string to_type;
  // "confirmed", "dismissed", "unresolved", or "open" while the recovery is going.
  std::string outcome;
};

struct ReplayResult {
  // Whether this replay defined the game.
  bool defined_game = false;
  // The log's types that the game does not name, most used first. The server takes them as neutral.
  std::vector<std::string> unmapped_types;
  uint64_t sessions = 0;
  sdk::Stats events;
  // The first few causes of events that did not get stored.
  std::vector<sdk::Problem> problems;
  // From the first event sent to the last acknowledgement.
  std::chrono::duration<double> sending_time{};
  // Every shift that the server holds for the log's players, by player and then in order.
  std::vector<ReplayedShift> shifts;
};

// Sends one action for each row, in each player's order. Sessions keep the log's ids, or are called
// "log" if it has none, and are numbered from 1. So replaying again stores nothing twice, and
// finishes a replay that was cut short. Rejected events are in the result, and are not an error.
absl::StatusOr<ReplayResult> Replay(const ActionLog& log, const ReplayOptions& options);

}  // namespace playvane
