#include "tools/lab/driver.h"

#include <algorithm>

#include "server/engine/definition.h"
#include "server/engine/edition.h"
#include "server/engine/vocabulary.h"

namespace playvane::lab {
namespace {

int SlotOf(const bots::Action& action) {
  return action.type == bots::kMove ? kNeutral : action.type;
}

// The model takes location zero for unknown.
uint32_t LocationOf(const bots::Playthrough& play) { return play.room() + 1; }

Offer OfferOf(const bots::Playthrough& play) { return {.types = play.available(), .known = true}; }

}  // namespace

absl::StatusOr<CompiledGame> CompiledGame::Create(const v1::Game& game) {
  if (absl::Status status = CheckDefinition(game); !status.ok()) return status;
  Vocabulary vocabulary(1, {});
  CompiledGame compiled;
  compiled.rules_ = Edition(1, Edition::Revise(nullptr, game), vocabulary).rules();
  for (const v1::Distraction& distraction : game.distractions()) {
    compiled.distraction_ids_.push_back(vocabulary.Find(NameKind::kDistraction, distraction.id()));
  }
  return compiled;
}

Driver::Driver(const CompiledGame& game, bots::Bot& bot, uint64_t seed)
    : game_(game), bot_(bot), model_(seed) {
  model_.Adopt(game_.rules());
}

Turn Driver::Play(const bots::Preferences& preferences) {
  Turn turn;
  if (!in_scene_) BeginScene(turn);
  turn.action = bot_.Step(preferences);
  const std::vector<int>& objects = bot_.play().world().distractions();
  const auto object = std::ranges::find(objects, turn.action.object);
  const uint32_t used =
      object == objects.end() ? 0 : game_.distraction_ids()[object - objects.begin()];
  if (const auto news = model_.Act(game_.rules(), scene_, SlotOf(turn.action), used)) {
    turn.news.push_back(*news);
  }
  in_scene_ = turn.action.type != bots::kMove && !game_.rules().bandit.one_turn_rounds;
  return turn;
}

void Driver::BeginScene(Turn& turn) {
  bots::Playthrough& play = bot_.play();
  play.RemoveDistractions();
  scene_ = Scene{.location = LocationOf(play), .available = OfferOf(play)};
  const std::vector<uint32_t>& ids = game_.distraction_ids();
  for (const CatalogItem& item : model_.Decide(game_.rules(), scene_.available).place) {
    play.Place(play.world().distractions()[std::ranges::find(ids, item.id) - ids.begin()]);
    scene_.placed.push_back({item.id, item.type});
  }
  turn.entered = true;
  turn.placed = scene_.placed.size();
  if (const auto news = model_.Enter(game_.rules(), scene_)) turn.news.push_back(*news);
}

void Driver::StartRecovery() {
  if (phase() == Phase::kRecovering) return;
  model_.StartRecovery(game_.rules());
  in_scene_ = false;
}

Phase Driver::phase() const { return model_.phase(game_.rules()); }

std::vector<double> Driver::Preferences() const { return model_.Preferences(game_.rules()); }

int Driver::Favorite() const { return model_.Favorite(game_.rules()); }

Choice RecordTurn(bots::Bot& bot, const bots::Preferences& preferences) {
  Choice choice{.offer = OfferOf(bot.play()), .location = LocationOf(bot.play())};
  choice.type = SlotOf(bot.Step(preferences));
  return choice;
}

std::optional<size_t> FirstAlarm(const CompiledGame& game, std::span<const Choice> trace) {
  PlayerModel model;
  model.Adopt(game.rules());
  Scene scene;
  for (const Choice& choice : trace) {
    if (choice.location != scene.location || choice.offer.types != scene.available.types ||
        choice.offer.known != scene.available.known) {
      scene = Scene{.location = choice.location, .available = choice.offer};
      model.Enter(game.rules(), scene);
    }
    if (model.Act(game.rules(), scene, choice.type)) return model.action_count();
  }
  return std::nullopt;
}

std::optional<size_t> FirstAlarmKnowing(const CompiledGame& game, std::span<const Choice> trace,
                                        int favorite) {
  const std::unique_ptr<Detector> detector = MakeDetector(game.rules().detector.kind);
  detector->Adopt(game.rules(), 0);
  for (size_t turn = 0; turn < trace.size(); ++turn) {
    if (detector->Observe(game.rules(), trace[turn], favorite)) return turn + 1;
  }
  return std::nullopt;
}

}  // namespace playvane::lab
