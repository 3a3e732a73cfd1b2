#include "tools/backup/restore.h"

#include <future>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/engine/engine.h"
#include "server/engine/memory.h"
#include "storage/sqlite/backup.h"
#include "storage/sqlite/store.h"
#include "tools/backup/seal.h"
#include "tools/backup/working_copy.h"

namespace playvane {
namespace {

// What must outlive the database that a restore replaces.
struct Carried {
  Layout layout;
  std::vector<TombstoneRow> tombstones;
  std::vector<KeyRow> keys;
  std::vector<stored::v1::Edition> games;
};

// Reads only these tables, so damage elsewhere does not lose them.
absl::StatusOr<Carried> ReadCarried(const WorkingCopy& copy) {
  PV_TRY(SqliteFile::Open(copy.path()).status());
  PV_ASSIGN(const std::unique_ptr<Store> store, OpenSqliteStore(copy.path()));
  Carried carried{.layout = store->layout()};
  PV_ASSIGN(carried.tombstones, store->Tombstones());
  PV_ASSIGN(carried.keys, store->Keys());
  // Games are not worth giving up deletions for.
  for (const GameMark& mark : store->GameMarks(0).value_or(std::vector<GameMark>())) {
    const auto row = store->FindEdition(mark.game, mark.edition).value_or(std::nullopt);
    if (!row) break;
    absl::StatusOr<EditionSource> source = EditionSource::Parse(*row);
    if (!source.ok() || !source->AddDefinition(*store, mark.game).ok()) break;
    carried.games.push_back(std::move(source->record));
  }
  return carried;
}

absl::StatusOr<Carried> CarriedFor(const Carried& backup, const std::filesystem::path& database) {
  if (!Present(database)) return absl::NotFoundError("there is no such file");
  PV_ASSIGN(const auto copy, WorkingCopy::Of(database, database.parent_path()));
  PV_ASSIGN(Carried carried, ReadCarried(*copy));
  if (carried.layout.secret != backup.layout.secret) {
    return absl::FailedPreconditionError("the backup was made from another database");
  }
  return carried;
}

template <typename Request, typename Response>
absl::Status CallAndWait(Engine& engine, void (Engine::*call)(Request, Reply<Response>),
                         Request request) {
  const auto done = std::make_shared<std::promise<absl::Status>>();
  (engine.*call)(std::move(request),
                 [done](const auto& response) { done->set_value(response.status()); });
  return done->get_future().get();
}

absl::Status PutAndWait(const v1::Game& game, Engine& engine) {
  v1::PutGameRequest request;
  *request.mutable_game() = game;
  return CallAndWait(engine, &Engine::PutGame, request);
}

// Uses up the next game's number.
absl::Status SkipGameNumber(Engine& engine) {
  v1::Game game;
  game.add_action_types("none");
  game.set_id("deleted");
  while (engine.FindGame(game.id()).ok()) game.mutable_id()->push_back('-');
  PV_TRY(PutAndWait(game, engine));
  v1::DeleteGameRequest request;
  request.set_game(game.id());
  return CallAndWait(engine, &Engine::DeleteGame, request);
}

absl::Status ReapplyGames(const Carried& then, const Carried& now, Engine& engine,
                          Restoration& result) {
  for (size_t i = 0; i < now.games.size(); ++i) {
    const v1::Game& present = now.games[i].game();
    // A game that was deleted after the backup comes back, and takes its id from any successor.
    const bool gone =
        now.games[i].deleted() ||
        (i < then.games.size() ? then.games[i].deleted() : engine.FindGame(present.id()).ok());
    if (i >= then.games.size()) {
      // Tombstones and cursors know a game by its number, which must not pass to another game.
      PV_TRY(gone ? SkipGameNumber(engine) : PutAndWait(present, engine));
      result.games += gone ? 0 : 1;
    } else if (v1::Game game = then.games[i].game();
               !gone &&
               game.retention().SerializeAsString() != present.retention().SerializeAsString()) {
      // The backup's may be a mistake that has since been undone, and would drop data at once.
      *game.mutable_retention() = present.retention();
      PV_TRY(PutAndWait(game, engine));
      ++result.retentions;
    }
  }
  return absl::OkStatus();
}

absl::Status ReapplyDeletions(const Carried& then, const Carried& now, Engine& engine,
                              Restoration& result) {
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, int64_t> known;
  std::vector<TombstoneRow> erasures;
  for (const TombstoneRow& row : then.tombstones) known[{row.key.high, row.key.low}] = row.time_ms;
  for (const TombstoneRow& row : now.tombstones) {
    const auto it = known.find({row.key.high, row.key.low});
    // What the backup holds of a player readmitted before it is theirs to keep.
    if (it == known.end() || it->second != row.time_ms) erasures.push_back(row);
  }
  result.deletions = erasures.size();
  if (!erasures.empty()) PV_TRY(engine.ReapplyDeletions(erasures));
  return engine.Record([&](Commit& commit) { commit.tombstones = now.tombstones; });
}

absl::Status ReapplyKeys(const Carried& then, const Carried& now, Engine& engine,
                         Restoration& result) {
  absl::flat_hash_map<std::string, std::string> known;
  for (const KeyRow& row : then.keys) known[row.id] = row.record;
  std::vector<KeyRow> changed;
  for (const KeyRow& row : now.keys) {
    const std::string& record = known[row.id];
    v1::Key key;
    // A revocation is never undone, even if the backup is the later of the two.
    if (record == row.record || (key.ParseFromString(record) && key.has_revoke_time())) continue;
    changed.push_back(row);
  }
  result.keys = changed.size();
  return engine.Record([&](Commit& commit) { commit.keys = changed; });
}

absl::Status Reapply(const std::string& path, const Carried& then, const Carried& now,
                     Restoration& result) {
  {
    PV_ASSIGN(const std::unique_ptr<Store> store, OpenSqliteStore(path));
    PV_ASSIGN(
        const std::unique_ptr<Engine> engine,
        Engine::Open(*store, {.idle_timeout = absl::InfiniteDuration(), .background_fits = false}));
    PV_TRY(ReapplyGames(then, now, *engine, result));
    PV_TRY(ReapplyDeletions(then, now, *engine, result));
    PV_TRY(ReapplyKeys(then, now, *engine, result));
    PV_TRY(engine->Checkpoint());
  }
  return SqliteFile::Fold(path);
}

absl::Status About(const std::string& file, const absl::Status& status) {
  return {status.code(), absl::StrCat(file, ": ", status.message())};
}

}  // namespace

absl::StatusOr<Restoration> Restore(const std::string& backup, const std::string& database,
                                    bool force) {
  PV_TRY(CheckNotABackup(database));
  PV_ASSIGN(const std::filesystem::path target, RealPath(database));
  DatabaseLock lock;
  PV_TRY(About(database, lock.Acquire(target)));

  const auto copy = WorkingCopy::Of(backup, target.parent_path());
  PV_TRY(About(backup, copy.status()));
  const absl::StatusOr<Inventory> inventory = CheckCopy(**copy);
  PV_TRY(About(backup, inventory.status()));
  Restoration result{.backup = *inventory};
  PV_ASSIGN(const Carried then, ReadCarried(**copy));

  const absl::StatusOr<Carried> now = CarriedFor(then, target);
  if (absl::IsUnimplemented(now.status())) return About(database, now.status());
  if (!now.ok()) {
    result.not_reapplied =
        absl::StrCat("later deletions and key revocations cannot be reapplied from ", database,
                     ": ", now.status().message());
    if (Present(target) && !force) {
      return absl::FailedPreconditionError(
          result.not_reapplied + ". Give --force to restore without them and keep that file aside");
    }
  }
  PV_TRY(Reapply((*copy)->path(), then, now.value_or(Carried()), result));
  if (now.ok() && Present(target.string() + "-wal")) {
    // So that a crash cannot part the file from its latest deletions.
    PV_TRY(About(database, SqliteFile::Fold(target)));
  }
  const absl::StatusOr<std::string> kept = (*copy)->SwapIn(target);
  PV_TRY(About(database, kept.status()));
  result.kept = *kept;
  return result;
}

}  // namespace playvane
