// Steps that several of the engine's tests take, in the game "town".
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/server/engine/rig.h"

namespace playvane {

// An EngineOptions::clock_speed at which retention believes the rig's clock at once.
inline constexpr double kAnyJump = std::numeric_limits<double>::infinity();

template <typename Request>
Request Naming(const std::string& player, const std::string& more = "") {
  return FromText<Request>(absl::StrCat("game: 'town' player_id: '", player, "' ", more));
}

inline void PlayAShift(Rig& rig, const std::string& player, const std::string& session) {
  std::vector<v1::Event> events = Actions("talk", 100);
  events.resize(112, ActionEvent("read"));
  rig.Send(Entry(player, session, 1, events));
}

inline v1::GetSummaryResponse SummaryNow(Rig& rig, const std::string& more = "") {
  EXPECT_TRUE(rig.engine().Checkpoint().ok());
  return rig.queries().GetSummary(FromText<v1::GetSummaryRequest>("game: 'town' " + more)).value();
}

inline v1::Totals TotalsNow(Rig& rig, const std::string& more = "") {
  return SummaryNow(rig, more).totals();
}

inline void RollOut(Rig& rig, const std::string& rollout) {
  v1::Game game = TownGame();
  *game.mutable_rollout() = FromText<v1::Rollout>(rollout);
  EXPECT_TRUE(rig.Put(game).ok());
}

// A whole session, on a platform, with a purchase if `revenue` is not zero.
inline v1::SessionEvents WholeSession(const std::string& player, const std::string& session,
                                      int actions, double revenue = 0,
                                      const std::string& platform = "pc") {
  std::vector<v1::Event> events = Actions("talk", actions);
  events.insert(events.begin(),
                FromText<v1::Event>("start {labels {key: 'on' value: '" + platform + "'}}"));
  if (revenue != 0)
    events.push_back(
        FromText<v1::Event>(absl::StrCat("metric {name: 'revenue' value: ", revenue, "}")));
  events.push_back(EndEvent());
  return Entry(player, session, 1, events);
}

inline v1::MeasureResult MeasureNamed(const v1::GetSummaryResponse& summary,
                                      const std::string& name) {
  for (const auto* list : {&summary.measures(), &summary.metrics()}) {
    for (const v1::MeasureResult& measure : *list) {
      if (measure.name() == name) return measure;
    }
  }
  ADD_FAILURE() << "no measure is named " << name;
  return {};
}

inline v1::ExportPlayerResponse WholeExport(Rig& rig, const std::string& player,
                                            int* pages = nullptr) {
  auto request = Naming<v1::ExportPlayerRequest>(player);
  v1::ExportPlayerResponse all;
  do {
    const v1::ExportPlayerResponse page = rig.queries().ExportPlayer(request).value();
    request.set_page_token(page.next_page_token());
    all.MergeFrom(page);
    if (pages != nullptr) ++*pages;
  } while (!request.page_token().empty());
  return all;
}

template <typename Runs>
size_t EventsIn(const Runs& runs) {
  size_t events = 0;
  for (const v1::ExportedRun& run : runs) events += run.events_size();
  return events;
}

inline v1::ExportResponse Pull(Rig& rig, const char* kind) {
  return rig.Export(FromText<v1::ExportRequest>(absl::StrCat("game: 'town' kind: ", kind))).value();
}

inline v1::Game Retaining(const std::string& days) {
  v1::Game game = TownGame();
  *game.mutable_retention() = FromText<v1::Retention>(days);
  return game;
}

}  // namespace playvane
