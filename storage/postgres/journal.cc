#include "storage/postgres/journal.h"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/archive.h"
#include "base/try.h"

namespace playvane {
namespace {

// A run's number is its first position, and then this many bits of its first partition.
constexpr int kRunPartitionBits = 12;
// Most rows have a few kilobytes, and each read must end within the time limit.
constexpr int kRowsPerRead = 1'000;

using Marks = absl::flat_hash_map<uint32_t, uint64_t>;

absl::StatusOr<std::string> NeededSections(absl::string_view row, uint64_t position,
                                           const Marks& marks) {
  std::string needed;
  ByteReader in(row);
  while (!in.empty()) {
    const auto partition = static_cast<uint32_t>(in.Varint());
    const absl::string_view section = in.Bytes(in.Varint());
    const auto mark = marks.find(partition);
    if (mark == marks.end() || position < mark->second) continue;
    PutVarint(needed, partition);
    PutVarint(needed, section.size());
    needed.append(section.data(), section.size());
  }
  if (!in.ok()) return absl::DataLossError("the journal is damaged");
  return needed;
}

absl::Status ReadRun(PostgresPool& pool, int64_t run, uint64_t first, const Marks& marks,
                     Store::JournalVisitor visit) {
  std::vector<std::pair<uint64_t, std::string>> rows;
  do {
    rows.clear();
    const auto keep = [&](PostgresRow& row) {
      auto& [position, data] = rows.emplace_back();
      row.Read(position, data);
    };
    PV_TRY(pool.Query(
        "SELECT position, data FROM journal WHERE run = $1 AND position >= $2 ORDER BY 1 LIMIT $3",
        keep, run, first, kRowsPerRead));
    for (const auto& [position, data] : rows) {
      PV_ASSIGN(const std::string needed, NeededSections(data, position, marks));
      if (!needed.empty()) PV_TRY(visit(position, needed));
      first = position + 1;
    }
  } while (rows.size() == kRowsPerRead);
  return absl::OkStatus();
}

}  // namespace

bool PostgresJournal::NoteLeases(const Commit& commit) {
  std::vector<int64_t> epochs(epochs_.size(), kNotHeld);
  for (const Section& section : commit.sections) epochs.at(section.partition) = section.epoch;
  // A failed commit is followed by new epochs, so what this records of it does no harm.
  if (epochs == epochs_) return false;
  epochs_ = std::move(epochs);
  std::ranges::fill(marks_, 0);
  return true;
}

void PostgresJournal::Queue(PostgresConnection& db, const Commit& commit) {
  const bool begins = NoteLeases(commit);
  if (commit.sections.empty()) return;
  const PostgresValue held = ArrayOf(commit.sections, &Section::partition);
  db.Queue("SELECT hold($1, $2)", held, ArrayOf(epochs_));
  if (begins) {
    run_ = static_cast<int64_t>(commit.position << kRunPartitionBits |
                                commit.sections.front().partition);
    db.Queue("INSERT INTO journal_runs VALUES ($1, $2, $3)", run_, held, commit.position);
  }
  // Even an empty one, which is how a later owner learns where positions have got to.
  db.Queue("INSERT INTO journal VALUES ($1, $2, $3)", run_, commit.position, commit.journal);
  if (begins || commit.trim_before != 0) QueueTrim(db, commit);
}

void PostgresJournal::QueueTrim(PostgresConnection& db, const Commit& commit) {
  std::vector<Section> moved;
  for (const Section& section : commit.sections) {
    if (std::exchange(marks_.at(section.partition), section.trim_before) != section.trim_before)
      moved.push_back(section);
  }
  if (moved.empty()) return;
  const PostgresValue partitions = ArrayOf(moved, &Section::partition);
  db.Queue(
      "INSERT INTO journal_marks SELECT * FROM unnest($1, $2) ON CONFLICT (partition) "
      "DO UPDATE SET position = excluded.position",
      partitions, ArrayOf(moved, &Section::trim_before));
  db.Queue("SELECT trim_journal($1)", partitions);
}

absl::Status ReadPostgresJournal(PostgresPool& pool, const Partitions& partitions,
                                 Store::JournalVisitor visit) {
  const PostgresValue wanted = ArrayOf(partitions);
  Marks marks;
  PV_TRY(pool.Query(
      "SELECT p, (SELECT position FROM journal_marks WHERE partition = p) FROM unnest($1) p",
      [&](PostgresRow& row) {
        const auto partition = static_cast<uint32_t>(row.Integer());
        row.Read(marks[partition]);
      },
      wanted));
  uint64_t first = std::numeric_limits<int64_t>::max();
  for (const auto& [partition, mark] : marks) first = std::min(first, mark);
  // A partition's runs begin in this order too.
  std::vector<int64_t> runs;
  PV_TRY(pool.Query(
      "SELECT run FROM journal_runs WHERE partitions && $1 ORDER BY 1",
      [&](PostgresRow& row) { row.Read(runs.emplace_back()); }, wanted));
  for (const int64_t run : runs) PV_TRY(ReadRun(pool, run, first, marks, visit));
  return absl::OkStatus();
}

}  // namespace playvane
