#include "client/replay/replay.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "client/replay/ops_caller.h"
#include "client/replay/printable.h"
#include "client/sdk/client.h"
#include "playvane/v1/ops_service.pb.h"
#include "utf8cpp/utf8/core.h"

namespace playvane {
namespace {

// The API's limits on a game's action types and on a page.
constexpr size_t kMaxActionTypes = 64;
constexpr int kShiftPageSize = 1'000;
// Rows queued between two flushes. It bounds memory, and is enough to keep every lane busy.
constexpr uint64_t kRowsPerFlush = 65'536;
constexpr size_t kProblemsKept = 10;

v1::Game GameOfTypes(const std::string& id, const std::vector<std::string>& types) {
  v1::Game game;
  game.set_id(id);
  for (size_t i = 0; i < std::min(types.size(), kMaxActionTypes); ++i) {
    game.add_action_types(types[i]);
    v1::Distraction& distraction = *game.add_distractions();
    distraction.set_id(absl::StrCat("distraction-", i + 1));
    distraction.set_type(types[i]);
  }
  return game;
}

absl::Status DefineGameIfNew(const ActionLog& log, const std::string& id, OpsCaller& ops,
                             ReplayResult& result) {
  std::vector<std::string> types = TypesByUse(log);
  v1::GetGameRequest get;
  get.set_game(id);
  v1::GetGameResponse stored;
  absl::Status status = ops.Call("GetGame", get, stored);
  v1::Game game = stored.game();
  if (absl::IsNotFound(status)) {
    game = GameOfTypes(id, types);
    v1::PutGameRequest put;
    *put.mutable_game() = game;
    v1::PutGameResponse response;
    status = ops.Call("PutGame", put, response);
    result.defined_game = true;
  }

  absl::flat_hash_set<std::string> named(game.action_types().begin(), game.action_types().end());
  named.insert(game.neutral_types().begin(), game.neutral_types().end());
  std::erase_if(types, [&](const std::string& type) { return named.contains(type); });
  result.unmapped_types = std::move(types);
  return status;
}

// Waits for the client's queue to empty, for as long as the server keeps acknowledging.
absl::Status Drain(sdk::Client& client, const ReplayOptions& options, ReplayResult& result) {
  constexpr std::chrono::milliseconds kProgressCheck(100);
  std::string last_failure = "no reply";
  auto last_progress = std::chrono::steady_clock::now();
  for (uint64_t queued = client.stats().queued;; queued = result.events.queued) {
    const bool flushed = client.Flush(kProgressCheck);
    result.events = client.stats();
    for (sdk::Problem& problem : client.Poll().problems) {
      if (problem.kind == sdk::Problem::Kind::kRetrying) {
        last_failure = problem.message;
      } else if (result.problems.size() < kProblemsKept) {
        result.problems.push_back(std::move(problem));
      }
    }
    if (flushed) return absl::OkStatus();

    const auto now = std::chrono::steady_clock::now();
    if (result.events.queued < queued) last_progress = now;
    if (now - last_progress >= options.patience) {
      return absl::UnavailableError(
          absl::StrCat("the server at ", Printable(options.server), " stopped acknowledging after ",
                       result.events.accepted + result.events.duplicates, " events (",
                       Printable(last_failure), "); run the same command again to finish"));
    }
  }
}

sdk::Action ActionOfRow(const ActionLog& log, const LoggedAction& row) {
  sdk::Action action{.type = log.types[row.type], .location = log.locations[row.location]};
  if (log.has_dates) action.client_time_ms = row.time / 1000;
  return action;
}

absl::Status SendActions(const ActionLog& log, const ReplayOptions& options, ReplayResult& result) {
  // The flushes bound the queue, so that nothing is ever dropped for want of room.
  sdk::Client client({.server = options.server,
                      .game = options.game,
                      .max_queued_bytes = std::numeric_limits<size_t>::max(),
                      .max_backoff = std::chrono::seconds(1),
                      .shutdown_timeout = {}});
  const auto start = std::chrono::steady_clock::now();
  uint64_t rows = 0;
  for (const PlayerLog& player : log.players) {
    absl::flat_hash_map<uint32_t, sdk::Session> sessions;
    for (const LoggedAction& row : player.actions) {
      auto session = sessions.find(row.session);
      if (session == sessions.end()) {
        const std::string& id = log.sessions[row.session];
        session =
            sessions
                .emplace(row.session, client.StartSession(player.id, options.session_prefix +
                                                                         (id.empty() ? "log" : id)))
                .first;
      }
      client.TrackAction(session->second, ActionOfRow(log, row));
      if (++rows % kRowsPerFlush != 0) continue;
      if (absl::Status status = Drain(client, options, result); !status.ok()) return status;
    }
    result.sessions += sessions.size();
  }
  absl::Status status = Drain(client, options, result);
  result.sending_time = std::chrono::steady_clock::now() - start;
  return status;
}

const char* OutcomeWord(v1::Outcome outcome) {
  switch (outcome) {
    case v1::OUTCOME_CONFIRMED:
      return "confirmed";
    case v1::OUTCOME_DISMISSED:
      return "dismissed";
    case v1::OUTCOME_UNRESOLVED:
      return "unresolved";
    default:
      return "open";
  }
}

absl::Status FetchShifts(const ActionLog& log, const std::string& game, OpsCaller& ops,
                         ReplayResult& result) {
  v1::ListShiftsRequest request;
  request.set_game(game);
  request.set_page_size(kShiftPageSize);
  do {
    v1::ListShiftsResponse page;
    if (absl::Status status = ops.Call("ListShifts", request, page); !status.ok()) return status;
    for (const v1::Shift& shift : page.shifts()) {
      if (!std::ranges::binary_search(log.players, shift.player_id(), {}, &PlayerLog::id)) continue;
      result.shifts.push_back({shift.player_id(), shift.session_id(), shift.seq(),
                               shift.action_index(), shift.from_type(), shift.to_type(),
                               OutcomeWord(shift.outcome())});
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  // The server lists them as they arrived, which differs from run to run.
  std::ranges::sort(result.shifts, {}, [](const ReplayedShift& shift) {
    return std::tie(shift.player_id, shift.action_index);
  });
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ReplayResult> Replay(const ActionLog& log, const ReplayOptions& options) {
  for (const std::string& name : {options.game, options.session_prefix}) {
    if (!utf8::is_valid(name.begin(), name.end())) {
      return absl::InvalidArgumentError(absl::StrCat(Quoted(name), " is not UTF-8"));
    }
  }
  OpsCaller ops(options.server, options.patience);
  ReplayResult result;
  absl::Status status = DefineGameIfNew(log, options.game, ops, result);
  if (status.ok()) status = SendActions(log, options, result);
  if (status.ok()) status = FetchShifts(log, options.game, ops, result);
  if (!status.ok()) return status;
  return result;
}

}  // namespace playvane
