#include "tools/console/summary_text.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text/quoting.h"
#include "server/games/time_span.h"
#include "tools/console/experiment_text.h"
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

std::string PlayTimeText(double seconds) {
  return seconds < 3600 ? absl::StrFormat("%.1f min", seconds / 60)
                        : absl::StrFormat("%.1f h", seconds / 3600);
}

std::string TotalsText(const v1::GetSummaryRequest& request, const v1::Totals& all) {
  std::string title = "Game " + request.game();
  if (!request.label().empty()) title += ", with " + request.label();
  // Counts are kept by the day, so the title names the first and the last that they cover.
  const TimeSpan span = TimeSpan::Parse("", request.since(), request.until()).value_or(TimeSpan());
  const auto day = [](int64_t ms) { return DateText(absl::FromUnixMillis(ms)); };
  if (!request.since().empty()) title += ", since " + day(span.since_ms);
  if (!request.until().empty()) title += ", until " + day(span.until_ms - 1);
  return StrCat(
      TitledTable(title, {{"PLAYERS", "NEW", "SESSIONS", "LIVE", "ACTIONS", "PLAY TIME"},
                          {StrCat(all.players()), StrCat(all.new_players()), StrCat(all.sessions()),
                           StrCat(all.live_sessions()), StrCat(all.actions()),
                           PlayTimeText(all.play_seconds())}}),
      "\n",
      TitledTable("Shifts",
                  {{"SHIFTED PLAYERS", "ALARMS", "CONFIRMED", "DISMISSED", "UNRESOLVED", "UNMET",
                    "RECOVERING"},
                   {StrCat(all.shifted_players()), StrCat(all.alarms()), StrCat(all.confirmed()),
                    StrCat(all.dismissed()), StrCat(all.unresolved()), StrCat(all.unmet()),
                    StrCat(all.recovering())}}),
      all.shifted_players(), " of ", Counted(all.players(), "player"), " had a confirmed shift.\n");
}

std::string MetricTotalsText(const v1::GetSummaryResponse& summary) {
  TextGrid grid = {{"METRIC", "TOTAL", "EVENTS"}};
  for (const v1::MetricTotal& metric : summary.metric_totals()) {
    grid.push_back({metric.name(), AmountText(metric.sum()), StrCat(metric.events())});
  }
  return TitledTable("Metrics", std::move(grid));
}

std::string DaysText(const v1::GetSummaryResponse& summary) {
  TextGrid grid = {{"DATE", "PLAYERS", "NEW", "SESSIONS", "ACTIONS", "PLAY TIME", "SHIFTED PLAYERS",
                    "ALARMS", "CONFIRMED"}};
  for (const v1::MetricTotal& metric : summary.metric_totals()) grid[0].push_back(metric.name());
  for (const v1::Day& day : summary.days()) {
    const v1::Totals& totals = day.totals();
    grid.push_back({day.date(), StrCat(totals.players()), StrCat(totals.new_players()),
                    StrCat(totals.sessions()), StrCat(totals.actions()),
                    PlayTimeText(totals.play_seconds()), StrCat(totals.shifted_players()),
                    StrCat(totals.alarms()), StrCat(totals.confirmed())});
    std::map<std::string, double> sums;
    for (const v1::MetricTotal& metric : day.metric_totals()) sums[metric.name()] = metric.sum();
    for (const v1::MetricTotal& metric : summary.metric_totals()) {
      grid.back().push_back(AmountText(sums[metric.name()]));
    }
  }
  return TitledTable("Days, in UTC", std::move(grid));
}

std::string DailyFavoritesText(const v1::GetSummaryResponse& summary) {
  std::map<std::string, size_t> columns;
  for (const v1::Day& day : summary.days()) {
    for (const v1::NameCount& favorite : day.favorites()) columns.try_emplace(favorite.name());
  }
  TextGrid grid = {{"DATE"}};
  for (auto& [type, column] : columns) {
    column = grid[0].size();
    grid[0].push_back(type);
  }
  for (const v1::Day& day : summary.days()) {
    std::vector<std::string>& row = grid.emplace_back(1 + columns.size(), "0");
    row[0] = day.date();
    for (const v1::NameCount& favorite : day.favorites())
      row[columns.at(favorite.name())] = StrCat(favorite.count());
  }
  return TitledTable("Players by their favorite at each day's end", std::move(grid));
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
  const bool spanned = !request.since().empty() || !request.until().empty();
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
  std::vector<std::string> parts = {TotalsText(request, summary.totals())};
  if (summary.max_lag_ms() >= 1000) {
    parts.front() +=
        StrCat("These figures may be up to ", summary.max_lag_ms() / 1000, " s old.\n");
  }
  if (!summary.metric_totals().empty()) parts.push_back(MetricTotalsText(summary));
  if (request.by_day()) {
    parts.push_back(DaysText(summary));
    parts.push_back(DailyFavoritesText(summary));
  }
  if (!summary.shared_ids().empty()) {
    parts.push_back(CountsText("Shared ids", "PLAYER", "SESSIONS", summary.shared_ids()) +
                    SharedIdWarning());
  }
  parts.push_back(ExperimentText(request, summary));
  parts.push_back(ProbingText(summary.probing()));
  if (!summary.full_name_groups().empty()) parts.push_back(FullNameGroupsText(summary));
  parts.push_back(
      CountsText("Favorites", "TYPE", spanned ? "PLAYER DAYS" : "PLAYERS", summary.favorites()));
  parts.push_back(TitledTable("Confirmed shifts", flows));
  parts.push_back(CountsText("Confirmed shifts by location", "LOCATION", "SHIFTS",
                             summary.confirmed_locations()));
  parts.push_back(
      CountsText("Alarms by location", "LOCATION", "ALARMS", summary.shift_locations()));
  parts.push_back(TitledTable("Distractions", uses));
  if (!summary.unknown_distractions().empty())
    parts.push_back(CountsText("Distractions that the definition lacks", "ID", "EVENTS",
                               summary.unknown_distractions()));
  if (!summary.content().empty()) parts.push_back(ContentText(summary));
  if (!summary.unknown_content().empty())
    parts.push_back(
        CountsText("Content that the definition lacks", "ID", "EVENTS", summary.unknown_content()));
  parts.push_back(CountsText("Labels", "LABEL", "SESSIONS", summary.labels()));
  parts.push_back(CountsText("Unmapped types", "TYPE", "ACTIONS", summary.unmapped_types()));

  parts.push_back(TitledTable("Recent rejections", rejections));
  return absl::StrJoin(parts, "\n");
}

}  // namespace playvane
