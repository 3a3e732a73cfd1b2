#include "tools/speed/game_loop.h"

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "client/sdk/client.h"

namespace playvane::speed {
namespace {

constexpr int kLoopActions = 3;

class LoopingGame {
 public:
  LoopingGame(Bench& bench, size_t players)
      : client_(
            {.server = bench.server().grpc_address(), .game = kGameId, .answer_timeout = kTimeout}),
        types_(bench.crowd().options().types),
        random_(bench.crowd().options().seed) {
    for (size_t room = 0; room < kRooms; ++room) offers_.push_back(OnOffer(types_, room));
    for (size_t i = 0; i < players; ++i)
      players_.push_back({client_.StartSession(PlayerName(i)), bench.crowd().FavoriteOf(i)});
  }

  absl::StatusOr<Throughput> Run(double seconds) {
    const Clock::time_point start = Clock::now();
    for (size_t i = 0; i < players_.size(); ++i) Ask(i);
    std::vector<double> waits;
    while (!asked_.empty()) {
      const sdk::Updates updates = client_.Poll(kTimeout);
      if (!updates.problems.empty()) return absl::InternalError(updates.problems[0].message);
      const bool going_on = SecondsSince(start) < seconds;
      for (const sdk::Decision& decision : updates.decisions) {
        if (!decision.error.empty()) return absl::InternalError(decision.error);
        const size_t index = asked_.extract(decision.request).mapped();
        waits.push_back(1e3 * SecondsSince(players_[index].asked_at));
        Play(players_[index], decision);
        if (going_on) Ask(index);
      }
    }
    if (!client_.Flush(kTimeout) || client_.stats().accepted != waits.size() * (1 + kLoopActions))
      return absl::InternalError("the server did not accept every event");
    return Throughput{static_cast<double>(waits.size()), SecondsSince(start), Latency::Of(waits)};
  }

 private:
  struct Player {
    sdk::Session session;
    size_t favorite;
    size_t room = 0;
    uint64_t play_time_ms = 0;
    Clock::time_point asked_at;
  };

  void Ask(size_t index) {
    Player& player = players_[index];
    player.room = random_.Below(kRooms);
    player.asked_at = Clock::now();
    asked_[client_.Decide(player.session, RoomName(player.room), offers_[player.room])] = index;
  }

  void Play(Player& player, const sdk::Decision& decision) {
    client_.TrackScene(player.session, decision.SceneFor(decision.player_id));
    for (int i = 0; i < kLoopActions; ++i) {
      const size_t type = ChooseType(types_, player.favorite, player.room, random_);
      player.play_time_ms += TurnMs(random_);
      client_.TrackAction(player.session, {.type = type == types_ ? "move" : TypeName(type),
                                           .play_time_ms = player.play_time_ms});
    }
  }

  sdk::Client client_;
  const size_t types_;
  bots::Random random_;
  std::vector<std::vector<std::string>> offers_;
  std::vector<Player> players_;
  absl::flat_hash_map<sdk::RequestId, size_t> asked_;
};

}  // namespace

absl::StatusOr<Throughput> PlayLoops(Bench& bench, size_t players, double seconds) {
  LoopingGame game(bench, players);
  return bench.Cost([&] { return game.Run(seconds); });
}

}  // namespace playvane::speed
