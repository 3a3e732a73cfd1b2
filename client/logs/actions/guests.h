#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/logs/action_log.h"
#include "client/logs/name_numbers.h"

namespace playvane {

// Numbers the players of a log, in which a guest's rows have no player. A guest goes by their
// device, or else by their session. If only one account has ever used that, the rows are the
// account's, from before it logged in.
class LogPlayers {
 public:
  // For a row's cells. `player` may be empty, and then one of the others is not. `session_number`
  // stands for `session`.
  uint32_t Number(std::string_view player, std::string_view device, std::string_view session,
                  uint32_t session_number);
  uint32_t Number(std::string_view player) { return players_.Number(player); }
  void Warm(std::span<const std::string_view> players) const { players_.Warm(players); }

  bool empty() const { return players_.names().empty(); }
  bool has_accounts() const { return has_accounts_; }
  // Whether several accounts have one session's id, which therefore cannot tell guests apart.
  bool shares_sessions() const { return shares_sessions_; }

  // By number, the ids that the players end up with. Several may have the same. An empty one is
  // a guest whom nothing tells from others. It adds a note if there are guests beside accounts.
  std::vector<std::string> TakeIds(std::vector<std::string>& notes);

 private:
  static constexpr uint32_t kNobody = UINT32_MAX;
  static constexpr uint32_t kSeveral = kNobody - 1;

  struct Guest {
    uint32_t player;
    bool by_device;
    // Of the device or the session.
    uint32_t number;
  };
  struct Use {
    uint32_t account = kNobody;
    uint32_t guest = kNobody;
  };

  static Use& UseOf(std::vector<Use>& uses, uint32_t number);
  uint32_t GuestNumber(bool by_device, uint32_t number, std::string_view id);

  // Guests are here too, under keys that no account can have.
  NameNumbers players_;
  NameNumbers devices_;
  // By number.
  std::vector<Use> device_uses_;
  std::vector<Use> session_uses_;
  std::vector<Guest> guests_;
  bool has_accounts_ = false;
  bool shares_sessions_ = false;
};

// Makes one of the players who have the same id, and drops those who have none. They must be in
// order of id, and their actions stay in the order of their lines.
void JoinSamePlayers(std::vector<PlayerLog>& players);

}  // namespace playvane
