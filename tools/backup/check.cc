#include "tools/backup/check.h"

#include <limits>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/try.h"
#include "playvane/v1/ops_service.pb.h"
#include "server/engine/engine.h"
#include "server/engine/registry/game.h"
#include "server/engine/stored/held_player.h"
#include "server/engine/stored/history.h"
#include "server/engine/stored/manifest.h"
#include "server/games/definition.h"
#include "server/games/profile_message.h"
#include "storage/sqlite/backup.h"
#include "storage/sqlite/store.h"
#include "tools/backup/working_copy.h"

namespace playvane {
namespace {

constexpr uint64_t kFaultsShownPerTable = 5;

absl::Status Verdict(const absl::StatusOr<std::vector<std::string>>& faults) {
  if (!faults.ok() || faults->empty()) return faults.status();
  return absl::DataLossError("it is damaged:\n  " + absl::StrJoin(*faults, "\n  "));
}

template <typename Message>
absl::Status Decodes(const std::string& bytes) {
  return Message().ParseFromString(bytes) ? absl::OkStatus()
                                          : absl::DataLossError("it does not decode");
}

// Rows are named by their keys, so that no player's id reaches a log.
std::string RowName(const EditionRow& row) {
  return absl::StrCat("definition ", row.number, " of game ", row.game_id);
}
std::string RowName(const SymbolRow& row) {
  return absl::StrCat("symbol ", row.number, " of game ", row.game);
}
std::string RowName(const PlayerRow& row) { return absl::StrCat("player ", row.id); }
std::string RowName(const SessionRow& row) { return absl::StrCat("session ", row.id); }
std::string RowName(const ChunkRow& row) {
  return absl::StrCat("events from ", row.first_seq, " of session ", row.session);
}
std::string RowName(const ShiftRow& row) {
  return absl::StrCat("shift ", row.number, " of player ", row.player);
}
std::string RowName(const StoryRow& row) {
  return absl::StrCat("story ", row.number, " of player ", row.player);
}
std::string RowName(const ManifestRow& row) {
  return absl::StrCat("manifest ", row.cursor, " of game ", row.game);
}

// Decodes every record with the server's own readers.
class RecordChecker {
 public:
  RecordChecker(SqliteFile& file, Store& store, Inventory& inventory)
      : file_(file), store_(store), inventory_(inventory) {}

  absl::StatusOr<std::vector<std::string>> Faults() {
    PV_TRY(Table<SymbolRow>());
    PV_TRY(Table<EditionRow>());
    PV_TRY(Table<PlayerRow>());
    PV_TRY(Table<SessionRow>());
    PV_TRY(Table<ChunkRow>());
    PV_TRY(Table<ShiftRow>());
    PV_TRY(Table<StoryRow>());
    PV_TRY(Table<ManifestRow>());
    PV_ASSIGN(const std::vector<KeyRow> keys, store_.Keys());
    for (const KeyRow& key : keys) {
      if (!Decodes<v1::Key>(key.record).ok()) faults_.push_back("key " + key.id + " is damaged");
    }
    return faults_;
  }

 private:
  template <typename Row>
  absl::Status Table() {
    uint64_t bad = 0;
    PV_TRY(file_.Scan<Row>([&](const Row& row) {
      const absl::Status status = Check(row);
      if (status.ok() || ++bad > kFaultsShownPerTable) return;
      faults_.push_back(absl::StrCat(RowName(row), ": ", status.message()));
    }));
    if (bad > kFaultsShownPerTable) {
      faults_.push_back(absl::StrCat("and ", bad - kFaultsShownPerTable, " more like these"));
    }
    return absl::OkStatus();
  }

  static absl::Status Check(const SymbolRow& row) {
    const bool known = row.kind >= 0 && row.kind < static_cast<int>(kNameKinds);
    return known ? absl::OkStatus() : absl::DataLossError("its kind is unknown");
  }

  absl::Status Check(const EditionRow& row) {
    inventory_.games = std::max<uint64_t>(inventory_.games, row.game);
    PV_ASSIGN(EditionSource source, EditionSource::Parse(row));
    // Compiling takes these for granted.
    PV_TRY(CheckProfile(source.profile));
    // A year of fits can share one large definition, which has a row of its own.
    if (source.record.defined_in() != 0) {
      const std::pair definition(row.game, source.record.defined_in());
      if (!referred_.insert(definition).second) return absl::OkStatus();
      PV_TRY(source.AddDefinition(store_, row.game));
    }
    PV_TRY(CheckDefinition(source.record.game()));
    Vocabulary vocabulary;
    const Edition compiled(row.number, std::move(source.record), vocabulary, source.profile);
    return absl::OkStatus();
  }

  absl::Status Check(const PlayerRow& row) {
    ++inventory_.players;
    PV_ASSIGN(const std::optional<NameRow> name, store_.FindName(row.id));
    if (!name || (name->text != kLostName &&
                  IdHasher(store_.layout().secret, row.game).Player(name->text) != row.key)) {
      return absl::DataLossError("its id does not match its hash");
    }
    return HeldPlayer::Load(row).status();
  }

  absl::Status Check(const SessionRow& row) {
    ++inventory_.sessions;
    inventory_.events += row.event_count;
    PV_ASSIGN(const std::optional<NameRow> name, store_.FindName(row.id));
    if (!name || (name->text != kLostName &&
                  IdHasher(store_.layout().secret, row.game).Session(name->text) != row.key)) {
      return absl::DataLossError("its id does not match its hash");
    }
    return SessionOfRow(row).status();
  }

  absl::Status Check(const ChunkRow& row) {
    return History{row.session, {row}}.Read(store_, row.first_seq,
                                            std::numeric_limits<uint64_t>::max(),
                                            [](uint64_t, const Event&, const Stamp&) {});
  }

  static absl::Status Check(const ShiftRow& row) { return Decodes<v1::Shift>(row.evidence); }
  static absl::Status Check(const StoryRow& row) { return Decodes<stored::v1::StoryRun>(row.data); }
  static absl::Status Check(const ManifestRow& row) { return ReadManifest(row).status(); }

  SqliteFile& file_;
  Store& store_;
  Inventory& inventory_;
  std::vector<std::string> faults_;
  std::set<std::pair<uint32_t, uint32_t>> referred_;  // Games and editions.
};

}  // namespace

absl::StatusOr<Inventory> CheckFile(const std::string& path) {
  PV_ASSIGN(const auto copy, WorkingCopy::InTmpdir(path));
  return CheckCopy(*copy);
}

absl::StatusOr<Inventory> CheckCopy(const WorkingCopy& copy) {
  Inventory inventory{.checksum = copy.had_checksum()};
  {
    // Before the migration, which may rebuild the file and so hide its faults.
    PV_ASSIGN(SqliteFile original, SqliteFile::Open(copy.path()));
    inventory.format = original.format();
    PV_TRY(Verdict(original.StructuralFaults()));
  }
  PV_ASSIGN(const std::unique_ptr<Store> store, OpenSqliteStore(copy.path()));
  PV_ASSIGN(SqliteFile file, SqliteFile::Open(copy.path()));
  PV_TRY(Verdict(file.BrokenReferences()));
  PV_TRY(Verdict(RecordChecker(file, *store, inventory).Faults()));
  const absl::StatusOr<size_t> journal_bytes = Engine::CheckJournal(*store);
  if (!journal_bytes.ok()) {
    return absl::DataLossError(
        absl::StrCat("its journal does not replay: ", journal_bytes.status().message()));
  }
  inventory.journal_bytes = *journal_bytes;
  return inventory;
}

}  // namespace playvane
