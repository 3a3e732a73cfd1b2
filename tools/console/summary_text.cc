#include "tools/console/summary_text.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

using absl::StrCat;

std::string CountsText(const char* title, const char* heading, const char* unit,
                       const google::protobuf::RepeatedPtrField<v1::NameCount>& counts) {
  TextGrid grid = {{heading, unit}};
  for (const v1::NameCount& count : counts) grid.push_back({count.name(), StrCat(count.count())});
  return TitledTable(title, std::move(grid));
}

std::string IntervalText(bool present, const v1::Interval& interval) {
  if (!present) return "";
  return absl::StrFormat("%.2f [%.2f, %.2f]", interval.value(), interval.low(), interval.high());
}

std::string GroupsText(const v1::GetSummaryResponse& summary) {
  TextGrid grid = {{"GROUP", "PLAYERS", "ACTIONS PER SESSION", "RETURN RATE"}};
  for (const v1::GroupResult& group : summary.groups()) {
    grid.push_back({Word(group.group()), StrCat(group.players()),
                    IntervalText(group.has_actions_per_session(), group.actions_per_session()),
                    IntervalText(group.has_return_rate(), group.return_rate())});
  }
  if (summary.has_actions_per_session_difference()) {
    grid.push_back(
        {"difference", "", IntervalText(true, summary.actions_per_session_difference()),
         IntervalText(summary.has_return_rate_difference(), summary.return_rate_difference())});
  }
  return TitledTable("Groups, with 95% intervals", std::move(grid));
}

std::string ProbingText(const v1::Probing& probing) {
  const std::string table =
      TitledTable("Probing now", {{"PLAYING", "PROBED", "WAITING", "CAP"},
                                  {StrCat(probing.playing()), StrCat(probing.probed()),
                                   StrCat(probing.waiting()), StrCat(probing.cap())}});
  return probing.waiting() == 0
             ? table
             : table +
                   "Warning: a surge of shifts has reached the cap, so players wait their turn.\n";
}

std::string FullNameGroupsText(const v1::GetSummaryResponse& summary) {
  TextGrid grid = {{"KIND", "EXAMPLE", "NAMES"}};
  for (const v1::FullNameGroup& group : summary.full_name_groups()) {
    grid.push_back({group.kind(), group.example(), StrCat(group.count())});
  }
  return TitledTable("Too many names", std::move(grid)) +
         "Warning: further names like these are stored, but not counted or indexed.\n";
}

std::string ContentText(const v1::GetSummaryResponse& summary) {
  TextGrid grid = {{"ID", "SHOWN", "TAKEN", "RATE", "APPEAL", "FLAG"}};
  std::vector<v1::ContentUse> uses(summary.content().begin(), summary.content().end());
  std::ranges::stable_sort(uses, std::greater(), &v1::ContentUse::never_taken);
  for (const v1::ContentUse& use : uses) {
    grid.push_back({use.id(), StrCat(use.shown()), StrCat(use.taken()),
                    use.shown() == 0 ? ""
                                     : Percent(static_cast<double>(use.taken()) /
                                               static_cast<double>(use.shown())),
                    use.has_appeal() ? absl::StrFormat("%.2f", use.appeal()) : "",
                    use.never_taken() ? "never taken" : ""});
  }
  return TitledTable("Content", std::move(grid));
}

}  // namespace

std::string SummaryText(const v1::GetSummaryRequest& request,
                        const v1::GetSummaryResponse& summary) {
  const bool whole = request.label().empty();
  const v1::Totals& all = summary.totals();
  const TextGrid totals = {
      {"PLAYERS", "SESSIONS", "LIVE", "ACTIONS", "ALARMS", "CONFIRMED", "DISMISSED", "UNRESOLVED",
       "UNMET", "RECOVERING"},
      {whole ? StrCat(all.players()) : "", StrCat(all.sessions()), StrCat(all.live_sessions()),
       StrCat(all.actions()), StrCat(all.alarms()), StrCat(all.confirmed()),
       StrCat(all.dismissed()), StrCat(all.unresolved()), StrCat(all.unmet()),
       StrCat(all.recovering())}};
  TextGrid flows = {{"FROM", "TO", "SHIFTS"}};
  for (const v1::Flow& flow : summary.flows()) {
    flows.push_back({flow.from_type(), flow.to_type(), StrCat(flow.count())});
  }
  TextGrid uses = {{"ID", "TYPE", "PLACED", "TAKEN", "RATE", "FLAG"}};
  for (const v1::DistractionUse& use : summary.distractions()) {
    const double rate =
        static_cast<double>(use.taken()) / static_cast<double>(std::max<uint64_t>(use.placed(), 1));
    uses.push_back({use.id(), use.type(), StrCat(use.placed()), StrCat(use.taken()),
                    use.placed() == 0 ? "" : Percent(rate), Word(use.flag())});
  }
  TextGrid rejections = {{"TIME", "PLAYER", "SESSION", "SEQ", "REASON"}};
  for (const v1::RejectedEvent& event : summary.recent_rejections()) {
    rejections.push_back({TimeText(event.time()), event.player_id(), event.session_id(),
                          StrCat(event.seq()), event.reason()});
  }
  std::vector<std::string> parts = {
      TitledTable(StrCat("Game ", request.game(), whole ? "" : ", with ", request.label()), totals),
      ProbingText(summary.probing())};
  if (summary.max_lag_ms() >= 1000) {
    parts.front() +=
        StrCat("These figures may be up to ", summary.max_lag_ms() / 1000, " s old.\n");
  }
  if (!summary.full_name_groups().empty()) parts.push_back(FullNameGroupsText(summary));
  if (whole) parts.push_back(CountsText("Favorites", "TYPE", "PLAYERS", summary.favorites()));
  parts.push_back(TitledTable("Confirmed shifts", flows));
  parts.push_back(
      CountsText("Alarms by location", "LOCATION", "ALARMS", summary.shift_locations()));
  parts.push_back(TitledTable("Distractions", uses));
  if (!summary.content().empty()) parts.push_back(ContentText(summary));
  if (!summary.unknown_content().empty())
    parts.push_back(
        CountsText("Content that the definition lacks", "ID", "EVENTS", summary.unknown_content()));
  if (whole) parts.push_back(GroupsText(summary));
  parts.push_back(CountsText("Labels", "LABEL", "SESSIONS", summary.labels()));
  parts.push_back(CountsText("Unmapped types", "TYPE", "ACTIONS", summary.unmapped_types()));

  parts.push_back(TitledTable("Recent rejections", rejections));
  return absl::StrJoin(parts, "\n");
}

}  // namespace playvane
