// Plays the lab's bots and traces against the service's own fold, without a server.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "client/bots/bot.h"
#include "tools/lab/lab_player.h"

namespace playvane::lab {

// Whether `news` opens a record of a shift. One of an unmet want is no alarm.
inline bool IsAlarm(const ShiftNews& news) {
  return news.kind == ShiftKind::kShift && news.outcome == Outcome::kOpen;
}
// Whether it opens a record of an unmet want.
inline bool IsUnmet(const ShiftNews& news) {
  return news.kind == ShiftKind::kUnmet && news.outcome == Outcome::kOpen;
}

// What happened in one turn of a driven bot.
struct Turn {
  bots::Action action;
  // Whether a scene began with this turn, and how many distractions were put in it.
  bool entered = false;
  size_t placed = 0;
  // Whether those were to look for an unmet want, and not to recover from an alarm.
  bool placed_for_unmet = false;
  // Of both kinds, in order: a recovery can end as a scene begins, and the action can then raise an
  // alarm.
  std::vector<ShiftNews> news;

  bool alarmed() const { return std::ranges::any_of(news, IsAlarm); }
};

// How the game plays its part.
struct Staging {
  // If false, it never asks for a decision and places nothing.
  bool places = true;
  // A new scene begins after this many turns in one room. Zero is never.
  size_t scene_turns = 0;
  // If false, the service is never told where the player is.
  bool tells_location = true;
};

// Plays the game's part between one bot and one player's model. A scene begins on each arrival in
// a room, or on every turn if the game's rounds last one turn: it asks for a decision, places what
// it is told to, and reports that.
class Driver {
 public:
  // `game` is bots::DefineGame of the bot's world, with any settings. It and `bot` must outlive the
  // driver. The bot may have played already, unseen. `seed` breaks the policy's ties.
  Driver(const CompiledGame& game, bots::Bot& bot, uint64_t seed, Staging staging = {});

  Turn Play(const bots::Preferences& preferences);
  // Raises an alarm, as a detector does, and starts a new scene with the next turn. Does nothing
  // during the recovery from an alarm. Its news comes with the next turn.
  void StartRecovery();
  // The next turn begins a new session, in the first room. Its news comes with that turn.
  void EndSession();

  // What GetPlayer would answer.
  Phase phase() const;
  Estimate Preferences() const;
  int Favorite() const;
  // The style filter's log odds of a shift.
  double evidence() const { return player_.model().evidence(game_.rules()); }
  // Every turn so far, as the service saw it.
  const Trace& trace() { return player_.choices(); }

 private:
  void BeginScene(Turn& turn);
  // The kind of the player's latest record.
  ShiftKind LatestKind();

  const CompiledGame& game_;
  bots::Bot& bot_;
  Staging staging_;
  LabPlayer player_;
  bool in_scene_ = false;
  size_t scene_age_ = 0;
  ShiftKind latest_kind_ = ShiftKind::kShift;
};

// Plays one turn with nothing placed, and returns it as the service would see it.
Choice RecordTurn(bots::Bot& bot, const bots::Preferences& preferences);

// How many of `trace`'s actions a new player has made at each of their alarms, in a game that
// places nothing. A scene is reported whenever the location or the offer changes.
std::vector<size_t> AllAlarms(const CompiledGame& game, std::span<const Choice> trace);

// The first of them, if there is one.
std::optional<size_t> FirstAlarm(const CompiledGame& game, std::span<const Choice> trace);

// As FirstAlarm, but the game's published detector is told the player's favourite, which the
// service has to learn. Vinogradov (2024) assumes this in section 3.2.1.
std::optional<size_t> FirstAlarmKnowing(const CompiledGame& game, std::span<const Choice> trace,
                                        int favorite);

}  // namespace playvane::lab
