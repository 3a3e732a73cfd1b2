// `playvane sessions`, `shifts` and `player`.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/try.h"
#include "client/logs/log_values.h"
#include "client/terminal/printable.h"
#include "nlohmann/json.hpp"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

using absl::StrCat;

constexpr absl::Duration kFollowPause = absl::Milliseconds(500);

// Each list uses the filters that its request has. An empty one selects everything.
struct ListFlags {
  ConsoleOptions options;
  std::string player;
  // These three name values of enums, as Word does.
  std::string status;
  std::string phase;
  std::vector<std::string> outcomes;
  std::string type;
  std::string favorite;
  // A date as in a log, or a time ago such as "90m".
  std::string since;
  std::string until;
  // As in "build=1.2".
  std::string label;
  bool include_test = false;
  bool unmet = false;
  bool oldest_first = false;
  bool follow = false;
  // The most rows, or zero for all. By default kDefaultListLimit, and all when following.
  std::optional<int64_t> limit;
};

absl::Status ParseMoment(const char* flag, const std::string& text,
                         google::protobuf::Timestamp& into) {
  absl::Time time;
  if (const std::optional<LogTime> date = ParseLogTime(text); date && date->is_date) {
    time = absl::FromUnixMicros(date->micros);
  } else if (absl::Duration ago; absl::ParseDuration(text, &ago) && ago >= absl::ZeroDuration()) {
    time = std::max(absl::Now() - ago, absl::UnixEpoch());
  } else {
    return absl::InvalidArgumentError(
        StrCat(flag, " ", Quoted(text),
               " is not a date such as 2024-01-31T18:05:00Z, or a time ago such as 90m or 48h"));
  }
  const timespec parts = absl::ToTimespec(time);
  into.set_seconds(parts.tv_sec);
  into.set_nanos(static_cast<int32_t>(parts.tv_nsec));
  return absl::OkStatus();
}

// Fills in what every list's request has.
template <typename Request>
absl::Status Scope(Console& console, const ListFlags& flags, Request& request) {
  request.set_include_test(flags.include_test);
  if (!flags.since.empty()) PV_TRY(ParseMoment("--since", flags.since, *request.mutable_since()));
  if (!flags.until.empty()) PV_TRY(ParseMoment("--until", flags.until, *request.mutable_until()));
  return console.Address(request);
}

template <typename Request, typename Response>
absl::StatusOr<Response> Fetch(Console& console, const char* method, const ListFlags& flags,
                               Request request, int (Response::*size)() const) {
  PV_TRY(Scope(console, flags, request));
  return console.List(method, request, flags.limit.value_or(kDefaultListLimit), size);
}

absl::StatusOr<v1::ListSessionsResponse> FetchSessions(Console& console, const ListFlags& flags) {
  v1::ListSessionsRequest request;
  request.set_player_id(flags.player);
  request.set_label(flags.label);
  request.set_status(FromWord<v1::SessionStatus>(flags.status));
  request.set_phase(FromWord<v1::Phase>(flags.phase));
  return Fetch(console, "ListSessions", flags, request, &v1::ListSessionsResponse::sessions_size);
}

v1::ListShiftsRequest ShiftsRequest(const ListFlags& flags) {
  v1::ListShiftsRequest request;
  request.set_player_id(flags.player);
  request.set_label(flags.label);
  request.set_type(flags.type);
  request.set_include_unmet(flags.unmet);
  request.set_newest_first(!flags.oldest_first);
  for (const std::string& word : flags.outcomes) request.add_outcomes(FromWord<v1::Outcome>(word));
  return request;
}

absl::StatusOr<v1::ListShiftsResponse> FetchShiftList(Console& console, const ListFlags& flags) {
  return Fetch(console, "ListShifts", flags, ShiftsRequest(flags),
               &v1::ListShiftsResponse::shifts_size);
}

// --follow reads the Export method, which has no filters, so it applies them here.
bool Selects(const v1::ListShiftsRequest& filter, const v1::Shift& shift) {
  const absl::Time time = TimeOf(shift.alarm_time());
  return (filter.include_unmet() || shift.kind() != v1::SHIFT_KIND_UNMET) &&
         (filter.outcomes().empty() || absl::c_linear_search(filter.outcomes(), shift.outcome())) &&
         (filter.type().empty() || filter.type() == shift.from_type() ||
          filter.type() == shift.to_type()) &&
         (filter.player_id().empty() || filter.player_id() == shift.player_id()) &&
         (!filter.has_since() || time >= TimeOf(filter.since())) &&
         (!filter.has_until() || time < TimeOf(filter.until()));
}

std::string SessionsText(const v1::ListSessionsResponse& all) {
  TextGrid grid = {{"PLAYER", "SESSION", "STATUS", "PHASE", "EVENTS", "ACTIONS", "STARTED",
                    "LAST EVENT", "LABELS"}};
  for (const v1::Session& session : all.sessions()) {
    const std::map<std::string, std::string> labels(session.labels().begin(),
                                                    session.labels().end());
    grid.push_back({session.player_id(), session.session_id(), Word(session.status()),
                    Word(session.phase()), StrCat(session.event_count()),
                    StrCat(session.action_count()), TimeText(session.start_time()),
                    TimeText(session.last_event_time()),
                    absl::StrJoin(labels, ",", absl::PairFormatter("="))});
  }
  return ListText("Sessions", std::move(grid), all.next_page_token());
}

std::vector<std::string> ShiftHeadings() {
  return {"TIME", "PLAYER",  "SESSION", "ACTION",   "KIND",  "FROM",
          "TO",   "OUTCOME", "PLACED",  "LOCATION", "CHANGE"};
}

std::string LargestChange(const v1::Shift& shift) {
  if (shift.changes().empty()) return "";
  const auto size = [](const v1::ShareChange& change) {
    return std::abs(change.after() - change.before());
  };
  // Where a player stops choosing, what the model makes of their taste is only a guess.
  constexpr double kNotable = 0.4;
  const bool neutral = size(shift.neutral()) > std::min(size(shift.changes(0)), kNotable);
  const v1::ShareChange& change = neutral ? shift.neutral() : shift.changes(0);
  return StrCat(neutral ? "neutral actions" : change.type(), " ", Percent(change.before()), " to ",
                Percent(change.after()));
}

std::vector<std::string> ShiftCells(const v1::Shift& shift) {
  return {TimeText(shift.alarm_time()),
          shift.player_id(),
          shift.session_id(),
          StrCat(shift.action_index()),
          Word(shift.kind()),
          shift.from_type(),
          shift.to_type(),
          Word(shift.outcome()),
          shift.has_end_time() ? StrCat(shift.distractions()) : "",
          shift.location(),
          LargestChange(shift)};
}

std::string ShiftsText(const v1::ListShiftsResponse& all) {
  TextGrid grid = {ShiftHeadings()};
  for (const v1::Shift& shift : all.shifts()) grid.push_back(ShiftCells(shift));
  return ListText("Shifts", std::move(grid), all.next_page_token());
}

std::string ModelText(const std::string& player, const v1::GetPlayerResponse& served) {
  const v1::GetPlayerResponse& model = served.has_own() ? served.own() : served;
  std::vector<std::pair<double, std::string>> ranked;
  for (const auto& [type, share] : model.preferences()) ranked.emplace_back(-share, type);
  std::ranges::sort(ranked);
  TextGrid shares = {{"TYPE", "SHARE", "DEVIATION"}};
  for (const auto& [rank, type] : ranked) {
    shares.push_back(
        {type, Percent(-rank),
         model.uncertainty().contains(type) ? Percent(model.uncertainty().at(type)) : ""});
  }
  std::string notes;
  if (served.has_own()) {
    notes +=
        "This is the player's own model. They are held out, so the game is served the "
        "population's.\n";
  }
  if (served.linked()) notes += "This is a guest's id, and has been linked to an account.\n";
  if (served.shared()) notes += SharedIdWarning();
  return StrCat(
      TitledTable("Player " + player,
                  {{"GROUP", "PHASE", "ACTIONS", "FAVORITE", "CONFIDENCE", "STYLE"},
                   {Word(served.group()), Word(served.phase()), StrCat(served.action_count()),
                    model.favorite(), Percent(model.confidence()),
                    model.has_style() ? StrCat(model.style()) : ""}}),
      notes, "\n", TitledTable("Model", std::move(shares)));
}

absl::Status PrintSessions(const ListFlags& flags) {
  Console console(flags.options);
  PV_ASSIGN(const auto all, FetchSessions(console, flags));
  std::cout << (flags.options.json ? MessageJson(all) : SessionsText(all));
  return absl::OkStatus();
}

absl::Status PrintShifts(const ListFlags& flags) {
  Console console(flags.options);
  PV_ASSIGN(const auto all, FetchShiftList(console, flags));
  std::cout << (flags.options.json ? MessageJson(all) : ShiftsText(all));
  return absl::OkStatus();
}

// Prints the stored records, and then each as it opens or ends, until the limit is reached or the
// output fails. Once it has reached the server, it waits out a restart.
absl::Status FollowShifts(const ListFlags& flags) {
  Console console(flags.options);
  v1::ListShiftsRequest filter = ShiftsRequest(flags);
  PV_TRY(Scope(console, flags, filter));
  v1::ExportRequest request;
  request.set_game(filter.game());
  request.set_kind(v1::EXPORT_KIND_SHIFTS);

  const int64_t limit = flags.limit.value_or(0);
  int64_t shown = 0;
  const auto wants_more = [&] { return limit == 0 || shown < limit; };
  std::vector<size_t> widths;
  for (bool first = true; std::cout && wants_more(); first = false) {
    v1::ExportResponse page;
    absl::Status status = console.ops().Call("Export", request, page);
    if (status.ok()) {
      request.set_cursor(page.cursor());
    } else if (first || !(absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status))) {
      return status;
    }
    TextGrid grid;
    if (first) grid.push_back(ShiftHeadings());
    for (const v1::Shift& shift : page.shifts()) {
      if (!wants_more() || !Selects(filter, shift)) continue;
      ++shown;
      grid.push_back(ShiftCells(shift));
      if (flags.options.json) std::cout << MessageJson(shift, -1);
    }
    if (!flags.options.json) std::cout << Aligned(PrintableGrid(std::move(grid)), widths);
    std::cout.flush();
    if (!page.more() && wants_more()) absl::SleepFor(kFollowPause);
  }
  return absl::OkStatus();
}

absl::Status PrintPlayers(const ListFlags& flags) {
  Console console(flags.options);
  v1::ListPlayersRequest request;
  request.set_phase(FromWord<v1::Phase>(flags.phase));
  request.set_favorite(flags.favorite);
  PV_ASSIGN(const auto all,
            Fetch(console, "ListPlayers", flags, request, &v1::ListPlayersResponse::players_size));

  TextGrid grid = {
      {"PLAYER", "GROUP", "PHASE", "FAVORITE", "CONFIDENCE", "ACTIONS", "SESSIONS", "FIRST SEEN"}};
  for (const v1::PlayerEntry& player : all.players()) {
    const v1::GetPlayerResponse& model = player.model();
    grid.push_back({player.player_id(), Word(model.group()), Word(model.phase()), model.favorite(),
                    Percent(model.confidence()), StrCat(model.action_count()),
                    StrCat(player.session_count()), TimeText(player.first_time())});
  }
  std::cout << (flags.options.json ? MessageJson(all)
                                   : ListText("Players", std::move(grid), all.next_page_token()));
  return absl::OkStatus();
}

absl::Status PrintPlayer(const ListFlags& flags) {
  Console console(flags.options);
  const ListFlags own{.player = flags.player, .unmet = true, .limit = flags.limit};
  v1::GetPlayerRequest request;
  request.set_player_id(own.player);
  PV_ASSIGN(const auto model,
            console.Call<v1::GetPlayerResponse>("GetPlayer", request, "GameService"));
  PV_ASSIGN(const auto sessions, FetchSessions(console, own));
  PV_ASSIGN(const auto shifts, FetchShiftList(console, own));

  if (flags.options.json) {
    using Json = nlohmann::ordered_json;
    const Json player = {{"playerId", own.player},
                         {"model", Json::parse(MessageJson(model))},
                         {"sessions", Json::parse(MessageJson(sessions))["sessions"]},
                         {"shifts", Json::parse(MessageJson(shifts))["shifts"]}};
    std::cout << player.dump(2, ' ', /*ensure_ascii=*/true) << '\n';
  } else {
    std::cout << ModelText(own.player, model) << '\n'
              << SessionsText(sessions) << '\n'
              << ShiftsText(shifts);
  }
  return absl::OkStatus();
}

// Adds the flags that every list takes. Returns --since and --until.
std::vector<CLI::Option*> AddListFlags(CLI::App& command, ListFlags& flags) {
  AddConsoleFlags(command, flags.options);
  command.add_flag("--json", flags.options.json, "Print JSON");
  AddLimitFlag(command, "The most rows, or 0 for all", flags.limit);
  command.add_flag("--include-test", flags.include_test, "Include test players");
  return {
      command.add_option("--since", flags.since,
                         "Only those that began at this date or later, or in the last 90m, say"),
      command.add_option("--until", flags.until, "Only those that began before this")};
}

CLI::Option* AddPhaseFlag(CLI::App& command, ListFlags& flags) {
  return command.add_option("--phase", flags.phase, "Only those in this phase")
      ->check(CLI::IsMember({"learning", "watching", "recovering"}));
}

void AddSessionsCommand(CLI::App& app, const std::shared_ptr<ListFlags>& flags) {
  CLI::App& command = *AddCommand(app, "sessions", "List a game's sessions, newest first",
                                  [flags] { return PrintSessions(*flags); });
  AddListFlags(command, *flags);
  AddPhaseFlag(command, *flags);
  command.add_option("--player", flags->player, "Only this player's");
  AddLabelFlag(command, flags->label);
  command.add_option("--status", flags->status, "Only those with this status")
      ->check(CLI::IsMember({"live", "ended", "expired"}));
}

void AddShiftsCommand(CLI::App& app, const std::shared_ptr<ListFlags>& flags) {
  CLI::App& command = *AddCommand(app, "shifts", "List a game's shifts, newest first", [flags] {
    return (flags->follow ? FollowShifts : PrintShifts)(*flags);
  });
  AddListFlags(command, *flags);
  command.add_option("--player", flags->player, "Only this player's");
  command.add_option("--type", flags->type, "Only shifts from or to this type");
  command.add_option("--outcome", flags->outcomes, "Only those with one of these outcomes")
      ->delimiter(',')
      ->default_str("")
      ->check(CLI::IsMember({"open", "confirmed", "dismissed", "unresolved"}));
  command.add_flag("--unmet", flags->unmet, "Include wants for a type that is never on offer");
  command.add_flag("--oldest-first", flags->oldest_first, "Reverse the order");
  // --follow reads the Export method, whose records name no labels or test players.
  command.add_flag("--follow", flags->follow, "Print them all, then each as it opens or ends")
      ->excludes(AddLabelFlag(command, flags->label))
      ->excludes("--include-test");
}

void AddPlayerCommand(CLI::App& app, const std::shared_ptr<ListFlags>& flags) {
  CLI::App& command = *AddCommand(app, "player", "List a game's players, or show one", [flags] {
    return (flags->player.empty() ? PrintPlayers : PrintPlayer)(*flags);
  });
  CLI::Option* id = command.add_option("ID", flags->player, "The player to show");
  for (CLI::Option* filter : AddListFlags(command, *flags)) filter->excludes(id);
  AddPhaseFlag(command, *flags)->excludes(id);
  command.add_option("--favorite", flags->favorite, "Only those who like this type best")
      ->excludes(id);
}

}  // namespace

void AddListCommands(CLI::App& app) {
  const auto flags = std::make_shared<ListFlags>();
  AddSessionsCommand(app, flags);
  AddShiftsCommand(app, flags);
  AddPlayerCommand(app, flags);
}

}  // namespace playvane
