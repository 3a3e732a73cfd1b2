#include "server/engine/retention.h"

#include <algorithm>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "server/engine/manifest.h"
#include "storage/try.h"

namespace playvane {
namespace {

// The player's row, if this manifest's checkpoint was their last.
Store::MaybeRow<PlayerRow> LastSavedIn(Store& store, const ManifestRow& manifest, Id player) {
  PV_ASSIGN(std::optional<PlayerRow> row, store.FindPlayer(player));
  return row && row->journal_position == manifest.position ? std::move(row) : std::nullopt;
}

absl::Status DropEvents(Store& store, Writer& writer, const Memory& memory, ManifestRow manifest) {
  PV_ASSIGN(std::vector<ManifestEntry> entries, ReadManifest(manifest));
  std::vector<ChunkPurge> purges;
  bool holds_models = false;
  for (ManifestEntry& entry : entries) {
    purges.push_back({entry.session, entry.end_seq});
    // Entries keep their places, since an export's cursor may count them.
    entry.first_seq = entry.end_seq = 0;
    if (holds_models) continue;
    PV_ASSIGN(const std::optional<PlayerRow> row, LastSavedIn(store, manifest, entry.player));
    holds_models = row.has_value();
  }
  manifest.data = holds_models ? ManifestBytes(entries) : "";
  return writer.CommitWith(memory, [&](Commit& commit) {
    commit.purges = purges;
    commit.swept.push_back({Retained::kEvents, manifest});
  });
}

absl::Status DropIdlePlayers(Store& store, Writer& writer, Memory& memory, ManifestRow manifest) {
  PV_ASSIGN(const std::vector<ManifestEntry> entries, ReadManifest(manifest));
  // Takes these players out of the journal. They left it long ago, unless the clock has jumped.
  if (writer.oldest_position() <= manifest.position) PV_TRY(writer.Checkpoint());
  std::vector<PlayerKey> erased;
  const absl::Cleanup forget = [&] {
    for (const PlayerKey& key : erased) {
      const Partition::Ownership ownership = memory.PartitionOf(key).Lock();
      memory.PartitionOf(key).Forget(key);
    }
  };
  absl::Status status;
  bool holds_events = false;
  Id previous = 0;
  for (const ManifestEntry& entry : entries) {
    holds_events |= entry.end_seq != 0;
    if (std::exchange(previous, entry.player) == entry.player) continue;
    Partition& partition = *memory.partitions.at(PartitionOf(entry.player));
    // Held while the row is read, so that the player cannot come, change and go meanwhile.
    const Partition::Ownership ownership = partition.Lock();
    const Store::MaybeRow<PlayerRow> row = LastSavedIn(store, manifest, entry.player);
    status.Update(row.status());
    if (!row.ok() || !*row) continue;
    const Player* held = partition.Peek((*row)->key);
    // Such a player will be saved again, in a later manifest.
    if (held != nullptr && (held->dirty_since != 0 || held->saving || !held->live().empty()))
      continue;
    status.Update(partition.Erase(**row));
    erased.push_back((*row)->key);
  }
  if (!holds_events) manifest.data.clear();
  PV_TRY(writer.CommitWith(memory, [&](Commit& commit) {
    if (status.ok()) commit.swept.push_back({Retained::kModels, manifest});
  }));
  return status;
}

}  // namespace

absl::StatusOr<bool> StepRetention(Store& store, Writer& writer, absl::Time now) {
  PV_ASSIGN(const std::shared_ptr<Memory> memory, writer.ForWriting());
  const Partitions serving = memory->Serving();
  bool stepped = false;
  for (uint32_t number = 1; const Game* game = memory->catalog.Find(number); ++number) {
    const v1::Retention retention = game->edition()->record().game().retention();
    for (const Retained what : {Retained::kEvents, Retained::kModels}) {
      const bool events = what == Retained::kEvents;
      const uint32_t days = events ? retention.event_days() : retention.model_days();
      if (days == 0) continue;
      const int64_t before_ms = absl::ToUnixMillis(now - absl::Hours(24) * days);
      PV_ASSIGN(const std::optional<ManifestRow> due,
                store.DueManifest(number, what, before_ms, serving));
      if (!due) continue;
      PV_TRY(events ? DropEvents(store, writer, *memory, *due)
                    : DropIdlePlayers(store, writer, *memory, *due));
      stepped = true;
    }
  }
  return stepped;
}

}  // namespace playvane
