#pragma once

#include <cstdint>
#include <vector>

#include "storage/shared_store.h"

namespace playvane {

// Who should hold each partition: equal shares for the servers that are not leaving, with as few
// moves as can be. Zero if all are leaving. Every server works out the same plan from a roster, and
// carrying out a part of it does not change the shares.
std::vector<int64_t> PlanOwners(const Roster& roster);

}  // namespace playvane
