#pragma once

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/worker_pool.h"
#include "server/api/auth/keyring.h"
#include "server/api/method.h"
#include "server/engine/engine.h"
#include "server/ops/queries.h"
#include "server/ops/story_queries.h"

namespace playvane {

class Cluster;

namespace limits {
// One game's calls that wait for a thread. Past this, they are shed. A dashboard's page makes a
// few.
inline constexpr size_t kWaitingQueries = 256;
// ManageStory comes from every player at once.
inline constexpr size_t kWaitingStoryCalls = 4'096;
}  // namespace limits

// What answers the RPCs. The threads come last, so that they stop first.
struct Services {
  Services(Engine& running, Store& store, Cluster* joined)
      : engine(running),
        cluster(joined),
        queries(running, store),
        stories(running, store),
        keyring(running, store) {}

  // Whether a load balancer should send calls here.
  bool Ready() const;

  Engine& engine;
  Cluster* cluster;  // Null with SQLite.
  Queries queries;
  StoryQueries stories;
  Keyring keyring;
  // Known once the gRPC server has started.
  std::atomic<uint16_t> grpc_port = 0;
  // Few, so that operators' queries cannot take the machine from the games. The spare ones answer
  // other games while one game's queries are slow.
  WorkerPool workers{2, limits::kWaitingQueries, /*spare_threads=*/2};
  WorkerPool story_workers{std::max(2U, std::thread::hardware_concurrency()),
                           limits::kWaitingStoryCalls, /*spare_threads=*/1};
  // Its own, so that a revocation never waits behind a query.
  WorkerPool key_workers{1, limits::kWaitingQueries};
};

// Every RPC that the server offers, guarded by the keyring. `services` must outlive the table.
MethodTable MakeMethodTable(Services& services);

}  // namespace playvane
