#pragma once

#include "server/api/method.h"

namespace playvane {

class Queries;
class WorkerPool;

// Every RPC that the server has. Calls that may block run on `workers`. The arguments must outlive
// the table.
MethodTable MakeMethodTable(Engine& engine, Queries& queries, WorkerPool& workers);

}  // namespace playvane
