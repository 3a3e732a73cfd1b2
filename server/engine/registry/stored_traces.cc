#include "server/engine/registry/stored_traces.h"

#include <map>

#include "base/try.h"
#include "server/engine/stored/past.h"
#include "server/games/left_out.h"

namespace playvane {
namespace {

// Bounds the rows that one fit reads.
constexpr int kRecentSessions = 20'000;

struct RecentPlayer {
  Id id = 0;
  uint64_t actions = 0;
};

// By the player's id.
absl::StatusOr<std::map<std::string, RecentPlayer>> RecentPlayers(Store& store, const Game& game,
                                                                  const LeftOut& left_out) {
  std::map<std::string, RecentPlayer> players;
  Page page{.game = game.number(), .size = kRecentSessions};
  const auto add_page = [&]() -> absl::Status {
    PV_ASSIGN(const auto sessions, store.ListSessions(page));
    for (const Listed<SessionRow>& session : sessions) {
      page.high = session.place;
      if (left_out.Covers(session.row.start_ms, session.row.last_event_ms)) continue;
      --page.size;
      RecentPlayer& player = players[session.player_id];
      player.id = session.row.player;
      player.actions += session.row.action_count;
    }
    return absl::OkStatus();
  };
  PV_TRY(add_page());
  if (left_out.empty()) return players;
  // Older sessions make up the number. Those that began in a range are skipped unread, as there may
  // be any number of them.
  for (const TimeSpan& kept : left_out.Kept()) {
    page.low = {kept.since_ms, -1};
    page.high = std::min(page.high, Place{kept.until_ms, -1});
    if (page.size > 0 && page.low < page.high) PV_TRY(add_page());
  }
  return players;
}

}  // namespace

absl::StatusOr<Traces> GatherStoredTraces(Store& store, Game& game, const Edition& edition) {
  PV_ASSIGN(const LeftOut left_out, LeftOut::Of(edition.record().game().profile()));
  PV_ASSIGN(const auto players, RecentPlayers(store, game, left_out));
  std::vector<TraceSource> sources;
  std::vector<Id> ids;
  for (const auto& [name, player] : players) {
    sources.push_back({name, player.actions});
    ids.push_back(player.id);
  }
  const auto read = [&](size_t index, uint64_t events,
                        absl::FunctionRef<TraceBuilder&(bool)> begin) {
    PV_ASSIGN(const Past past,
              Past::Read(store, {.player = ids[index], .events = events, .left_out = &left_out}));
    TraceBuilder& builder = begin(past.whole());
    uint32_t last_location = 0;
    PV_TRY(past.Visit([&](Id session, uint64_t seq, const Event& event, const Stamp& stamp) {
      builder.Add(session, seq, event, /*kept=*/!left_out.Covers(stamp.time_ms, stamp.time_ms));
      last_location = std::max(last_location, event.location.symbol);
      return absl::OkStatus();
    }));
    // Another server may have numbered it a moment ago.
    return last_location > game.vocabulary().size() ? game.CatchUp() : absl::OkStatus();
  };
  return GatherTraces(edition, game.vocabulary(), sources, read);
}

}  // namespace playvane
