// The journal of a cluster: one row for each commit, whatever the number of partitions.
//
// A *run* is a server's commits while it holds the same leases. Each partition has a *mark*, below
// which it needs no row. A run's rows go once the marks of all its partitions have passed them,
// whichever servers hold those by then.
#pragma once

#include <cstdint>
#include <vector>

#include "storage/postgres/connection.h"
#include "storage/postgres/pool.h"
#include "storage/store.h"

namespace playvane {

// For the thread that commits.
class PostgresJournal {
 public:
  explicit PostgresJournal(uint32_t partitions)
      : epochs_(partitions, kNotHeld), marks_(partitions) {}

  // Fences the commit too.
  void Queue(PostgresConnection& db, const Commit& commit);

 private:
  static constexpr int64_t kNotHeld = -1;

  // Returns whether the commit begins a run.
  bool NoteLeases(const Commit& commit);
  void QueueTrim(PostgresConnection& db, const Commit& commit);

  int64_t run_ = 0;
  // These two are by partition, and of the present run.
  std::vector<int64_t> epochs_;
  std::vector<uint64_t> marks_;
};

// As Store::ReadJournal. Each row has only the sections that the partitions still need.
absl::Status ReadPostgresJournal(PostgresPool& pool, const Partitions& partitions,
                                 Store::JournalVisitor visit);

}  // namespace playvane
