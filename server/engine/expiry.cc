// How a partition lets idle sessions and players leave memory.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "server/engine/partition.h"

namespace playvane {

void Partition::Sweep() {
  if (!serving()) return;
  const int64_t now_ms = absl::ToUnixMillis(options_.clock());
  for (auto next = players_.begin(); next != players_.end();) {
    const auto it = next++;
    HeldPlayer& player = *it->second;
    for (size_t i = player.live().size(); i-- > 0;) {
      const HeldSession& session = player.live()[i];
      const bool left = session.player_actions != 0 &&
                        session.player_actions < player.player().facts().action_count;
      // A time far in the future is from a clock that has been put right since.
      const absl::Duration silence = absl::Milliseconds(std::abs(now_ms - session.last_event_ms));
      if (silence > options_.idle_timeout || (left && silence > options_.left_timeout))
        Expire(player, session.key);
    }
    if (!std::exchange(player.touched, false) && EvictStored(player)) players_.erase(it);
  }
}

void Partition::ExpireIdlest(size_t most) {
  struct Live {
    int64_t last_event_ms;
    HeldPlayer* player;
    uint64_t session;
  };
  absl::flat_hash_map<uint32_t, std::vector<Live>> by_game;
  for (const auto& [key, player] : players_) {
    for (const HeldSession& session : player->live()) {
      by_game[player->game()].push_back({session.last_event_ms, player.get(), session.key});
    }
  }
  for (auto& [game, sessions] : by_game)
    std::ranges::sort(sessions, std::greater(), &Live::last_event_ms);
  // An eighth more than needed, so that this runs seldom.
  while (live_sessions_ > most - most / 8) {
    std::vector<Live>& sessions = std::ranges::max_element(by_game, {}, [](auto& game) {
                                    return game.second.size();
                                  })->second;
    Expire(*sessions.back().player, sessions.back().session);
    sessions.pop_back();
  }
}

void Partition::ExpireGame(uint32_t game) {
  for (const auto& [key, player] : players_) {
    while (player->game() == game && !player->live().empty())
      Expire(*player, player->live().front().key);
  }
}

void Partition::Expire(HeldPlayer& player, uint64_t session) {
  Apply(player, *player.Find(session), {.kind = Event::Kind::kExpiry},
        *registry_.Find(player.game())->edition(), absl::ToUnixMillis(options_.clock()));
}

}  // namespace playvane
