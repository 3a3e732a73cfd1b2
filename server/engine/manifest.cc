#include "server/engine/manifest.h"

#include <algorithm>

#include "server/model/archive.h"

namespace playvane {

namespace {

void PutEntry(const ManifestEntry& entry, std::string& data) {
  if (data.empty()) PutVarint(data, PartitionOf(entry.player));
  for (const uint64_t value : {SerialOf(entry.player), entry.session - entry.player,
                               entry.first_seq, entry.end_seq - entry.first_seq}) {
    PutVarint(data, value);
  }
}

}  // namespace

void AddToManifest(uint32_t game, const ManifestEntry& entry, Commit& commit) {
  auto row = std::ranges::find(commit.manifests, game, &ManifestRow::game);
  if (row == commit.manifests.end()) {
    row = commit.manifests.insert(
        row, {.game = game, .position = commit.position, .partition = PartitionOf(entry.player)});
  }
  PutEntry(entry, row->data);
}

std::string ManifestBytes(const std::vector<ManifestEntry>& entries) {
  std::string data;
  for (const ManifestEntry& entry : entries) PutEntry(entry, data);
  return data;
}

absl::StatusOr<std::vector<ManifestEntry>> ReadManifest(const ManifestRow& row) {
  ByteReader in(row.data);
  const auto partition = static_cast<uint32_t>(in.Varint());
  std::vector<ManifestEntry> entries;
  while (!in.empty()) {
    ManifestEntry& entry = entries.emplace_back();
    entry.player = MakeId(partition, in.Varint());
    entry.session = entry.player + in.Varint();
    entry.first_seq = in.Varint();
    entry.end_seq = entry.first_seq + in.Varint();
  }
  if (!in.ok()) return absl::DataLossError("a checkpoint's manifest is damaged");
  return entries;
}

}  // namespace playvane
