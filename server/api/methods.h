#pragma once

#include <algorithm>
#include <thread>

#include "server/api/method.h"
#include "server/engine/engine.h"
#include "server/engine/worker_pool.h"
#include "server/ops/narrator.h"
#include "server/ops/queries.h"

namespace playvane {

// What answers the RPCs. The threads come last, so that they stop first.
struct Services {
  Services(Engine& running, Store& store)
      : engine(running), queries(running, store), narrator(running, store) {}

  Engine& engine;
  Queries queries;
  Narrator narrator;
  // Few, so that operators' queries cannot take the machine from the games.
  WorkerPool workers{2};
  WorkerPool story_workers{std::max(2U, std::thread::hardware_concurrency())};
};

// Every RPC that the server offers. `services` must outlive the table.
MethodTable MakeMethodTable(Services& services);

}  // namespace playvane
