#include "tools/analyze/analysis.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text/quoting.h"
#include "client/replay/report_phrases.h"
#include "server/games/definition.h"
#include "server/model/preferences/profile_fit.h"
#include "tools/analyze/population/mix_over_time.h"
#include "tools/analyze/population/styles.h"
#include "tools/analyze/verdict.h"

namespace playvane {
namespace {

using analysis::v1::Analysis;
using analysis::v1::Finding;

// analysis.proto states it.
constexpr size_t kListedLocations = 50;

constexpr size_t kTypesInANote = 5;

template <typename Key>
std::vector<std::pair<Key, uint32_t>> Commonest(const std::map<Key, uint32_t>& counts) {
  std::vector<std::pair<Key, uint32_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<Key, uint32_t>::second);
  return ranked;
}

void CountTypes(const LogModel& model, const Verdicts& verdicts, Analysis& analysis) {
  const Edition& edition = model.edition();
  std::array<uint32_t, kNeutral + 1> favorites{};
  for (const uint8_t slot : verdicts.favorites) ++favorites.at(slot);

  std::vector<std::string> left_out;
  uint64_t left_out_actions = 0;
  for (const auto& [name, symbol, actions] : model.types().all()) {
    analysis.set_events(analysis.events() + actions);
    analysis::v1::TypeUse& use = *analysis.add_types();
    use.set_name(name);
    use.set_actions(actions);
    use.set_neutral(edition.Slot(symbol) == kNeutral);
    if (!use.neutral()) use.set_favorite_of(favorites.at(edition.Slot(symbol)));
    if (edition.Names(symbol)) continue;
    left_out.push_back(Quoted(name));
    left_out_actions += actions;
  }
  if (left_out.empty()) return;
  const std::string count = Counted(left_out.size(), "type");
  if (left_out.size() > kTypesInANote) {
    left_out.resize(kTypesInANote);
    left_out.emplace_back("and others");
  }
  const bool full = edition.record().game().action_types_size() == kMaxTypes;
  analysis.add_notes(absl::StrCat(full ? absl::StrCat("A game has at most ", kMaxTypes,
                                                      " action types, so the most used were kept.")
                                       : "The definition does not name every type in the log.",
                                  " Taken as neutral: ", count, " with ",
                                  Counted(left_out_actions, "action"), " (",
                                  absl::StrJoin(left_out, ", "), ")."));
}

using MoveCounts = std::map<std::pair<std::string, std::string>, uint32_t>;

void ListMoves(const MoveCounts& counts,
               google::protobuf::RepeatedPtrField<analysis::v1::Move>& moves) {
  for (const auto& [types, count] : Commonest(counts)) {
    analysis::v1::Move& move = *moves.Add();
    move.set_from_type(types.first);
    move.set_to_type(types.second);
    move.set_count(count);
  }
}

void CountAlarms(Analysis& analysis) {
  MoveCounts moves;
  MoveCounts trades;
  std::map<std::string, uint32_t> locations;
  std::set<absl::string_view> players;
  for (const Finding& finding : analysis.shifts()) {
    players.insert(finding.player_id());
    if (!finding.location().empty()) ++locations[finding.location()];
    const analysis::v1::CountedChange& counted = finding.counted();
    if (!counted.fell().empty() && !counted.rose().empty())
      ++trades[{counted.fell(), counted.rose()}];
    analysis.set_dismissed(analysis.dismissed() + (finding.outcome() == v1::OUTCOME_DISMISSED));
    if (finding.outcome() != v1::OUTCOME_CONFIRMED) continue;
    ++moves[{finding.from_type(), finding.to_type()}];
    analysis.set_confirmed(analysis.confirmed() + 1);
    analysis.set_new_favorites(analysis.new_favorites() +
                               (finding.from_type() != finding.to_type()));
  }
  analysis.set_shifted_players(players.size());
  ListMoves(moves, *analysis.mutable_moves());
  ListMoves(trades, *analysis.mutable_trades());
  for (const auto& [name, count] : Commonest(locations)) {
    if (analysis.shift_locations_size() == kListedLocations) break;
    analysis::v1::Count& location = *analysis.add_shift_locations();
    location.set_name(name);
    location.set_count(count);
  }
}

}  // namespace

Analysis Summarize(const LogModel& model, const Verdicts& verdicts) {
  const ActionLog& log = model.log();
  const Edition& edition = model.edition();
  Analysis analysis;
  analysis.set_players(log.players.size());
  analysis.set_sessions(verdicts.sessions);
  analysis.set_watched_players(verdicts.watched_players);
  *analysis.mutable_shifts() = verdicts.alarms;
  for (const std::string& file : log.files) analysis.add_files(Printable(file));
  analysis.mutable_columns()->insert(log.columns_taken.begin(), log.columns_taken.end());
  analysis.set_bad_rows(log.bad_rows);
  analysis.mutable_bad_row_examples()->Add(log.bad_row_examples.begin(),
                                           log.bad_row_examples.end());
  analysis.mutable_notes()->Add(log.notes.begin(), log.notes.end());
  CountTypes(model, verdicts, analysis);
  CountStyles(log, model.types(), verdicts, analysis);
  *analysis.mutable_mix_over_time() = CountMixOverTime(log, model.types(), verdicts.alarms);
  CountAlarms(analysis);
  *analysis.mutable_verdict() =
      VerdictOf(verdicts.changes, verdicts.judged_players,
                LikelyRenames(log, model.types(), analysis.mix_over_time()));

  if (edition.rules().detector.kind != DetectorKind::kStyleFilter) return analysis;
  analysis.set_expected_false_alarms(static_cast<double>(verdicts.watched_actions) / 1000 *
                                     FalseAlarmBudget(edition.record().game()));
  if (edition.profile().version() == 0) {
    analysis.add_notes(absl::StrCat("A profile needs ", kFitLeastActions,
                                    " actions, so none was fitted. Without one, real play raises "
                                    "more false alarms than expected."));
  }
  return analysis;
}

}  // namespace playvane
