#include "storage/postgres/store.h"

#include <algorithm>
#include <utility>

#include "absl/types/span.h"
#include "base/try.h"
#include "storage/postgres/commit.h"
#include "storage/postgres/journal.h"
#include "storage/postgres/leases.h"
#include "storage/postgres/lists.h"
#include "storage/postgres/schema.h"
#include "storage/postgres/url.h"
#include "storage/sql_rows.h"

namespace playvane {
namespace {

// With the writer's and the leases', a server has at most 11 connections.
constexpr size_t kPostgresReaders = 8;
constexpr absl::Duration kPostgresReadLimit = absl::Seconds(5);
// Players in one read, well within that time.
constexpr size_t kPlayersPerRead = 4096;
// A commit that stalls is mostly given up sooner, when the lease lapses.
constexpr absl::Duration kPostgresCommitLimit = absl::Seconds(20);

// A migration builds indexes, which takes longer the larger the database is.
constexpr absl::Duration kMigrationLimit = absl::Hours(24);

// Those stored, and those barred, for the keys in the arrays $1, $2 and $3.
#define PLAYERS_BY_KEY                                                                   \
  "SELECT r.* FROM unnest($1, $2, $3) k (p, high, low), LATERAL (SELECT " PLAYER_COLUMNS \
  " FROM player_rows WHERE (key_high, partition, key_low) = (high, p, low) UNION ALL "   \
  "SELECT " BARRED_COLUMNS                                                               \
  " FROM tombstones WHERE (partition, key_high, key_low) = (p, high, low) AND bars) r"
#define OF_SESSION(id) "(partition, session) = (partition_of(" id "), " id ")"
// Not max(): expecting a session to have few chunks, the planner would read them all.
#define CHUNKS_OF(id, first, end)                                                       \
  "SELECT session, first_seq, first_order, data FROM chunks WHERE " OF_SESSION(         \
      id) " AND first_seq < " end                                                       \
          " AND first_seq >= coalesce((SELECT first_seq FROM chunks WHERE " OF_SESSION( \
              id) " AND first_seq <= " first                                            \
                  " ORDER BY 1 DESC LIMIT 1), 0) ORDER BY first_seq, first_order"
#define POSTGRES_MANIFESTS "SELECT " MANIFEST_COLUMNS ", cursor, partition FROM manifests "

// Servers must agree on numbers before any of them uses one, so each is committed at once.
class PostgresPublisher final : public Publisher {
 public:
  explicit PostgresPublisher(PostgresPool& pool) : pool_(pool) {}
  absl::Status Publish(const std::vector<SymbolRow>& symbols,
                       const std::vector<EditionRow>& editions) override {
    return pool_.With([&](PostgresConnection& db) {
      db.QueueDurability();
      QueuePublished(db, symbols, editions);
      return db.Finish();
    });
  }

 private:
  PostgresPool& pool_;
};

class PostgresStore final : public PostgresLeases {
 public:
  PostgresStore(const std::string& url, absl::Duration lease, const Layout& layout)
      : PostgresLeases(url, lease),
        layout_(layout),
        writer_({url, kPostgresWriter, stall_limit(), std::max(lease, kPostgresCommitLimit)}, 1),
        readers_({url, "playvane", stall_limit(), kPostgresReadLimit}, kPostgresReaders),
        journal_(layout.partitions) {}

  const Layout& layout() const override { return layout_; }

  void Disconnect() override {
    PostgresLeases::Disconnect();
    writer_.Disconnect();
    readers_.Disconnect();
  }

  absl::Status Write(const Commit& commit) override {
    return writer_.With([&](PostgresConnection& db) {
      db.Queue("BEGIN");
      db.QueueDurability();
      journal_.Queue(db, commit);
      QueueRows(db, commit, layout_.partitions);
      db.Queue("COMMIT");
      return db.Finish();
    });
  }

  std::unique_ptr<Publisher> NewPublisher() override {
    return std::make_unique<PostgresPublisher>(readers_);
  }

  // Dead rows and free space are autovacuum's to deal with.
  absl::Status Scrub() override { return absl::OkStatus(); }
  absl::StatusOr<bool> Shrink() override { return false; }

  absl::StatusOr<bool> PurgeGame(uint32_t game, int kept_kind) override {
    for (const char* step : kGamePurge) {
      PV_ASSIGN(const int64_t dropped, Number(step, game, kept_kind));
      if (dropped != 0) return true;
    }
    return false;
  }

  absl::Status ReadJournal(const Partitions& partitions, JournalVisitor visit) override {
    return ReadPostgresJournal(readers_, partitions, visit);
  }

  absl::StatusOr<uint64_t> LastPosition() override {
    return Number(
        "SELECT greatest(max((SELECT max(position) FROM journal WHERE run = r.run)), "
        "(SELECT max(position) FROM journal_marks)) FROM journal_runs r");
  }

  absl::StatusOr<uint64_t> LastName(const Partitions& partitions) override {
    PV_ASSIGN(
        const auto last_ids,
        All<int64_t>("SELECT (SELECT max(id) FROM names WHERE partition = p) FROM unnest($1) p",
                     ArrayOf(partitions)));
    uint64_t last = 0;
    for (const Id id : last_ids) last = std::max(last, SerialOf(id));
    return last;
  }

  Rows<GameMark> GameMarks(uint32_t game) override { return All<GameMark>(GAME_MARKS, game); }

  MaybeRow<EditionRow> FindEdition(uint32_t game, uint32_t number) override {
    return One<EditionRow>(EDITION_SELECT "AND g.game = $1 AND number = $2", game, number);
  }

  Rows<SymbolRow> SymbolsAfter(uint32_t game, uint32_t number) override {
    return All<SymbolRow>(SYMBOLS_AFTER, game, number);
  }

  Rows<PlayerRow> SomePlayers(uint32_t game, const Partitions& partitions, int most) override {
    return All<PlayerRow>("SELECT " PLAYER_COLUMNS
                          " FROM player_rows WHERE game = $1 AND partition = ANY ($2) LIMIT $3",
                          game, ArrayOf(partitions), most);
  }

  Rows<SessionRow> LiveSessions(const Partitions& partitions) override {
    std::vector<SessionRow> rows;
    for (const uint32_t partition : partitions) {
      PV_TRY(readers_.Query(
          "SELECT " SESSION_COLUMNS " FROM session_rows WHERE partition = $1 AND status = 1",
          [&](PostgresRow& row) { ReadRow(row, rows.emplace_back()); }, partition));
    }
    std::ranges::sort(rows, {}, &SessionRow::id);
    return rows;
  }

  Rows<KeyRow> Keys() override {
    return All<KeyRow>("SELECT id, hash, record FROM api_keys ORDER BY serial");
  }

  Rows<TombstoneRow> Tombstones() override {
    return All<TombstoneRow>("SELECT key_high, key_low, game, time_ms, bars FROM tombstones");
  }

  MaybeRow<PlayerRow> FindPlayer(const PlayerKey& key) override {
    const PostgresPool::Priority for_play;
    return One<PlayerRow>(PLAYERS_BY_KEY, ArrayOf(std::array{key.Partition(layout_.partitions)}),
                          ArrayOf(std::array{key.high}), ArrayOf(std::array{key.low}));
  }

  MaybeRow<PlayerRow> FindPlayer(Id id) override { return First(FindPlayers({id})); }

  Rows<PlayerRow> FindPlayers(const std::vector<Id>& ids) override {
    std::vector<PlayerRow> rows;
    for (size_t first = 0; first < ids.size(); first += kPlayersPerRead) {
      PV_TRY(readers_.Query(
          "SELECT r.* FROM unnest($1) k, LATERAL (SELECT " PLAYER_COLUMNS
          " FROM player_rows WHERE (partition, id) = (partition_of(k), k) OFFSET 0) r",
          [&](PostgresRow& row) { ReadRow(row, rows.emplace_back()); },
          ArrayOf(absl::MakeSpan(ids).subspan(first, kPlayersPerRead))));
    }
    return rows;
  }

  Rows<FoundSession> FindSessions(const std::vector<SessionName>& names) override {
    const PostgresPool::Priority for_play;
    using Name = const SessionName&;
    const auto parts =
        ArrayOf(names, [&](Name n) { return n.player.Partition(layout_.partitions); });
    const auto highs = ArrayOf(names, [](Name n) { return n.player.high; });
    using Pair = std::pair<uint64_t, uint64_t>;
    absl::flat_hash_map<Pair, PlayerRow> players;
    absl::flat_hash_map<Pair, SessionRow> sessions;
    PV_TRY(readers_.With([&](PostgresConnection& db) {
      db.Queue(PLAYERS_BY_KEY, parts, highs, ArrayOf(names, [](Name n) { return n.player.low; }));
      db.Queue("SELECT r.* FROM unnest($1, $2, $3) k (p, high, s), LATERAL (SELECT " SESSION_COLUMNS
               " FROM session_rows WHERE key = s AND player = ANY (ARRAY("
               "SELECT id FROM player_rows WHERE (key_high, partition) = (high, p))) OFFSET 0) r",
               parts, highs, ArrayOf(names, &SessionName::session));
      return db.Finish([&](PostgresRow& row) {
        if (PlayerRow player; row.statement() == 0) {
          ReadRow(row, player);
          players[{player.key.high, player.key.low}] = player;
        } else {
          SessionRow session;
          ReadRow(row, session);
          sessions[{session.player, session.key}] = session;
        }
      });
    }));
    std::vector<FoundSession> found(names.size());
    for (size_t i = 0; i < names.size(); ++i) {
      const auto player = players.find({names[i].player.high, names[i].player.low});
      if (player == players.end()) continue;
      found[i].player = player->second;
      const auto session = sessions.find({player->second.id, names[i].session});
      if (session != sessions.end()) found[i].session = session->second;
    }
    return found;
  }

  MaybeRow<SessionRow> FindSession(Id player, uint64_t key) override {
    const PostgresPool::Priority for_play;
    return One<SessionRow>(
        "SELECT " SESSION_COLUMNS " FROM session_rows WHERE player = $1 AND key = $2", player, key);
  }

  MaybeRow<SessionRow> FindSession(Id id) override {
    return One<SessionRow>("SELECT " SESSION_COLUMNS " FROM session_rows WHERE id = $1", id);
  }

  Rows<ChunkRow> Chunks(Id session, uint64_t first_seq, uint64_t end_seq) override {
    return All<ChunkRow>(CHUNKS_OF("$1", "$2", "$3"), session, first_seq, end_seq);
  }

  Rows<RunRows> FindRuns(const std::vector<RunName>& runs) override {
    std::vector<RunRows> found(runs.size());
    const PostgresValue sessions = ArrayOf(runs, &RunName::session);
    PV_TRY(readers_.With([&](PostgresConnection& db) {
      db.Queue("SELECT i, (SELECT test FROM player_rows WHERE (partition, id) = (r.partition, r.player)), " NAME_OF("player") ", " NAME_OF("session")
               " FROM (SELECT partition_of(player) AS partition, * FROM unnest($1, $2) WITH ORDINALITY k (player, session, i)) r",
               ArrayOf(runs, &RunName::player), sessions);
      db.Queue(
          "SELECT i, c.* FROM unnest($1, $2, $3) WITH ORDINALITY k (id, low, high, i), LATERAL "
          "(" CHUNKS_OF("id", "low",
                        "high") ") c WHERE low < high ORDER BY i, first_seq, first_order",
          sessions, ArrayOf(runs, &RunName::first_seq), ArrayOf(runs, &RunName::end_seq));
      return db.Finish([&](PostgresRow& row) {
        RunRows& rows = found.at(row.Integer() - 1);
        row.statement() == 0 ? row.Read(rows.test, rows.player_id, rows.session_id)
                             : ReadRow(row, rows.chunks.emplace_back());
      });
    }));
    return found;
  }

  absl::StatusOr<uint64_t> FirstStoredSeq(Id session) override {
    return Number("SELECT first_seq FROM chunks WHERE " OF_SESSION("$1") " ORDER BY 1 LIMIT 1",
                  session);
  }

  absl::StatusOr<bool> IsTestPlayer(Id player) override {
    PV_ASSIGN(const int64_t found,
              Number("SELECT test FROM player_rows WHERE (partition, id) = (partition_of($1), $1)",
                     player));
    return found != 0;
  }

  Rows<ShiftRow> ShiftsNumbered(Id player, int64_t first, int64_t last) override {
    return All<ShiftRow>("SELECT " SHIFT_COLUMNS
                         " FROM shift_rows WHERE (partition, player) = (partition_of($1), $1) "
                         "AND number BETWEEN $2 AND $3 ORDER BY number",
                         player, first, last);
  }

  MaybeRow<ShiftRow> LastShift(Id player) override {
    return One<ShiftRow>("SELECT " SHIFT_COLUMNS
                         " FROM shift_rows WHERE (partition, player) = (partition_of($1), $1) "
                         "ORDER BY number DESC LIMIT 1",
                         player);
  }

  Rows<Listed<PlayerRow>> ListPlayers(const Page& page) override {
    return List<PlayerRow>(page, PlayerListPlan(page));
  }
  Rows<Listed<SessionRow>> ListSessions(const Page& page) override {
    return List<SessionRow>(page, SessionListPlan(page));
  }
  Rows<Listed<ShiftRow>> ListShifts(const Page& page) override {
    return List<ShiftRow>(page, ShiftListPlan(page));
  }
  Rows<Listed<StoryRow>> ListStories(const Page& page) override {
    return List<StoryRow>(page, StoryListPlan(page));
  }

  Rows<Listed<ShiftRow>> ShiftChanges(uint32_t game, int64_t after_version, int most) override {
    PV_ASSIGN(const int64_t settled, Settled());
    return All<Listed<ShiftRow>>(
        "SELECT alarm_ms, version, " NAME_OF("player") ", " NAME_OF(
            "session") ", " SHIFT_COLUMNS
                       " FROM shift_rows r WHERE game = $1 AND test = 0 AND version > $2 AND "
                       "version <= $3 ORDER BY version LIMIT $4",
        game, after_version, settled, most);
  }

  absl::StatusOr<int64_t> LastCursor() override {
    // Not `settled` itself: a crash can take back a number that nothing committed has used.
    PV_ASSIGN(const int64_t settled, Settled());
    return Number("SELECT least(max(last_cursor), $1) FROM progress", settled);
  }

  absl::StatusOr<uint64_t> LastDropped(uint32_t game, Feed feed) override {
    return Number("SELECT max(cursor) FROM drop_marks WHERE game = $1 AND feed = $2", game,
                  static_cast<int>(feed));
  }

  absl::StatusOr<int64_t> TrustedTime() override {
    return Number("SELECT trusted_time_ms FROM progress WHERE partition = 0");
  }

  Rows<TallyRow> TalliesByPeriod(const TallyQuery& query) override {
    return All<TallyRow>("SELECT $1, $2, a, b, sum(value), period" TALLIES_ASKED_FOR
                         "GROUP BY period, a, b HAVING sum(value) != 0 ORDER BY period LIMIT $6",
                         query.game, query.kind, query.first, query.last, query.least_a,
                         query.most);
  }

  Rows<TallyRow> Tallies(const TallyQuery& query) override {
    return All<TallyRow>(SUMMED_TALLIES, query.game, query.kind, query.first, query.last,
                         query.least_a, query.most);
  }

  Rows<TallyRow> TalliesOf(uint32_t game, int kind, uint32_t a) override {
    return All<TallyRow>(
        "SELECT game, kind, a, b, sum(value), 0 FROM tallies WHERE game = $1 AND kind = $2 AND a = "
        "$3 "
        "AND period = 0 GROUP BY game, kind, a, b HAVING sum(value) != 0 ORDER BY 5 DESC, b",
        game, kind, a);
  }

  Rows<TallyRow> TopTallies(uint32_t game, int kind, int most) override {
    return All<TallyRow>(R"sql(
SELECT * FROM (
  SELECT $1, $2, c.a, 0::bigint, total, 0
  FROM (SELECT DISTINCT t.a FROM generate_series(0, $4 - 1) p, LATERAL (
          SELECT a FROM tallies WHERE game = $1 AND kind = $2 AND partition = p AND b = 0
          AND period = 0 ORDER BY value DESC, a DESC LIMIT $3) t) c,
       LATERAL (SELECT sum(value) AS total FROM (
          SELECT b, value FROM tallies WHERE game = $1 AND kind = $2 AND period = 0 AND a = c.a
          OFFSET 0) v WHERE b = 0) s
  WHERE total > 0 ORDER BY total DESC, c.a DESC LIMIT $3) r
ORDER BY 5 DESC, 3)sql",
                         game, kind, most, layout_.partitions);
  }

  Rows<ManifestRow> OpenManifests(const Partitions& partitions) override {
    return All<ManifestRow>(OPEN_MANIFESTS "WHERE partition = ANY ($1)", ArrayOf(partitions));
  }

  MaybeRow<ManifestRow> NextManifest(uint32_t game, uint64_t cursor) override {
    PV_ASSIGN(const int64_t settled, Settled());
    return One<ManifestRow>(POSTGRES_MANIFESTS
                            "WHERE game = $1 AND cursor BETWEEN $2 AND $3 ORDER BY cursor LIMIT 1",
                            game, cursor, settled);
  }

  MaybeRow<ManifestRow> DueManifest(uint32_t game, Retained what, int64_t time_ms,
                                    const Partitions& partitions) override {
    return One<ManifestRow>(
        "SELECT r.* FROM unnest($4) s, LATERAL (" POSTGRES_MANIFESTS
        "WHERE game = $1 AND swept = s AND time_ms < $2 AND partition = ANY ($3) "
        "ORDER BY time_ms LIMIT 1) r LIMIT 1",
        game, time_ms, ArrayOf(partitions), ArrayOf(NotSweptFor(what)));
  }

  MaybeRow<NameRow> FindName(Id id) override {
    return One<NameRow>(
        "SELECT id, text FROM names WHERE (partition, id) = (partition_of($1), $1) AND text IS NOT "
        "NULL",
        id);
  }

 private:
  void Pin(int64_t incarnation) override {
    writer_.Pin(incarnation);
    readers_.Pin(incarnation);
  }

  // A statement of its own, so that the next one sees every commit that this has waited for.
  absl::StatusOr<int64_t> Settled() { return Number("SELECT settled()"); }

  template <typename Row>
  Rows<Row> Gather(absl::FunctionRef<void(PostgresConnection&)> queue) {
    std::vector<Row> rows;
    PV_TRY(readers_.With([&](PostgresConnection& db) {
      queue(db);
      return db.Finish([&](PostgresRow& row) { ReadRow(row, rows.emplace_back()); });
    }));
    return rows;
  }

  template <typename Row, typename... Parameters>
  Rows<Row> All(const char* sql, const Parameters&... parameters) {
    return Gather<Row>([&](PostgresConnection& db) { db.Queue(sql, parameters...); });
  }

  template <typename Row>
  Rows<Listed<Row>> List(const Page& page, const ListPlan& plan) {
    return Gather<Listed<Row>>([&](PostgresConnection& db) { QueueList(db, page, plan); });
  }

  template <typename Row, typename... Parameters>
  MaybeRow<Row> One(const char* sql, const Parameters&... parameters) {
    return First(All<Row>(sql, parameters...));
  }

  template <typename... Parameters>
  absl::StatusOr<int64_t> Number(const char* sql, const Parameters&... parameters) {
    return FirstNumber(All<int64_t>(sql, parameters...));
  }

  const Layout layout_;
  PostgresPool writer_;
  PostgresPool readers_;
  PostgresJournal journal_;
};

absl::StatusOr<Layout> PrepareSchema(const std::string& url, const PostgresOptions& options) {
  PV_ASSIGN(const auto db,
            PostgresConnection::Open(
                {.url = url, .stall_limit = options.lease, .time_limit = kMigrationLimit}));
  PV_ASSIGN(const PostgresSchema schema, BeginPostgresSchema(*db, options.partitions));
  db->Queue("COMMIT");
  PV_TRY(db->Finish());
  return schema.layout;
}

}  // namespace

absl::StatusOr<std::unique_ptr<SharedStore>> OpenPostgresStore(const std::string& url,
                                                               const PostgresOptions& options) {
  PV_ASSIGN(const std::string shown, DescribePostgresUrl(url));
  const absl::StatusOr<Layout> layout = PrepareSchema(url, options);
  if (!layout.ok()) return CannotOpen(shown, layout.status());
  return std::make_unique<PostgresStore>(url, options.lease, *layout);
}

}  // namespace playvane
