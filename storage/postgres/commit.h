// Queues the statements that store a commit: one for each table, with an array for each column.
#pragma once

#include <vector>

#include "storage/postgres/connection.h"
#include "storage/store.h"

namespace playvane {

void QueuePublished(PostgresConnection& db, const std::vector<SymbolRow>& symbols,
                    const std::vector<EditionRow>& editions);

// All but the journal and the catalog.
void QueueRows(PostgresConnection& db, const Commit& commit, uint32_t partitions);

}  // namespace playvane
