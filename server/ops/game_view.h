#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "playvane/v1/ops_service.pb.h"
#include "server/engine/engine.h"
#include "server/engine/registry/game.h"
#include "server/engine/stored/held_player.h"
#include "server/ops/tally_reader.h"
#include "storage/store.h"

namespace playvane {

// One game, for the length of one query.
struct GameView {
  static absl::StatusOr<GameView> Of(Engine& engine, Store& store, absl::string_view id);

  // A copy of a player, or nothing for an unknown one.
  absl::StatusOr<std::optional<PlayerSnapshot>> ReadPlayer(const std::string& player_id) const {
    return engine.ReadPlayer(game, player_id);
  }
  // The same, with this session first. NotFound if there is no such session.
  absl::StatusOr<PlayerSnapshot> ReadSession(const std::string& player_id,
                                             const std::string& session_id) const;

  // To be called between reading rows that other servers may have written, and describing them.
  absl::Status CatchUp() const { return game.CatchUp(); }

  // The same, if `symbol` is one that this server has yet to hear of.
  absl::Status CatchUpWith(uint32_t symbol) const {
    return symbol > game.vocabulary().size() ? CatchUp() : absl::OkStatus();
  }

  std::string Text(uint32_t symbol) const;

  // Leaves out some symbols, of which there are `most_unwanted` at most.
  struct Filter {
    std::function<bool(uint32_t)> wanted;
    size_t most_unwanted;
  };
  // The `most` commonest of the symbols that a tally counts.
  absl::StatusOr<google::protobuf::RepeatedPtrField<v1::NameCount>> Commonest(
      const TallyReader& from, Tally kind, int most, const Filter& filter = {}) const;
  // For the whole game, and all time.
  TallyReader tallies() const { return {store, game.number()}; }
  // `seed` is the one stored with the player or their record, which an account may have from its
  // guest. Zero stands for that of the id.
  v1::Group GroupOf(absl::string_view player_id, uint64_t seed) const;
  // A symbol that no session has, for a label that none has had. Zero for empty text.
  // FailedPrecondition for one that sessions may have had, but that found no room.
  absl::StatusOr<uint32_t> Label(const std::string& text) const;
  v1::Session Describe(const Listed<SessionRow>& listed) const;
  v1::Shift Describe(const Listed<ShiftRow>& listed) const;
  absl::StatusOr<v1::PlayerEntry> Describe(const Listed<PlayerRow>& listed) const;
  v1::PlayerEntry Describe(HeldPlayer& held, const std::string& player_id) const;

  Engine& engine;
  Store& store;
  std::shared_ptr<Game> owner;  // Keeps `game` alive.
  Game& game;
  std::shared_ptr<const Edition> edition;
};

// When the player's latest event arrived. For one who has sent none since 0.1.2, only the day is
// known.
int64_t LastSeenMs(const HeldPlayer& held);

// Brings the checkpoints up to date if that is cheap, and returns a reply's max_lag_ms.
uint32_t LagAfterCheapCheckpointMs(Engine& engine);

}  // namespace playvane
