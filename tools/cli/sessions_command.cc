// `playvane sessions`.
#include <memory>

#include "tools/cli/commands.h"
#include "tools/cli/list_flags.h"
#include "tools/console/list_text.h"

namespace playvane {
namespace {

struct SessionsFlags {
  ListFlags list;
  std::string player;
  // These two are Words.
  std::string status;
  std::string phase;
};

absl::Status PrintSessions(const SessionsFlags& flags) {
  Console console(flags.list.options);
  v1::ListSessionsRequest request;
  PV_ASSIGN(*request.mutable_player_id(), PlayerFilter(console, flags.player));
  request.set_label(flags.list.label);
  request.set_status(FromWord<v1::SessionStatus>(flags.status));
  request.set_phase(FromWord<v1::Phase>(flags.phase));
  return PrintList(console, "ListSessions", flags.list, request,
                   &v1::ListSessionsResponse::sessions_size, SessionsText);
}

}  // namespace

void AddSessionsCommand(CLI::App& app) {
  const auto flags = std::make_shared<SessionsFlags>();
  CLI::App& command = *AddCommand(app, "sessions", "List a game's sessions, newest first",
                                  [flags] { return PrintSessions(*flags); });
  AddGameArgument(command, flags->list.options);
  AddListFlags(command, "those that began",
               {{"player", "playerId"},
                {"actions", "actionCount"},
                {"started", "startTime"},
                {"last-event", "lastEventTime"},
                {"status", "status"},
                {"phase", "phase"}},
               flags->list);
  AddPhaseFlag(command, flags->phase);
  command.add_option("--player", flags->player, "Only this player's");
  command.add_option("--status", flags->status, "Only those with this status")
      ->check(CLI::IsMember({"live", "ended", "expired"}));
}

}  // namespace playvane
