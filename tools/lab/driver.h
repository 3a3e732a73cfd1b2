// Runs the service's own model on the lab's players, without a server. This is the only part of the
// lab that calls it. A type is its index in the definition's action_types, or kNeutral.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "client/bots/bot.h"
#include "server/model/player_model.h"

namespace playvane::v1 {
class Game;
}

namespace playvane::lab {

// A definition, checked and compiled as PutGame does. Immutable, so threads can share one.
class CompiledGame {
 public:
  // InvalidArgument for a definition that the service would refuse.
  static absl::StatusOr<CompiledGame> Create(const v1::Game& game);

  const Rules& rules() const { return rules_; }
  // The model's ids of the definition's distractions, in its order.
  const std::vector<uint32_t>& distraction_ids() const { return distraction_ids_; }

 private:
  CompiledGame() = default;

  Rules rules_;
  std::vector<uint32_t> distraction_ids_;
};

// What happened in one turn of a driven bot.
struct Turn {
  bots::Action action;
  // Whether a scene began with this turn, and how many distractions were put in it.
  bool entered = false;
  size_t placed = 0;
  // In order: a recovery can end as a scene begins, and the action can then raise an alarm.
  std::vector<ShiftNews> news;
};

// Plays the game's part between one bot and one player's model. A scene begins on each arrival in
// a room, or on every turn if the game's rounds last one turn: it asks for a decision, places what
// it is told to, and reports that.
class Driver {
 public:
  // `game` is bots::DefineGame of the bot's world, with any settings. It and `bot` must outlive the
  // driver. The bot may have played already, unseen. `seed` breaks the policy's ties.
  Driver(const CompiledGame& game, bots::Bot& bot, uint64_t seed);

  Turn Play(const bots::Preferences& preferences);
  // Starts a recovery, as an alarm does, and a new scene with the next turn. Does nothing during
  // a recovery.
  void StartRecovery();

  // What GetPlayer would answer.
  Phase phase() const;
  std::vector<double> Preferences() const;
  int Favorite() const;

 private:
  void BeginScene(Turn& turn);

  const CompiledGame& game_;
  bots::Bot& bot_;
  PlayerModel model_;
  Scene scene_;
  bool in_scene_ = false;
};

// Plays one turn with nothing placed, and returns it as the service would see it.
Choice RecordTurn(bots::Bot& bot, const bots::Preferences& preferences);

// How many of `trace`'s actions a new player has made at their first alarm, if there is one. A
// scene is reported whenever the location or the offer changes.
std::optional<size_t> FirstAlarm(const CompiledGame& game, std::span<const Choice> trace);

// The same, but the game's detector is told the player's favourite, which the service has to learn.
// Vinogradov (2024) assumes this in section 3.2.1.
std::optional<size_t> FirstAlarmKnowing(const CompiledGame& game, std::span<const Choice> trace,
                                        int favorite);

}  // namespace playvane::lab
