#include "tools/lab/driver.h"

#include <algorithm>
#include <utility>

namespace playvane::lab {
namespace {

int SlotOf(const bots::Action& action) {
  return action.type == bots::kMove ? kNeutral : action.type;
}

// The model takes location zero for unknown.
uint32_t LocationOf(const bots::Playthrough& play) { return play.room() + 1; }

Offer OfferOf(const bots::Playthrough& play) { return {.types = play.available(), .known = true}; }

// Gives `trace` to a new player, and calls `watch` with their model and whether they raised an
// alarm after each action, until it returns false.
template <typename Watch>
void FollowTrace(const CompiledGame& game, std::span<const Choice> trace, const Watch& watch) {
  LabPlayer player(game, /*seed=*/0);
  for (const Choice& choice : trace) {
    player.Replay(choice);
    if (!watch(player.model(), std::ranges::any_of(std::exchange(player.news(), {}), IsAlarm)))
      return;
  }
}

}  // namespace

Driver::Driver(const CompiledGame& game, bots::Bot& bot, uint64_t seed, Staging staging)
    : game_(game), bot_(bot), staging_(staging), player_(game, seed) {}

Turn Driver::Play(const bots::Preferences& preferences) {
  Turn turn;
  if (!in_scene_) BeginScene(turn);
  turn.action = bot_.Step(preferences);
  const std::vector<int>& objects = bot_.play().world().distractions();
  const auto object = std::ranges::find(objects, turn.action.object);
  const uint32_t used =
      object == objects.end() ? 0 : game_.distraction_ids()[object - objects.begin()];
  player_.Act(SlotOf(turn.action), used);
  in_scene_ = turn.action.type != bots::kMove && !game_.rules().bandit.one_turn_rounds &&
              ++scene_age_ != staging_.scene_turns;
  latest_kind_ = LatestKind();
  turn.news = std::exchange(player_.news(), {});
  return turn;
}

void Driver::BeginScene(Turn& turn) {
  bots::Playthrough& play = bot_.play();
  play.RemoveDistractions();
  const Setting setting{.available = OfferOf(play),
                        .location = staging_.tells_location ? LocationOf(play) : 0};
  scene_age_ = 0;
  const Decision decision = staging_.places ? player_.Decide(setting) : Decision();
  const std::vector<uint32_t>& ids = game_.distraction_ids();
  for (const Placed& item : decision.place)
    play.Place(play.world().distractions()[std::ranges::find(ids, item.id) - ids.begin()]);
  turn.entered = true;
  turn.placed = decision.place.size();
  turn.placed_for_unmet = turn.placed > 0 && LatestKind() == ShiftKind::kUnmet;
  player_.Enter(setting.location, setting.available, decision.place);
}

ShiftKind Driver::LatestKind() {
  return player_.news().empty() ? latest_kind_ : player_.news().back().kind;
}

void Driver::StartRecovery() {
  const size_t before = player_.news().size();
  player_.RaiseAlarm();
  if (player_.news().size() > before) in_scene_ = false;
}

void Driver::EndSession() {
  player_.EndSession();
  bot_.play().ReturnToStart();
  in_scene_ = false;
}

Phase Driver::phase() const { return player_.model().phase(game_.rules()); }

Estimate Driver::Preferences() const { return player_.model().Preferences(game_.rules()); }

int Driver::Favorite() const { return player_.model().Favorite(game_.rules()); }

Choice RecordTurn(bots::Bot& bot, const bots::Preferences& preferences) {
  Choice choice{.offer = OfferOf(bot.play()), .location = LocationOf(bot.play())};
  choice.type = SlotOf(bot.Step(preferences));
  return choice;
}

std::vector<size_t> AllAlarms(const CompiledGame& game, std::span<const Choice> trace) {
  std::vector<size_t> alarms;
  FollowTrace(game, trace, [&](const PlayerModel& model, bool alarmed) {
    if (alarmed) alarms.push_back(model.choice_count());
    return true;
  });
  return alarms;
}

std::optional<size_t> FirstAlarm(const CompiledGame& game, std::span<const Choice> trace) {
  std::optional<size_t> first;
  FollowTrace(game, trace, [&](const PlayerModel& model, bool alarmed) {
    if (alarmed) first = model.choice_count();
    return !alarmed;
  });
  return first;
}

std::optional<size_t> FirstAlarmKnowing(const CompiledGame& game, std::span<const Choice> trace,
                                        int favorite) {
  const std::unique_ptr<Detector> detector = MakeDetector(game.rules().detector.kind);
  detector->SetRules(game.rules(), 0);
  for (size_t turn = 0; turn < trace.size(); ++turn) {
    if (detector->Observe(game.rules(), trace[turn], favorite)) return turn + 1;
  }
  return std::nullopt;
}

}  // namespace playvane::lab
