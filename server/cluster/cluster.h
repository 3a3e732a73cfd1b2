#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/worker_pool.h"
#include "server/cluster/broadcast.h"
#include "server/cluster/membership.h"
#include "server/cluster/mover.h"
#include "server/cluster/peer_identity.h"
#include "server/cluster/relayed_calls.h"
#include "server/cluster/routed_ingest.h"
#include "server/cluster/router.h"
#include "server/engine/peers.h"

namespace playvane {

// One server's part in a cluster. It is made before the engine, which asks it about the other
// servers, and works from Join to Leave. Thread-safe in between.
class Cluster final : public Peers {
 public:
  using Handler = std::function<void(std::string request, Reply<std::string> reply)>;
  // Takes each message about a call, and whether it is the last.
  using RelayReply = std::function<void(std::string message, bool last)>;

  struct Hooks {
    std::function<absl::Status()> reload_keys;
    // What this server adds to Activities.
    std::function<absl::StatusOr<v1::GetSummaryResponse>(const std::string& game)> activity;
  };

  // `store` must outlive this object.
  Cluster(SharedStore& store, PeerIdentity identity);

  // Says how this server answers `method` for the partitions that it holds. Call before Join.
  void Offer(const std::string& method, Handler handler);
  // Publishes `address`, where Relay must be served, and takes the partitions that are free.
  absl::Status Join(Engine& engine, const std::string& address, Hooks hooks);
  // Gives every partition to the other servers, which may need Relay until it returns.
  void HandOver();
  void Leave();

  // Whether this server may answer calls.
  bool Valid() const { return membership_->view()->valid(); }
  const PeerIdentity& identity() const { return identity_; }
  ClusterStats Stats() const;

  // None of these blocks.
  void Ingest(PartFailure failure, std::string request, Reply<std::string> reply,
              std::function<void()> applied);
  // Has the player's owner answer. For an unknown game or no player, this server does.
  void CallOwner(const std::string& method, absl::string_view game, absl::string_view player,
                 std::string request, Reply<std::string> reply);
  // The other server that holds the player now, or zero.
  int64_t OtherOwner(const Game& game, absl::string_view player) const;
  // Has that server answer. The call is not repeated.
  void CallServer(int64_t server, const std::string& method, std::string request,
                  Reply<std::string> reply);
  // Has one server answer, whichever is asked, so that changes to games and keys take turns.
  void CallLeader(const std::string& method, std::string request, Reply<std::string> reply);
  // Runs `done` once the other servers have read the games and keys again, or a lease has passed,
  // by when each has read them by itself or answers nobody.
  void Announce(std::function<void()> done);
  // Answers a serialized RelayRequest with serialized RelayResponses. Returns how many calls it
  // had. `open` belongs to the stream that brought it.
  size_t Relay(const std::string& bytes, RelayedCalls& open, const RelayReply& reply);

  absl::Duration CheckpointIfCheap(bool for_export) override;
  void Checkpoint() override;
  std::vector<v1::GetSummaryResponse> Activities(const std::string& game) override;
  void CallAboutLink(uint32_t game, const PlayerKey& player, std::string call,
                     Reply<std::string> reply) override;

 private:
  // FailedPrecondition if another server cannot reach this one.
  absl::Status AwaitCallBack(const std::string& address);
  absl::Status CallBack(int64_t server);
  void AnswerPeer(peer::v1::Call& call, bool trusted, const RelayReply& reply);
  void Answer(const std::string& method, std::string request, Reply<std::string> reply,
              std::function<void()> applied);
  absl::StatusOr<std::string> Sync(const peer::v1::SyncRequest& request);
  Gathered Gather(const peer::v1::SyncRequest& request, absl::Duration wait);

  SharedStore& store_;
  const PeerIdentity identity_;
  std::map<std::string, Handler> handlers_;
  Engine* engine_ = nullptr;
  Hooks hooks_;
  std::atomic<bool> joined_ = false;
  std::optional<Membership> membership_;
  std::optional<Router> router_;
  std::optional<Mover> mover_;
  // Two, so that a handover never waits behind a checkpoint.
  std::optional<WorkerPool> reloads_;
  std::optional<WorkerPool> checkpoints_;
};

}  // namespace playvane
