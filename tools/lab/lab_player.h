// A game and a player as the lab's experiments see them. A type is its index in the definition's
// action_types, or kNeutral, and a location is any number but zero, which means unknown.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/fitting/showing_log.h"
#include "server/model/preferences/profile_fit.h"
#include "server/players/scratch_player.h"

namespace playvane::lab {

// The false alarms in 1,000 actions that a definition allows unless it says otherwise.
inline constexpr double kDefaultAlarmBudget = 1;

// A definition, checked and compiled as PutGame does. Immutable, so threads can share one.
class CompiledGame {
 public:
  // InvalidArgument for a definition that the service would refuse.
  static absl::StatusOr<CompiledGame> Create(const v1::Game& game);

  // The game once it has `profile`, with the threshold that the profile gives for `alarm_budget`.
  CompiledGame WithProfile(Profile profile, double alarm_budget = kDefaultAlarmBudget) const;
  // The same with the profile that FitProfile finds. Too little traffic changes nothing.
  CompiledGame FittedTo(std::span<const Trace> traffic) const;
  // The game once its content has `appeals`.
  CompiledGame WithAppeals(Appeals appeals) const;
  // The game with another threshold for the style filter. Infinity is never reached.
  CompiledGame WithAlarmOdds(float odds) const;
  // The game once it has been found to be real-time.
  CompiledGame RealTime() const;
  // The game with its policy and model, but with no alarms and no search for unmet wants.
  CompiledGame Silenced() const;

  const Edition& edition() const { return edition_; }
  const Rules& rules() const { return edition_.rules(); }
  // Of each type.
  const std::array<uint32_t, kNeutral + 1>& symbols() const { return symbols_; }
  // The model's ids of the definition's distractions, in its order.
  const std::vector<uint32_t>& distraction_ids() const { return distraction_ids_; }
  // The same for its content.
  const std::vector<uint32_t>& content_ids() const { return content_ids_; }

 private:
  explicit CompiledGame(Edition edition) : edition_(std::move(edition)) {}
  CompiledGame With(Rules rules) const;

  Edition edition_;
  std::array<uint32_t, kNeutral + 1> symbols_{};
  std::vector<uint32_t> distraction_ids_;
  std::vector<uint32_t> content_ids_;
};

// Turns an experiment's moves into events, and gives them to the service's fold.
class LabPlayer {
 public:
  // `game` must outlive it. `seed` breaks the policy's ties.
  LabPlayer(const CompiledGame& game, uint64_t seed);
  LabPlayer(const LabPlayer&) = delete;

  // Later events go to this session.
  void UseSession(Id session) { session_ = session; }
  void Enter(uint32_t location, const Offer& available, std::span<const Placed> placed = {});
  void Act(int type, uint32_t distraction = 0, std::optional<uint64_t> play_time_ms = std::nullopt);
  // Enters a scene that offers only this content. An item is its index in the definition.
  void Show(std::span<const size_t> items);
  void Take(int type, size_t item);
  // From now on, those two also write to `log`, which must outlive the player.
  void LogShowings(ShowingLog& log) { showings_ = &log; }
  // Plays a recorded choice, in a new scene if its location or offer is not the last one's.
  void Replay(const Choice& choice);
  // Goes on in a new session.
  void EndSession();
  void RaiseAlarm();

  Decision Decide(const Setting& setting) const { return model().Decide(game_.rules(), setting); }
  const PlayerModel& model() const { return player_.player().model(); }
  const ContentHistory& history() const { return player_.player().facts().content; }
  const Scene& scene() { return player_.SessionWith(session_).scene; }
  // These two gather until the caller empties them.
  std::vector<ShiftNews>& news() { return news_; }
  Trace& choices() { return choices_; }

 private:
  Name NameOf(int type) const { return {.symbol = game_.symbols()[type]}; }
  void ApplyLogged(const Event& event);

  const CompiledGame& game_;
  ScratchPlayer player_;
  Id session_ = 0;
  std::vector<ShiftNews> news_;
  Trace choices_;
  ShowingLog* showings_ = nullptr;
};

}  // namespace playvane::lab
