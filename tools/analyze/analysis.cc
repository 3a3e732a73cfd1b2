#include "tools/analyze/analysis.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/replay/report_phrases.h"
#include "client/terminal/printable.h"
#include "server/games/definition.h"
#include "server/model/preferences/profile_fit.h"
#include "tools/analyze/verdict.h"

namespace playvane {
namespace {

using analysis::v1::Analysis;
using analysis::v1::Finding;

// analysis.proto states these.
constexpr size_t kListedLocations = 50;
constexpr int64_t kSameShiftActions = 50;
constexpr size_t kReportedFindings = 2'000;
constexpr size_t kReportedTimelines = 40;

constexpr size_t kTypesInANote = 5;

template <typename Key>
std::vector<std::pair<Key, uint32_t>> Commonest(const std::map<Key, uint32_t>& counts) {
  std::vector<std::pair<Key, uint32_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<Key, uint32_t>::second);
  return ranked;
}

void CountTypes(const LogModel& model, const Verdicts& verdicts, Analysis& analysis) {
  const ActionLog& log = model.log();
  const Edition& edition = model.edition();
  std::vector<uint32_t> uses(log.types.size());
  for (const PlayerLog& player : log.players) {
    for (const LoggedAction& action : player.actions) ++uses[action.type];
    analysis.set_events(analysis.events() + player.actions.size());
  }
  std::array<uint32_t, kNeutral + 1> favorites{};
  for (const uint8_t slot : verdicts.favorites) ++favorites.at(slot);
  std::map<std::pair<std::string, uint32_t>, uint32_t> named;
  for (uint32_t type = 0; type < uses.size(); ++type) {
    const uint32_t symbol = model.TypeSymbol(type);
    const std::string name(symbol != 0 ? model.vocabulary().Text({.symbol = symbol})
                                       : log.types[type]);
    if (uses[type] > 0) named[{name, symbol}] += uses[type];
  }

  std::vector<std::string> left_out;
  uint64_t left_out_actions = 0;
  for (const auto& [type, actions] : Commonest(named)) {
    const auto& [name, symbol] = type;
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

void CountAlarms(Analysis& analysis) {
  std::map<std::pair<std::string, std::string>, uint32_t> moves;
  std::map<std::string, uint32_t> locations;
  std::set<absl::string_view> players;
  for (const Finding& finding : analysis.shifts()) {
    players.insert(finding.player_id());
    if (!finding.location().empty()) ++locations[finding.location()];
    if (finding.outcome() == v1::OUTCOME_CONFIRMED) {
      ++moves[{finding.from_type(), finding.to_type()}];
    }
  }
  analysis.set_shifted_players(players.size());
  for (const auto& [types, count] : Commonest(moves)) {
    analysis::v1::Move& move = *analysis.add_moves();
    move.set_from_type(types.first);
    move.set_to_type(types.second);
    move.set_count(count);
  }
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
  CountAlarms(analysis);
  *analysis.mutable_verdict() = VerdictOf(verdicts.changes, verdicts.judged_players);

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

analysis::v1::Comparison Compare(const LogModel& first, const Verdicts& first_verdicts,
                                 const LogModel& second, const Verdicts& second_verdicts) {
  analysis::v1::Comparison comparison;
  comparison.set_alarms(second_verdicts.alarms.size());
  std::vector<int64_t> delays;
  auto old = first_verdicts.alarms.begin();
  const auto old_end = first_verdicts.alarms.end();
  for (const Finding& alarm : second_verdicts.alarms) {
    const auto delay = [&] { return int64_t{alarm.action_index()} - old->action_index(); };
    const auto same_player = [&] {
      return old != old_end && old->player_id() == alarm.player_id();
    };
    while (same_player() ? delay() > kSameShiftActions
                         : old != old_end && old->player_id() < alarm.player_id()) {
      *comparison.add_lost() = *old++;
    }
    if (same_player() && delay() >= -kSameShiftActions) {
      delays.push_back(delay());
      ++old;
    } else {
      *comparison.add_gained() = alarm;
    }
  }
  comparison.mutable_lost()->Add(old, old_end);
  comparison.set_shared(delays.size());
  std::ranges::sort(delays);
  if (!delays.empty()) comparison.set_median_delay(static_cast<int>(delays[delays.size() / 2]));

  uint32_t changed = 0;
  for (size_t i = 0; i < first_verdicts.favorites.size(); ++i) {
    changed += first.edition().TypeName(first_verdicts.favorites[i]) !=
               second.edition().TypeName(second_verdicts.favorites[i]);
  }
  comparison.set_changed_favorites(changed);
  return comparison;
}

analysis::v1::Report ReportOf(const LogModel& model, Analysis analysis) {
  analysis::v1::Report report;
  report.set_alarms(analysis.shifts_size());
  KeepStrongest(*analysis.mutable_shifts(), kReportedFindings);
  if (analysis.has_comparison()) {
    analysis::v1::Comparison& comparison = *analysis.mutable_comparison();
    report.set_gained(comparison.gained_size());
    report.set_lost(comparison.lost_size());
    KeepStrongest(*comparison.mutable_gained(), kReportedFindings);
    KeepStrongest(*comparison.mutable_lost(), kReportedFindings);
  }

  const std::vector<PlayerLog>& players = model.log().players;
  std::map<size_t, Strength> strongest;
  for (const Finding& finding : analysis.shifts()) {
    const auto it = std::ranges::lower_bound(players, finding.player_id(), {}, &PlayerLog::id);
    Strength& strength = strongest[it - players.begin()];
    strength = std::max(strength, StrengthOf(finding));
  }
  std::vector<std::pair<size_t, Strength>> ranked(strongest.begin(), strongest.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<size_t, Strength>::second);
  ranked.resize(std::min(ranked.size(), kReportedTimelines));
  for (const auto& [index, strength] : ranked) *report.add_timelines() = TimelineOf(model, index);
  *report.mutable_analysis() = std::move(analysis);
  return report;
}

}  // namespace playvane
