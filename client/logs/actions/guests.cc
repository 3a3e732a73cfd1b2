#include "client/logs/actions/guests.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"

namespace playvane {
namespace {

// A key of a guest starts with one of these bytes, which UTF-8 never has.
constexpr char kDeviceKey = '\xff';
constexpr char kSessionKey = '\xfe';

// Mixpanel and PostHog fill in a guest's id from their device's.
bool IsDeviceAsPlayer(std::string_view player, std::string_view device) {
  constexpr std::string_view kPrefix = "$device:";
  return player.substr(player.starts_with(kPrefix) ? kPrefix.size() : 0) == device;
}

}  // namespace

LogPlayers::Use& LogPlayers::UseOf(std::vector<Use>& uses, uint32_t number) {
  if (uses.size() <= number) uses.resize(number + 1);
  return uses[number];
}

uint32_t LogPlayers::Number(std::string_view player, std::string_view device,
                            std::string_view session, uint32_t session_number) {
  if (!device.empty() && (player.empty() || IsDeviceAsPlayer(player, device))) {
    return GuestNumber(/*by_device=*/true, devices_.Number(device), device);
  }
  if (player.empty()) return GuestNumber(/*by_device=*/false, session_number, session);

  has_accounts_ = true;
  const uint32_t account = players_.Number(player);
  const auto is_shared = [&](Use& use) {
    use.account = use.account == kNobody || use.account == account ? account : kSeveral;
    return use.account == kSeveral;
  };
  if (!device.empty()) is_shared(UseOf(device_uses_, devices_.Number(device)));
  if (!session.empty() && !shares_sessions_) {
    shares_sessions_ = is_shared(UseOf(session_uses_, session_number));
  }
  return account;
}

uint32_t LogPlayers::GuestNumber(bool by_device, uint32_t number, std::string_view id) {
  Use& use = UseOf(by_device ? device_uses_ : session_uses_, number);
  if (use.guest == kNobody) {
    use.guest = players_.Number((by_device ? kDeviceKey : kSessionKey) + std::string(id));
    guests_.push_back({use.guest, by_device, number});
  }
  return use.guest;
}

std::vector<std::string> LogPlayers::TakeIds(std::vector<std::string>& notes) {
  std::vector<std::string> ids = players_.TakeNames();
  if (guests_.empty()) return ids;
  absl::flat_hash_set<std::string> used;
  if (has_accounts_ || !devices_.names().empty()) used.insert(ids.begin(), ids.end());
  uint64_t logged_in = 0;
  uint64_t own = 0;
  for (const Guest& guest : guests_) {
    std::string& id = ids[guest.player];
    const uint32_t account = (guest.by_device ? device_uses_ : session_uses_)[guest.number].account;
    if (!guest.by_device && shares_sessions_) {
      id.clear();
    } else if (account < kSeveral) {
      id = ids[account];
      ++logged_in;
    } else {
      id.erase(0, 1);
      // Device 7 is not account 7.
      while (!used.empty() && !used.insert(id).second) id.insert(0, "guest:");
      ++own;
    }
  }
  if (has_accounts_ && own > 0) {
    notes.push_back(absl::StrCat(
        "Rows without a player go by their device or session: ", Counted(own, "guest"), "."));
  }
  if (logged_in > 0) {
    notes.push_back(absl::StrCat("The rows of ", Counted(logged_in, "guest"),
                                 " go to the one account that used the same device or session."));
  }
  return ids;
}

void JoinSamePlayers(std::vector<PlayerLog>& players) {
  PlayerLog* kept = nullptr;
  for (PlayerLog& player : players) {
    if (kept == nullptr || kept->id != player.id) {
      kept = &player;
      continue;
    }
    std::vector<LoggedAction>& actions = kept->actions;
    actions.insert(actions.end(), player.actions.begin(), player.actions.end());
    player.actions = {};
  }
  std::erase_if(
      players, [](const PlayerLog& player) { return player.id.empty() || player.actions.empty(); });
  for (PlayerLog& player : players) {
    if (!std::ranges::is_sorted(player.actions, {}, &LoggedAction::line)) {
      std::ranges::sort(player.actions, {}, &LoggedAction::line);
    }
  }
}

}  // namespace playvane
