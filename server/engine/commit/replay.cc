// Brings partitions back from their checkpoints and the journal.
#include <spdlog/spdlog.h>

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/try.h"
#include "server/engine/commit/journal.h"
#include "server/engine/memory.h"

namespace playvane {
namespace {

// Collects the players that the journal has events of.
struct Mentions final : JournalReader {
  absl::Status OpenPlayer(Id /*id*/, uint32_t /*game*/, const PlayerKey& /*key*/,
                          uint64_t /*seed*/) override {
    return absl::OkStatus();
  }
  absl::Status OpenSession(Id /*player*/, Id /*session*/, uint64_t /*key*/) override {
    return absl::OkStatus();
  }
  absl::Status Apply(Id player, Id /*session*/, const Event& /*event*/,
                     const Stamp& /*stamp*/) override {
    players.insert(player);
    return absl::OkStatus();
  }

  absl::Status Link(Id player, const LinkChange& /*change*/) override {
    players.insert(player);
    return absl::OkStatus();
  }

  absl::flat_hash_set<Id> players;
};

// Applies the records that each player's checkpoint does not reflect.
class Replay final : public JournalReader {
 public:
  Replay(Store& store, Memory& memory, bool skip_damaged)
      : store_(store), memory_(memory), skip_damaged_(skip_damaged) {}

  absl::Status LoadLiveSessions(const Partitions& partitions) {
    PV_ASSIGN(const std::vector<SessionRow> rows, store_.LiveSessions(partitions));
    if (store_.remote()) PV_TRY(LoadPlayers(partitions, rows));
    for (const SessionRow& row : rows) {
      PV_ASSIGN(const Known* known, Require(row.player));
      if (known->lost) continue;
      if (const absl::Status added = known->player->Add(row).status(); !IsLost(added))
        PV_TRY(added);
      session_keys_[row.id] = row.key;
    }
    return absl::OkStatus();
  }

  absl::Status ReadRow(uint64_t position, absl::string_view row) {
    position_ = position;
    return Read(row);
  }

  // Events that were not applied, because their player's or session's row is lost.
  uint64_t skipped() const { return skipped_; }

 private:
  struct Known {
    HeldPlayer* player = nullptr;
    uint64_t checkpoint = 0;
    bool lost = false;
  };

  // Whether to go on without a row.
  bool IsLost(const absl::Status& status) const {
    return absl::IsDataLoss(status) && skip_damaged_;
  }

  static absl::Status Dangling() {
    return absl::DataLossError("the journal refers to a record that the database lacks");
  }

  absl::Status OpenPlayer(Id id, uint32_t game, const PlayerKey& key, uint64_t seed) override {
    memory_.raw_ids.Skip(SerialOf(id));
    PV_ASSIGN(Known * known, Load(id));
    if (known->player != nullptr) return absl::OkStatus();
    // The journal holds all that this player has done.
    known->lost = false;
    // Outdated, unless the next record gives them a model of this version.
    known->player =
        Hold(std::make_unique<HeldPlayer>(key, Player(id, game, {}, PlayerModel(seed), {})));
    return absl::OkStatus();
  }

  absl::Status SetModel(Id id, absl::string_view model) override {
    PV_ASSIGN(const Known* known, Require(id));
    if (known->lost || position_ <= known->checkpoint) return absl::OkStatus();
    MarkDirty(*known->player);
    return known->player->player().LoadModel(model)
               ? absl::OkStatus()
               : absl::DataLossError("a model in the journal is damaged");
  }

  absl::Status OpenSession(Id player, Id session, uint64_t key) override {
    memory_.raw_ids.Skip(SerialOf(session));
    PV_ASSIGN(const Known* known, Require(player));
    if (known->lost || position_ <= known->checkpoint) return absl::OkStatus();
    known->player->Open(session, key);
    session_keys_[session] = key;
    return absl::OkStatus();
  }

  absl::Status Apply(Id player_id, Id session_id, const Event& event, const Stamp& stamp) override {
    PV_ASSIGN(const Known* known, Require(player_id));
    if (position_ <= known->checkpoint) return absl::OkStatus();
    HeldSession* session = nullptr;
    if (!known->lost) {
      PV_ASSIGN(session, FindSession(*known->player, session_id));
    }
    if (session == nullptr) {
      ++skipped_;
      return absl::OkStatus();
    }
    HeldPlayer& player = *known->player;
    PV_ASSIGN(const Edition* edition, FindEdition(player.game(), stamp.edition));
    MarkDirty(player);
    // Its records were committed with the journal's row.
    Effects stored_already;
    player.Apply(*session, event, *edition, stamp.time_ms, stored_already);
    return absl::OkStatus();
  }

  absl::Status Link(Id id, const LinkChange& change) override {
    PV_ASSIGN(const Known* known, Require(id));
    if (known->lost || position_ <= known->checkpoint) return absl::OkStatus();
    PV_ASSIGN(const Edition* edition, FindEdition(known->player->game(), change.edition));
    MarkDirty(*known->player);
    Effects stored_already;
    return known->player->Apply(change, *edition, stored_already);
  }

  HeldPlayer* Hold(std::unique_ptr<HeldPlayer> player) {
    Partition& partition = memory_.PartitionOf(player->key());
    const MutexLock lock(partition.mutex);
    return &partition.Insert(std::move(player));
  }

  void MarkDirty(HeldPlayer& player) {
    if (player.dirty_since != 0) return;
    Partition& partition = memory_.PartitionOf(player.key());
    const MutexLock lock(partition.mutex);
    partition.MarkDirty(player, position_);
  }

  // Loads at once the players that would each cost a round trip.
  absl::Status LoadPlayers(const Partitions& partitions, const std::vector<SessionRow>& live) {
    Mentions mentions;
    for (const SessionRow& row : live) mentions.players.insert(row.player);
    PV_TRY(store_.ReadJournal(partitions, [&](uint64_t /*position*/, absl::string_view row) {
      return mentions.Read(row);
    }));
    PV_ASSIGN(const std::vector<PlayerRow> rows,
              store_.FindPlayers({mentions.players.begin(), mentions.players.end()}));
    for (const Id id : mentions.players) players_.try_emplace(id);
    for (const PlayerRow& row : rows) PV_TRY(Insert(row));
    return absl::OkStatus();
  }

  absl::Status Insert(const PlayerRow& row) {
    PV_ASSIGN(std::unique_ptr<HeldPlayer> player, HeldPlayer::Load(row));
    players_[row.id] = {Hold(std::move(player)), row.journal_position};
    return absl::OkStatus();
  }

  absl::StatusOr<Known*> Load(Id id) {
    const auto [it, added] = players_.try_emplace(id);
    if (!added) return &it->second;
    const Store::MaybeRow<PlayerRow> row = store_.FindPlayer(id);
    const absl::Status loaded = row.ok() && *row ? Insert(**row) : row.status();
    if (!IsLost(loaded)) PV_TRY(loaded);
    players_[id].lost = !loaded.ok();
    return &players_[id];
  }

  absl::StatusOr<Known*> Require(Id id) {
    PV_ASSIGN(Known * known, Load(id));
    if (known->player == nullptr && !known->lost) return Dangling();
    return known;
  }

  // Null if its row is lost.
  absl::StatusOr<HeldSession*> FindSession(HeldPlayer& player, Id id) {
    if (const auto it = session_keys_.find(id); it != session_keys_.end()) {
      if (HeldSession* session = player.Find(it->second)) return session;
    }
    const Store::MaybeRow<SessionRow> row = store_.FindSession(id);
    if (row.ok() && !*row) return Dangling();
    if (row.ok()) session_keys_[id] = (*row)->key;
    absl::StatusOr<HeldSession*> session = row.ok() ? player.Add(**row) : row.status();
    if (IsLost(session.status())) return nullptr;
    return session;
  }

  absl::StatusOr<const Edition*> FindEdition(uint32_t game_number, uint32_t number) {
    std::shared_ptr<const Edition>& edition = editions_[{game_number, number}];
    if (edition == nullptr) {
      Game* game = memory_.registry.Find(game_number);
      if (game == nullptr) return Dangling();
      PV_ASSIGN(edition, game->EditionNumbered(number));
    }
    return edition.get();
  }

  Store& store_;
  Memory& memory_;
  const bool skip_damaged_;
  uint64_t position_ = 0;
  uint64_t skipped_ = 0;
  absl::flat_hash_map<Id, Known> players_;
  absl::flat_hash_map<Id, uint64_t> session_keys_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, std::shared_ptr<const Edition>> editions_;
};

}  // namespace

absl::StatusOr<std::vector<Memory::JournalRow>> Memory::Load(Store& store, const Partitions& loaded,
                                                             bool skip_damaged) {
  PV_ASSIGN(const uint64_t last_name, store.LastName(loaded));
  raw_ids.Skip(last_name);
  Replay replay(store, *this, skip_damaged);
  PV_TRY(replay.LoadLiveSessions(loaded));
  PV_ASSIGN(const std::vector<ManifestRow> manifests, store.OpenManifests(loaded));
  for (const ManifestRow& row : manifests) {
    Partition& partition = *partitions.at(row.partition);
    const MutexLock lock(partition.mutex);
    PV_TRY(partition.manifests().Load(row));
  }
  std::vector<JournalRow> rows;
  PV_TRY(store.ReadJournal(loaded, [&](uint64_t position, absl::string_view row) {
    rows.push_back({position, row.size()});
    return replay.ReadRow(position, row);
  }));
  if (replay.skipped() > 0) {
    spdlog::error(
        "the journal was replayed without the players and sessions whose rows are damaged: "
        "events={}",
        replay.skipped());
  }
  return rows;
}

}  // namespace playvane
