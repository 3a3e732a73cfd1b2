// `playvane sessions`, `shifts` and `player`.
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/console/console.h"

namespace playvane {

// Each list uses the filters that its request has. An empty one selects everything.
struct ListFilters {
  static constexpr int64_t kDefaultLimit = 50;

  std::string player;
  // These hold Words.
  std::string status;
  std::string phase;
  std::vector<std::string> outcomes;
  std::string type;
  std::string favorite;
  // A date as in a log, or a time ago such as "90m".
  std::string since;
  std::string until;
  // As in "build=1.2".
  std::string label;
  bool include_test = false;
  bool unmet = false;
  bool oldest_first = false;
  // The most rows, or zero for all. By default kDefaultLimit, and all when following.
  std::optional<int64_t> limit;
};

absl::Status PrintSessions(const ConsoleOptions& options, const ListFilters& filters,
                           std::ostream& out);
absl::Status PrintShifts(const ConsoleOptions& options, const ListFilters& filters,
                         std::ostream& out);
// Prints the stored records, and then each as it opens or ends, until the limit is reached or `out`
// fails. Once it has reached the server, it waits out a restart.
absl::Status FollowShifts(const ConsoleOptions& options, const ListFilters& filters,
                          std::ostream& out);
absl::Status PrintPlayers(const ConsoleOptions& options, const ListFilters& filters,
                          std::ostream& out);
// The model, sessions and shifts of filters.player.
absl::Status PrintPlayer(const ConsoleOptions& options, const ListFilters& filters,
                         std::ostream& out);

}  // namespace playvane
