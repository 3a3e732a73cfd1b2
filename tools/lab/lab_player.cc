#include "tools/lab/lab_player.h"

#include <limits>

#include "base/try.h"
#include "server/games/definition.h"
#include "tools/analyze/prediction/recorded_choice.h"

namespace playvane::lab {

absl::StatusOr<CompiledGame> CompiledGame::Create(const v1::Game& game) {
  PV_TRY(CheckDefinition(game));
  Vocabulary vocabulary;
  CompiledGame compiled(Edition(game, vocabulary));
  compiled.symbols_ = SymbolsOf(compiled.edition_);
  for (const v1::Distraction& distraction : game.distractions())
    compiled.distraction_ids_.push_back(compiled.edition_.DistractionSymbol(distraction.id()));
  if (const Catalogue* catalogue = compiled.rules().content.get()) {
    compiled.content_ids_.resize(catalogue->items().size());
    for (const ContentItem& item : catalogue->items())
      compiled.content_ids_[item.index] = item.rule.id;
  }
  return compiled;
}

CompiledGame CompiledGame::With(Rules rules) const {
  CompiledGame game = *this;
  game.edition_ = edition_.WithRules(std::move(rules));
  return game;
}

CompiledGame CompiledGame::WithProfile(Profile profile, double alarm_budget) const {
  Rules changed = rules();
  // Version zero is the blank profile's.
  profile.version = changed.profile->version + 1;
  changed.detector.alarm_odds = AlarmOdds(profile, alarm_budget);
  changed.profile = std::make_shared<const Profile>(std::move(profile));
  return With(std::move(changed));
}

CompiledGame CompiledGame::FittedTo(std::span<const Trace> traffic) const {
  std::optional<Profile> profile = FitProfile(rules(), traffic);
  return profile ? WithProfile(*std::move(profile)) : *this;
}

CompiledGame CompiledGame::WithAppeals(Appeals appeals) const {
  Rules changed = rules();
  changed.content = std::make_shared<const Catalogue>(changed.content->items(), std::move(appeals));
  return With(std::move(changed));
}

CompiledGame CompiledGame::WithAlarmOdds(float odds) const {
  Rules changed = rules();
  changed.detector.alarm_odds = odds;
  return With(std::move(changed));
}

CompiledGame CompiledGame::RealTime() const {
  Rules changed = rules();
  changed.pace.mode = PaceMode::kByTime;
  return With(std::move(changed));
}

CompiledGame CompiledGame::Silenced() const {
  Rules changed = rules();
  changed.detector.alarm_odds = std::numeric_limits<float>::infinity();
  changed.detector.kind = DetectorKind::kStyleFilter;
  changed.detector.find_unmet = false;
  return With(std::move(changed));
}

LabPlayer::LabPlayer(const CompiledGame& game, uint64_t seed) : game_(game), player_(seed) {
  player_.effects().news = &news_;
  player_.effects().choices = &choices_;
  // Any event lays the model out, which the first question needs.
  player_.Apply(session_, {.kind = Event::Kind::kRejected}, game_.edition());
}

void LabPlayer::Enter(uint32_t location, const Offer& available, std::span<const Placed> placed) {
  Event scene = SceneOffering(available, location, game_.symbols());
  for (const Placed& distraction : placed) scene.placed.push_back({.symbol = distraction.id});
  player_.Apply(session_, scene, game_.edition());
}

void LabPlayer::Act(int type, uint32_t distraction, std::optional<uint64_t> play_time_ms) {
  player_.Apply(
      session_,
      {.type = NameOf(type), .distraction = {.symbol = distraction}, .play_time_ms = play_time_ms},
      game_.edition());
}

void LabPlayer::Show(std::span<const size_t> items) {
  Event scene{.kind = Event::Kind::kScene};
  for (const size_t item : items) scene.content.push_back({.symbol = game_.content_ids()[item]});
  ApplyLogged(scene);
}

void LabPlayer::Take(int type, size_t item) {
  ApplyLogged({.type = NameOf(type), .content = {{.symbol = game_.content_ids()[item]}}});
}

void LabPlayer::ApplyLogged(const Event& event) {
  if (showings_ != nullptr) showings_->Add(session_, event, game_.edition(), player_.player());
  player_.Apply(session_, event, game_.edition());
}

void LabPlayer::Replay(const Choice& choice) {
  ReplayChoice(choice, game_.symbols(), game_.edition(), session_, player_);
}

void LabPlayer::EndSession() {
  player_.Apply(session_++, {.kind = Event::Kind::kEnd}, game_.edition());
}

void LabPlayer::RaiseAlarm() {
  player_.player().RaiseAlarm(player_.SessionWith(session_), game_.edition(), player_.effects());
}

}  // namespace playvane::lab
