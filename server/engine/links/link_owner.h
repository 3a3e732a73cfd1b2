#pragma once

#include "base/worker_pool.h"
#include "server/engine/commit/writer.h"
#include "server/engine/deletion/deleter.h"
#include "server/engine/engine.h"
#include "server/engine/links/link_calls.h"

namespace playvane {

// Answers LinkCalls about the players that this server holds. Thread-safe.
class LinkOwner {
 public:
  // The arguments must outlive this object.
  LinkOwner(Store& store, Writer& writer, Deleter& deleter, WorkerPool& loaders,
            const EngineOptions& options)
      : store_(store), writer_(writer), deleter_(deleter), loaders_(loaders), options_(options) {}

  // Never blocks. Replies once any change is committed, or with Moved().
  void Answer(LinkCall call, const Reply<LinkAnswer>& reply);

 private:
  absl::StatusOr<LinkAnswer> Read(const LinkCall& call, Partition& partition);
  absl::StatusOr<LinkAnswer> Change(LinkCall call, Game& game, Partition& partition);
  int64_t NowMs() const { return absl::ToUnixMillis(options_.clock()); }

  Store& store_;
  Writer& writer_;
  Deleter& deleter_;
  WorkerPool& loaders_;
  const EngineOptions& options_;
};

}  // namespace playvane
