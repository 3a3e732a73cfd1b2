#include "client/replay/replay_report.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text/quoting.h"
#include "client/replay/report_phrases.h"
#include "nlohmann/json.hpp"

namespace playvane {
namespace {

constexpr size_t kShiftsShown = 10;

const char* OutcomeWord(const v1::Shift& shift) {
  if (shift.outcome() == v1::OUTCOME_CONFIRMED) return "confirmed";
  if (shift.outcome() == v1::OUTCOME_DISMISSED) return "dismissed";
  return shift.outcome() == v1::OUTCOME_UNRESOLVED ? "unresolved" : "open";
}

std::vector<std::string> ReplayNotes(const ActionLog& log, const ReplayResult& result) {
  std::vector<std::string> notes = log.notes;
  if (!result.game.unmapped_types.empty()) notes.push_back(DescribeUnmapped(result.game));
  return notes;
}

std::string DescribeShifts(std::vector<v1::Shift> shifts) {
  if (shifts.empty()) return "Shifts:   none\n";
  std::set<std::string> players;
  std::map<std::string, int> outcomes;
  for (const v1::Shift& shift : shifts) {
    players.insert(shift.player_id());
    ++outcomes[OutcomeWord(shift)];
  }
  std::string text =
      absl::StrCat("Shifts:   ", shifts.size(), " in ", Counted(players.size(), "player"), " (",
                   absl::StrJoin(outcomes, ", ",
                                 [](std::string* out, const auto& outcome) {
                                   absl::StrAppend(out, outcome.second, " ", outcome.first);
                                 }),
                   ")\n");
  std::stable_partition(shifts.begin(), shifts.end(), [](const v1::Shift& shift) {
    return shift.outcome() == v1::OUTCOME_CONFIRMED;
  });
  for (size_t i = 0; i < std::min(shifts.size(), kShiftsShown); ++i) {
    const v1::Shift& shift = shifts[i];
    const std::string change =
        shift.from_type() == shift.to_type() ? "still " : Printable(shift.from_type()) + " -> ";
    absl::StrAppendFormat(&text, "  %s at action %d (session %s): %s%s, %s\n",
                          Printable(shift.player_id()), shift.action_index(),
                          Printable(shift.session_id()), change, Printable(shift.to_type()),
                          OutcomeWord(shift));
  }
  if (shifts.size() > kShiftsShown) {
    absl::StrAppend(&text, "  and ", shifts.size() - kShiftsShown, " more, which --json lists\n");
  }
  return text;
}

}  // namespace

std::string ReplayReportText(const ActionLog& log, const ReplayOptions& options,
                             const ReplayResult& result) {
  std::vector<std::string> columns;
  for (const ColumnRole role : kColumnRoles) {
    const auto taken = log.columns_taken.find(RoleName(role));
    if (taken == log.columns_taken.end()) continue;
    columns.push_back(absl::StrCat(taken->first, "=", Printable(taken->second)));
  }
  std::string text = absl::StrCat(
      "Columns:  ", log.exported.empty() ? absl::StrJoin(columns, ", ") : "those of an export",
      "\nLog:      ", Counted(log.rows, "row"), ", ", Counted(log.players.size(), "player"), ", ",
      Counted(result.sessions, "session"), ", ", Counted(log.types.size(), "action type"),
      "\nGame:     ", Printable(options.game),
      result.game.defined ? ", defined from the log\n" : ", already defined\n");
  text += EventLines(result.sent);
  text += DescribeShifts(result.shifts);
  for (const std::string& note : ReplayNotes(log, result)) {
    absl::StrAppend(&text, "Note:     ", note, "\n");
  }
  return text;
}

std::string ReplayReportJson(const ActionLog& log, const ReplayOptions& options,
                             const ReplayResult& result) {
  using Json = nlohmann::ordered_json;
  Json columns = Json::object();
  for (const ColumnRole role : kColumnRoles) {
    const auto taken = log.columns_taken.find(RoleName(role));
    if (taken != log.columns_taken.end()) columns[taken->first] = taken->second;
  }
  Json problems = Json::array();
  for (const sdk::Problem& problem : result.sent.problems)
    problems.push_back(DescribeProblem(problem));
  Json shifts = Json::array();
  for (const v1::Shift& shift : result.shifts) {
    shifts.push_back({{"playerId", shift.player_id()},
                      {"sessionId", shift.session_id()},
                      {"seq", shift.seq()},
                      {"actionIndex", shift.action_index()},
                      {"fromType", shift.from_type()},
                      {"toType", shift.to_type()},
                      {"outcome", OutcomeWord(shift)}});
  }
  const Json report = {{"game", options.game},
                       {"definedGame", result.game.defined},
                       {"columns", columns},
                       {"rows", log.rows},
                       {"players", log.players.size()},
                       {"sessions", result.sessions},
                       {"accepted", result.sent.events.accepted},
                       {"duplicates", result.sent.events.duplicates},
                       {"rejected", result.sent.events.rejected + result.sent.events.dropped},
                       {"seconds", result.sent.elapsed.count()},
                       {"unmappedTypes", result.game.unmapped_types},
                       {"notes", ReplayNotes(log, result)},
                       {"problems", problems},
                       {"shifts", shifts}};
  return report.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

}  // namespace playvane
