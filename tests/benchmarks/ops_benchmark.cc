// Operators' lists and summaries, on small and large databases.
#include <benchmark/benchmark.h>
#include <google/protobuf/text_format.h>

#include <map>

#include "server/ops/queries.h"
#include "tests/benchmarks/bench_engine.h"

namespace playvane {
namespace {

// Each player has five sessions. One in ten shifts, and one in a thousand is still playing.
BenchEngine& Stored(int64_t sessions) {
  static std::map<int64_t, BenchEngine> engines;
  const auto [it, added] = engines.try_emplace(sessions);
  BenchEngine& bench = it->second;
  v1::IngestRequest request;
  for (int64_t i = 0; added && i < sessions; ++i) {
    const int64_t player = i / 5;
    v1::SessionEvents& entry = *request.add_sessions();
    entry.set_player_id(absl::StrCat("p", player));
    entry.set_session_id(absl::StrCat("s", i % 5));
    entry.set_first_seq(1);
    const bool shifts = player % 10 == 0;
    for (int n = 0; n < (shifts ? 32 : 4); ++n) {
      const int64_t type = n % 4 == 3 ? n / 4 : player / 10 + (shifts && i % 5 > 2);
      entry.add_events()->mutable_action()->set_type(absl::StrCat("type", type % kBenchmarkTypes));
    }
    if (i % 5000 != 4) entry.add_events()->mutable_end();
    if (i % 1000 != 999) continue;
    request.set_game("game");
    bench.status.Update(StatusOf<std::string>([&](auto reply) {
                          bench.engine->Ingest(request.SerializeAsString(), reply);
                        }).get());
    request.Clear();
  }
  bench.status.Update(bench.engine->Checkpoint());
  return bench;
}

template <typename Request, typename Response>
void Query(benchmark::State& state, absl::StatusOr<Response> (Queries::*ask)(const Request&),
           const std::string& filter) {
  BenchEngine& bench = Stored(state.range(0));
  Queries queries(*bench.engine, *bench.store);
  Request request;
  google::protobuf::TextFormat::ParseFromString(filter, &request);
  for ([[maybe_unused]] auto call : state) bench.status.Update((queries.*ask)(request).status());
  if (!bench.status.ok()) state.SkipWithError(bench.status.ToString().c_str());
}

#define QUERY(name, method, filter)                        \
  BENCHMARK_CAPTURE(Query, name, &Queries::method, filter) \
      ->ArgName("sessions")                                \
      ->Arg(10'000)                                        \
      ->Arg(1'000'000)                                     \
      ->Unit(benchmark::kMillisecond)

QUERY(games, ListGames, "");
QUERY(summary, GetSummary, "game: 'game'");
QUERY(sessions, ListSessions, "game: 'game'");
QUERY(live_sessions, ListSessions, "game: 'game' status: SESSION_STATUS_LIVE page_size: 2");
QUERY(expired_sessions, ListSessions, "game: 'game' status: SESSION_STATUS_EXPIRED");
QUERY(old_sessions, ListSessions, "game: 'game' until {seconds: 1}");
QUERY(players_sessions, ListSessions, "game: 'game' player_id: 'p70'");
QUERY(players, ListPlayers, "game: 'game'");
QUERY(players_by_favorite, ListPlayers, "game: 'game' favorite: 'type3'");
QUERY(shifts, ListShifts, "game: 'game' newest_first: true");
QUERY(dismissed_shifts, ListShifts, "game: 'game' outcomes: OUTCOME_DISMISSED");
QUERY(shifts_by_type, ListShifts, "game: 'game' type: 'type3' page_size: 20");
QUERY(players_shifts, ListShifts, "game: 'game' player_id: 'p70'");
QUERY(timeline, GetTimeline, "game: 'game' player_id: 'p70' session_id: 's4'");

}  // namespace
}  // namespace playvane
