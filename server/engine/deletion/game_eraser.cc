#include "server/engine/deletion/game_eraser.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "base/try.h"
#include "server/engine/tallies/tallies.h"
#include "spdlog/spdlog.h"

namespace playvane {
namespace {

// Other games' events wait for the commit that erases these.
constexpr int kPlayersErasedAtOnce = 200;
constexpr int kErasedKind = TallyKind(Tally::kErased, 0);

}  // namespace

absl::StatusOr<bool> GameEraser::Step() {
  PV_ASSIGN(const std::shared_ptr<Memory> memory, writer_.ForWriting());
  for (uint32_t number = 1; Game* game = memory->registry.Find(number); ++number) {
    if (!game->deleted() || finished_.contains(number)) continue;
    PV_ASSIGN(const bool stepped, Step(*memory, *game));
    if (stepped) return true;
  }
  return false;
}

absl::StatusOr<bool> GameEraser::Step(Memory& memory, Game& game) {
  game.activity().ForgetPlayers([](const std::string& /*id*/) { return true; });
  PV_ASSIGN(const auto marks, store_.Tallies({.game = game.number(), .kind = kErasedKind}));
  Partitions unmarked = memory.Serving();
  for (const TallyRow& mark : marks) std::erase(unmarked, mark.a);
  if (!unmarked.empty()) {
    PV_TRY(EmptyPartitions(memory, game.number(), unmarked));
    return true;
  }
  if (marks.size() < memory.partitions.size() || !memory.partitions.front()->serving())
    return false;
  return Purge(game.number());
}

absl::Status GameEraser::EmptyPartitions(Memory& memory, uint32_t game,
                                         const Partitions& partitions) {
  PV_ASSIGN(std::vector<PlayerRow> rows,
            store_.SomePlayers(game, partitions, kPlayersErasedAtOnce));
  if (!rows.empty()) return ErasePlayers(memory, rows);

  // Taking each lock waits out any call that is still adding a player, and the checkpoint then
  // gives the newest their rows.
  for (const uint32_t index : partitions) {
    Partition& partition = *memory.partitions.at(index);
    const MutexLock lock(partition.mutex);
    partition.ExpireGame(game);
  }
  PV_TRY(writer_.Checkpoint());
  PV_TRY(writer_.CloseManifests());
  PV_ASSIGN(rows, store_.SomePlayers(game, partitions, 1));
  if (!rows.empty()) return absl::OkStatus();
  return writer_.CommitWith(memory, [&](Commit& commit) {
    for (const uint32_t index : partitions)
      commit.tallies.push_back({.game = game, .kind = kErasedKind, .a = index, .value = 1});
  });
}

absl::Status GameEraser::ErasePlayers(Memory& memory, const std::vector<PlayerRow>& listed) {
  const absl::Cleanup forget = [&] {
    for (const PlayerRow& row : listed) {
      Partition& partition = memory.PartitionOf(row.key);
      const MutexLock lock(partition.mutex);
      partition.Forget(row.key);
    }
  };
  std::vector<Id> ids;
  std::set<Partition*> unsaved;
  for (const PlayerRow& row : listed) {
    ids.push_back(row.id);
    Partition& partition = memory.PartitionOf(row.key);
    const MutexLock lock(partition.mutex);
    partition.Bar(row.key);
    const HeldPlayer* held = partition.Peek(row.key);
    if (held == nullptr || (held->dirty_since == 0 && !held->saving)) continue;
    // All at once, so that one checkpoint serves the later steps too.
    if (unsaved.insert(&partition).second) partition.ExpireGame(row.game);
  }
  // Barred, the players cannot change. They must also have left the journal.
  PV_ASSIGN(std::vector<PlayerRow> rows, store_.FindPlayers(ids));
  const auto journalled = [&](const PlayerRow& row) {
    return row.journal_position >= writer_.oldest_position();
  };
  if (!unsaved.empty() || std::ranges::any_of(rows, journalled)) PV_TRY(writer_.Checkpoint());

  // The game's tallies are dropped whole, so no player need be read to be taken out of them.
  for (const PlayerRow& row : listed) {
    Partition& partition = memory.PartitionOf(row.key);
    const MutexLock lock(partition.mutex);
    partition.Evict(row.key);
  }
  unscrubbed_ = true;
  return writer_.CommitWith(memory, [&](Commit& commit) {
    for (const Id id : ids) commit.erasures.push_back({id});
  });
}

absl::StatusOr<bool> GameEraser::Purge(uint32_t game) {
  bool dropped = false;
  PV_TRY(writer_.BetweenCommits([&] {
    PV_ASSIGN(dropped, store_.PurgeGame(game, kErasedKind));
    return absl::OkStatus();
  }));
  unscrubbed_ |= dropped;
  if (dropped) return true;
  if (unscrubbed_) {
    PV_TRY(scrub_());
    spdlog::info("erased all that a deleted game held");
  }
  unscrubbed_ = false;
  finished_.insert(game);
  return false;
}

}  // namespace playvane
