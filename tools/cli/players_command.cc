// `playvane players` and `player`.
#include <iostream>
#include <memory>

#include "absl/time/clock.h"
#include "nlohmann/json.hpp"
#include "tools/cli/commands.h"
#include "tools/cli/list_flags.h"
#include "tools/console/list_text.h"

namespace playvane {
namespace {

struct PlayersFlags {
  ListFlags list;
  // The one player to show, or empty for a list.
  std::string player;
  // A Word.
  std::string phase;
  std::string favorite;
  std::string id_contains;
  std::optional<uint32_t> style;
  std::optional<double> min_confidence;
  std::optional<double> max_confidence;
  TypedSpan played{.prefix = "played-"};
  TypedSpan last_seen{.prefix = "last-seen-"};
  TypedSpan shifted_in{.prefix = "shifted-"};
  bool shifted = false;
  bool losing_interest = false;
};

absl::StatusOr<v1::Segment> SegmentOf(const PlayersFlags& flags) {
  const absl::Time now = absl::Now();
  v1::Segment segment;
  segment.set_id_contains(flags.id_contains);
  segment.set_label(flags.list.label);
  segment.set_losing_interest(flags.losing_interest);
  if (flags.style) segment.set_style(*flags.style);
  if (flags.min_confidence) segment.set_min_confidence(*flags.min_confidence);
  if (flags.max_confidence) segment.set_max_confidence(*flags.max_confidence);
  if (!flags.played.empty()) {
    PV_ASSIGN(*segment.mutable_played(), flags.played.Range(now));
  }
  if (!flags.last_seen.empty()) {
    PV_ASSIGN(*segment.mutable_last_seen(), flags.last_seen.Range(now));
  }
  if (flags.shifted || !flags.shifted_in.empty()) {
    PV_ASSIGN(*segment.mutable_shifted(), flags.shifted_in.Range(now));
  }
  return segment;
}

absl::Status PrintPlayers(const PlayersFlags& flags) {
  v1::ListPlayersRequest request;
  PV_ASSIGN(*request.mutable_segment(), SegmentOf(flags));
  request.set_phase(FromWord<v1::Phase>(flags.phase));
  Console console(flags.list.options);
  PV_ASSIGN(*request.mutable_favorite(), FindType(console, "--favorite", flags.favorite));
  return PrintList(console, "ListPlayers", flags.list, request,
                   &v1::ListPlayersResponse::players_size, PlayersText);
}

// Only the list of players has this. It is in order of first sight, so the search goes back from
// the oldest of `sessions`, which are newest first. Without one, it reads a single page.
absl::StatusOr<bool> IsLosingInterest(Console& console, const std::string& id,
                                      const v1::ListSessionsResponse& sessions) {
  v1::ListPlayersRequest request;
  request.mutable_segment()->set_id_contains(id);
  request.set_include_test(true);
  for (const v1::Session& session : sessions.sessions()) {
    if (session.player_id() == id)
      request.mutable_until()->set_seconds(session.start_time().seconds() + 1);
  }
  do {
    PV_ASSIGN(const auto page, console.Call<v1::ListPlayersResponse>("ListPlayers", request));
    for (const v1::PlayerEntry& player : page.players()) {
      if (player.player_id() == id) return player.losing_interest();
    }
    request.set_page_token(page.next_page_token());
  } while (request.has_until() && !request.page_token().empty());
  return false;
}

absl::Status PrintPlayer(const PlayersFlags& flags) {
  Console console(flags.list.options);
  PV_ASSIGN(const std::string id, FindPlayer(console, flags.player));
  const int64_t limit = flags.list.limit.value_or(kDefaultListLimit);
  v1::GetPlayerRequest request;
  request.set_player_id(id);
  PV_ASSIGN(const auto model,
            console.Call<v1::GetPlayerResponse>("GetPlayer", request, "GameService"));
  v1::ListSessionsRequest their_sessions;
  their_sessions.set_player_id(id);
  PV_ASSIGN(const auto sessions, console.List("ListSessions", their_sessions, limit,
                                              &v1::ListSessionsResponse::sessions_size));
  v1::ListShiftsRequest their_shifts;
  their_shifts.set_player_id(id);
  their_shifts.set_include_unmet(true);
  their_shifts.set_newest_first(true);
  PV_ASSIGN(const auto shifts,
            console.List("ListShifts", their_shifts, limit, &v1::ListShiftsResponse::shifts_size));

  bool losing_interest = false;
  // A guest is listed only as their account.
  if (!model.linked()) {
    PV_ASSIGN(losing_interest, IsLosingInterest(console, id, sessions));
  }

  if (flags.list.options.json) {
    using Json = nlohmann::ordered_json;
    const Json player = {{"playerId", id},
                         {"losingInterest", losing_interest},
                         {"model", Json::parse(MessageJson(model))},
                         {"sessions", Json::parse(MessageJson(sessions))["sessions"]},
                         {"shifts", Json::parse(MessageJson(shifts))["shifts"]}};
    std::cout << player.dump(2, ' ', /*ensure_ascii=*/true) << '\n';
  } else {
    std::cout << ModelText(id, model, losing_interest) << '\n'
              << SessionsText(sessions) << '\n'
              << ShiftsText(shifts);
  }
  return absl::OkStatus();
}

void AddSegmentFlags(CLI::App& command, PlayersFlags& flags) {
  AddPhaseFlag(command, flags.phase);
  command.add_option("--favorite,--favourite", flags.favorite,
                     "Only those who like this type best");
  command.add_option("--id", flags.id_contains, "Only those whose id holds this text, in any case");
  AddStyleFlag(command, "--style", "Only those nearest to this style", flags.style);
  AddShareFlag(command, "--min-confidence", "Only those whose favourite is at least this sure",
               [&flags](double share) { flags.min_confidence = share; });
  AddShareFlag(command, "--max-confidence", "Only those whose favourite is less sure than this",
               [&flags](double share) { flags.max_confidence = share; });
  command.add_flag("--losing-interest", flags.losing_interest,
                   "Only those who show signs of leaving");
  command.add_flag("--shifted", flags.shifted, "Only those who have had a confirmed shift");
  AddSpanFlags(command, "those who shifted on a day", flags.shifted_in);
  AddSpanFlags(command, "those who played on a day", flags.played);
  AddSpanFlags(command, "those last seen", flags.last_seen);
}

void AddPlayersFlags(CLI::App& command, PlayersFlags& flags) {
  AddListFlags(command, "those first seen",
               {{"player", "playerId"},
                {"favorite", "favorite"},
                {"confidence", "confidence"},
                {"style", "style"},
                {"phase", "phase"},
                {"actions", "actionCount"},
                {"sessions", "sessionCount"},
                {"first-seen", "firstTime"},
                {"last-seen", "lastTime"}},
               flags.list);
  AddSegmentFlags(command, flags);
}

}  // namespace

void AddPlayersCommands(CLI::App& app) {
  const auto flags = std::make_shared<PlayersFlags>();
  CLI::App& players = *AddCommand(app, "players", "List a game's players, newest first",
                                  [flags] { return PrintPlayers(*flags); });
  AddGameArgument(players, flags->list.options);
  AddPlayersFlags(players, *flags);

  // Without an id, `player` is `players`. Its help leaves out the flags that only the list takes.
  CLI::App& player =
      *AddCommand(app, "player", "Show one player's model, sessions and shifts",
                  [flags] { return (flags->player.empty() ? PrintPlayers : PrintPlayer)(*flags); });
  CLI::Option* id = player.add_option("ID", flags->player, "The player");
  AddConsoleFlags(player, flags->list.options);
  AddPlayersFlags(player, *flags);
  for (CLI::Option* option : player.get_options()) {
    if (option->get_group() == kListFlagGroup) option->group("")->excludes(id);
  }
}

}  // namespace playvane
