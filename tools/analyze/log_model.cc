#include "tools/analyze/log_model.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text/name_match.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "server/games/definition.h"
#include "server/games/ids.h"
#include "server/games/profile_message.h"
#include "server/players/wire_event.h"

namespace playvane {

absl::StatusOr<std::unique_ptr<LogModel>> LogModel::Build(const ActionLog& log,
                                                          const v1::PutGameRequest& definition) {
  PV_TRY(CheckDefinition(definition.game()));
  PV_TRY(CheckProfile(definition.profile()));
  std::unique_ptr<LogModel> model(new LogModel(log));

  model->edition_ = std::make_unique<Edition>(definition.game(), model->vocabulary_);
  model->NumberNames();
  model->ranked_types_ = RankedTypes(log, model->types_, model->vocabulary_);
  const auto preferable = [&](const Name& type) {
    return model->edition_->Slot(type.symbol) != kNeutral;
  };
  if (!log.types.empty() && std::ranges::none_of(model->types_, preferable)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "none of its action types is in the log, whose commonest is ", Quoted(TypesByUse(log)[0])));
  }

  v1::Profile profile = definition.profile();
  if (!definition.has_profile()) {
    PV_ASSIGN(profile, model->Fit());
  }
  profile.clear_version();
  if (profile.ByteSizeLong() > 0) profile.set_version(1);
  model->edition_ =
      std::make_unique<Edition>(definition.game(), model->vocabulary_, std::move(profile));
  return model;
}

void LogModel::NumberNames() {
  const v1::Game& game = edition_->record().game();
  absl::flat_hash_map<std::string, uint32_t> any_case;
  for (const auto* types : {&game.action_types(), &game.neutral_types()}) {
    for (const std::string& type : *types) {
      any_case.try_emplace(NameKey(type), edition_->TypeSymbol(type));
    }
  }
  const auto type_named = [&](const std::string& type) {
    const auto it = any_case.find(NameKey(type));
    return edition_->TypeSymbol(type) == 0 && it != any_case.end()
               ? Name{.symbol = it->second}
               : vocabulary_.Learn(NameKind::kType, type);
  };
  for (const std::string& type : log_.types) types_.push_back(type_named(type));
  for (const std::vector<std::string>& offer : log_.offers) {
    std::ranges::transform(offer, std::back_inserter(offers_.emplace_back()), type_named);
  }
  for (const std::string& location : log_.locations) {
    locations_.push_back(location.empty() ? Name()
                                          : vocabulary_.Learn(NameKind::kLocation, location));
  }
  for (const ExportedEvent& event : log_.exported) {
    std::span<const ExportedEvent>& run = exported_[event.player_id];
    run = {run.empty() ? &event : run.data(), run.size() + 1};
  }
}

void LogModel::ForEachEvent(size_t index, Visitor visit) const {
  const PlayerLog& player = log_.players[index];
  if (const auto it = exported_.find(player.id); it != exported_.end()) {
    for (const ExportedEvent& entry : it->second) {
      visit(StableHash(entry.session_id),
            entry.lost > 0 ? Event{.kind = Event::Kind::kLost, .number = entry.lost}
                           : ReadWireEvent(entry.wire, *edition_, vocabulary_));
    }
    return;
  }
  Event action;
  Event scene{.kind = Event::Kind::kScene};
  for (const LoggedAction& row : player.actions) {
    action.type = types_[row.type];
    action.location = locations_[row.location];
    action.play_time_ms = PlayTimeOf(log_, row);
    for (const RowEvent event : EventsOfRow(row)) {
      if (event == RowEvent::kScene) {
        scene.location = action.location;
        scene.available.assign(offers_[row.offer].begin(), offers_[row.offer].end());
      }
      visit(row.session, event == RowEvent::kScene ? scene : action);
    }
  }
}

absl::StatusOr<Traces> LogModel::Sample() const {
  std::vector<TraceSource> sources;
  sources.reserve(log_.players.size());
  for (const PlayerLog& player : log_.players)
    sources.push_back({player.id, player.actions.size()});
  const auto read = [&](size_t index, uint64_t /*events*/, auto begin) {
    TraceBuilder& trace = begin(/*whole=*/true);
    ForEachEvent(index,
                 [&](Id session, const Event& event) { trace.Add(session, /*seq=*/0, event); });
    return absl::OkStatus();
  };
  return GatherTraces(*edition_, vocabulary_, sources, read);
}

absl::StatusOr<v1::Profile> LogModel::Fit() const {
  PV_ASSIGN(const Traces traces, Sample());
  return FitToTraces(*edition_, traces).value_or(v1::Profile());
}

ScratchPlayer LogModel::NewPlayer(size_t index) const {
  return ScratchPlayer(PlayerSeed(edition_->record().game().id(), log_.players[index].id));
}

}  // namespace playvane
