#include "server/engine/traces.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "server/engine/history.h"
#include "storage/try.h"

namespace playvane {
namespace {

// These bound the rows that one fit reads.
constexpr int kRecentSessions = 20'000;
constexpr size_t kSampledPlayers = 5'000;
constexpr int kSessionsPerTrace = 100;
constexpr uint64_t kEventsPerAction = 4;
constexpr uint64_t kEventsPerFit = 2 * kEventsPerAction * kFitActions;
// Traces are cut shorter to make room for more players, but short ones cannot show how often a
// steady player looks as if they had shifted.
constexpr size_t kLeastTraceLimit = 300;

struct RecentPlayer {
  Id id = 0;
  uint64_t actions = 0;
};

// Ordered by a hash of the player's id, so that the first few are a fair sample.
absl::StatusOr<std::vector<RecentPlayer>> RecentPlayers(Store& store, const Game& game) {
  PV_ASSIGN(const auto sessions,
            store.ListSessions({.game = game.number(), .size = kRecentSessions}));
  std::map<std::pair<uint64_t, absl::string_view>, RecentPlayer> by_hash;
  for (const Listed<SessionRow>& session : sessions) {
    RecentPlayer& player = by_hash[{StableHash(session.player_id), session.player_id}];
    player.id = session.row.player;
    player.actions += session.row.action_count;
  }
  std::vector<RecentPlayer> players;
  players.reserve(by_hash.size());
  for (const auto& [hash, player] : by_hash) players.push_back(player);
  return players;
}

size_t TraceLimit(const std::vector<RecentPlayer>& players) {
  for (size_t limit = kFitActionsPerTrace; limit > kLeastTraceLimit; limit -= limit / 8) {
    size_t total = 0;
    for (const RecentPlayer& player : players) total += std::min<size_t>(player.actions, limit);
    if (total <= kFitActions) return limit;
  }
  return kLeastTraceLimit;
}

class TraceReader {
 public:
  TraceReader(Store& store, const Edition& edition) : store_(store), edition_(edition) {}

  // The player's last actions, `limit` at most, in the order in which they were applied.
  absl::StatusOr<Trace> Read(Id player, size_t limit) {
    choices_.clear();
    PV_ASSIGN(const auto sessions, store_.SessionsOf(player, kSessionsPerTrace));
    for (const SessionRow& session : sessions) {
      if (choices_.size() >= limit || spent()) break;
      PV_TRY(ReadEnd(session, limit * kEventsPerAction));
    }
    std::ranges::sort(choices_, {}, &Ordered::order);
    Trace trace;
    for (const Ordered& last : std::span(choices_).last(std::min(limit, choices_.size()))) {
      trace.push_back(last.choice);
    }
    return trace;
  }

  bool spent() const { return events_ >= kEventsPerFit; }

 private:
  struct Ordered {
    uint64_t order = 0;
    Choice choice;
  };

  absl::Status ReadEnd(const SessionRow& session, uint64_t events) {
    const uint64_t first_seq = session.next_seq - std::min(session.next_seq - 1, events);
    const size_t earlier = choices_.size();
    bool mid_scene = first_seq > 1;
    Scene scene;
    const auto follow = [&](uint64_t /*seq*/, const Event& event, const Stamp& stamp) {
      ++events_;
      if (event.kind == Event::Kind::kAction) {
        choices_.push_back(
            {stamp.order, scene.ChoiceOf(edition_.Slot(event.type.symbol), event.location.symbol)});
        scene.Use(event.distraction.symbol);
      } else if (event.kind != Event::Kind::kRejected) {
        // The actions so far were in a scene whose offer was not read.
        if (event.kind == Event::Kind::kScene && std::exchange(mid_scene, false)) {
          choices_.resize(earlier);
        }
        scene = edition_.SceneAfter(event);
      }
    };
    return History{session.id}.Read(store_, first_seq, session.next_seq, follow);
  }

  Store& store_;
  const Edition& edition_;
  std::vector<Ordered> choices_;
  uint64_t events_ = 0;
};

// Symbols follow the order of arrival, which must not break the fit's ties.
void RenumberLocations(const Vocabulary& vocabulary, Traces& traces) {
  absl::flat_hash_map<uint32_t, uint32_t> numbers = {{0, 0}};
  for (Trace& trace : traces.players) {
    for (Choice& choice : trace) {
      const auto [it, added] = numbers.try_emplace(choice.location, traces.locations.size());
      if (added) traces.locations.emplace_back(vocabulary.Text({.symbol = choice.location}));
      choice.location = it->second;
    }
  }
}

}  // namespace

absl::StatusOr<Traces> GatherTraces(Store& store, Game& game, const Edition& edition) {
  PV_ASSIGN(std::vector<RecentPlayer> players, RecentPlayers(store, game));
  std::erase_if(players, [](const RecentPlayer& player) { return player.actions == 0; });
  players.resize(std::min(players.size(), kSampledPlayers));
  const size_t limit = TraceLimit(players);
  TraceReader reader(store, edition);
  Traces traces;
  size_t actions = 0;
  for (const RecentPlayer& player : players) {
    if (actions >= kFitActions || reader.spent()) break;
    PV_ASSIGN(Trace trace, reader.Read(player.id, limit));
    actions += trace.size();
    traces.players.push_back(std::move(trace));
  }
  RenumberLocations(game.vocabulary(), traces);
  return traces;
}

absl::StatusOr<uint64_t> CountRecentActions(Store& store, const Game& game) {
  PV_ASSIGN(const std::vector<RecentPlayer> players, RecentPlayers(store, game));
  uint64_t actions = 0;
  for (const RecentPlayer& player : players) actions += player.actions;
  return actions;
}

}  // namespace playvane
