#pragma once

#include "server/api/method.h"

namespace playvane {

class Queries;
class WorkerPool;

// WatchShifts. Each poll runs on `workers`. The arguments must outlive the handler.
PollHandler WatchShiftsHandler(Queries& queries, WorkerPool& workers);

}  // namespace playvane
