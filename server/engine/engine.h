#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "playvane/v1/game_service.pb.h"
#include "playvane/v1/ops_service.pb.h"
#include "server/engine/engine_options.h"
#include "server/engine/engine_stats.h"
#include "storage/rows.h"

namespace playvane {

class Admission;
class Game;
struct ParsedIngest;
struct PlayerSnapshot;
struct Commit;
class Fitter;
class Deleter;
class Linker;
struct LeaseRow;
struct MemberCalls;

class DetectorThreads;
class Store;
class WorkerPool;
class Writer;

// Receives the result of a call, exactly once: before the call returns, or later on one of the
// engine's threads. It must not block.
template <typename T>
using Reply = std::function<void(absl::StatusOr<T>)>;

using MemberAsker = std::function<void(v1::GetPlayerRequest, Reply<std::string>)>;

// Players and sessions: applies events, answers decisions, checkpoints and evicts. Thread-safe.
// Calls that take a Reply never wait for the disk, so they suit an event loop.
class Engine {
 public:
  // Replays the journal. `store` must outlive the engine.
  static absl::StatusOr<std::unique_ptr<Engine>> Open(Store& store, EngineOptions options = {});
  // What Open would replay, in bytes. It changes nothing, and fails where Open would.
  static absl::StatusOr<size_t> CheckJournal(Store& store);
  // Answers every outstanding call, then checkpoints every player.
  ~Engine();

  // Takes a serialized IngestRequest and replies, once its events are committed, with a serialized
  // IngestResponse. Reading the wire format in place saves two allocations for each session, and
  // lets one malformed id cost only its own entry. `applied`, if set, runs exactly once, before
  // `reply` and on the same terms, as soon as later calls will see these events. It does not run
  // if the reply is Moved().
  void Ingest(std::string request, Reply<std::string> reply, std::function<void()> applied = {});
  // The same in two steps, for a request that may be split between servers. The second takes the
  // entries at `indexes` or, given none, all of them.
  absl::StatusOr<std::shared_ptr<const ParsedIngest>> ParseIngest(std::string request) const;
  void Ingest(std::shared_ptr<const ParsedIngest> request, std::vector<uint32_t> indexes,
              Reply<std::string> reply, std::function<void()> applied);

  void Decide(v1::DecideRequest request, Reply<v1::DecideResponse> reply);
  // The same for a party whose members may be on other servers, which answer the next two.
  void DecideForParty(v1::DecideRequest request, MemberCalls calls,
                      Reply<v1::DecideResponse> reply);
  // What one member would be given alone.
  void DecideForMember(v1::DecideRequest request, Reply<v1::DecideResponse> reply);
  // Says that the member's distractions will not be placed. The reply is empty.
  void GiveBackTurn(v1::DecideRequest request, Reply<v1::DecideResponse> reply);
  void Rank(v1::RankRequest request, Reply<v1::RankResponse> reply);
  // The same for a party. `ask` stands for DescribeMember on whichever server holds the member.
  void RankForParty(v1::RankRequest request, const MemberAsker& ask, Reply<v1::RankResponse> reply);
  // Replies with bytes that only RankForParty reads.
  void DescribeMember(v1::GetPlayerRequest request, Reply<std::string> reply);
  void GetPlayer(v1::GetPlayerRequest request, Reply<v1::GetPlayerResponse> reply);
  void PutGame(v1::PutGameRequest request, Reply<v1::PutGameResponse> reply);
  void RollBackGame(v1::RollBackGameRequest request, Reply<v1::RollBackGameResponse> reply);
  void DeleteGame(v1::DeleteGameRequest request, Reply<v1::DeleteGameResponse> reply);
  void GetGame(const v1::GetGameRequest& request, const Reply<v1::GetGameResponse>& reply);
  void FitProfile(const v1::FitProfileRequest& request, const Reply<v1::FitProfileResponse>& reply);
  void TestPlayer(const v1::TestPlayerRequest& request, const Reply<v1::TestPlayerResponse>& reply);
  void LinkPlayer(const v1::LinkPlayerRequest& request, const Reply<v1::LinkPlayerResponse>& reply);
  // For Peers::CallAboutLink.
  void AnswerAboutLink(const std::string& call, const Reply<std::string>& reply);
  void DeletePlayer(const v1::DeletePlayerRequest& request,
                    const Reply<v1::DeletePlayerResponse>& reply);
  void ReadmitPlayer(const v1::ReadmitPlayerRequest& request,
                     const Reply<v1::ReadmitPlayerResponse>& reply);

  // Deletes the players that these stand for, and stores the tombstones as they are. Waits.
  absl::Status ReapplyDeletions(const std::vector<TombstoneRow>& tombstones);
  // Waits for a commit to which `add` has added rows that the engine does not hold, such as keys.
  absl::Status Record(const std::function<void(Commit&)>& add);

  // The engine holds a partition that needs a lease only once it has taken it over, and not after a
  // failed commit. Calls about the players of other partitions fail with Moved(). The next three
  // block. Call them only from the cluster's mover thread.
  //
  // Loads the partitions of leases just taken, checkpoints what they held in the journal, and then
  // serves them. `last_position` is no lower than any that their former owners used.
  absl::Status TakeOver(const std::vector<LeaseRow>& leases, uint64_t last_position);
  // Stops serving the partitions, checkpoints them and drops them.
  absl::Status Release(const std::vector<uint32_t>& partitions);
  // Drops every partition at once. Changes that are not committed fail.
  void Abandon();
  // For each partition, the epoch of the lease under which it is held, if it is held.
  std::vector<std::optional<int64_t>> Holdings() const;

  // NotFound for a game that was never put. The result stays valid, but after a failed commit it no
  // longer follows the game.
  absl::StatusOr<std::shared_ptr<Game>> FindGame(absl::string_view id) const;
  // Those that are not deleted, in order of number.
  std::vector<std::shared_ptr<Game>> Games() const;
  // The rest of these may wait for the store. Reads what other servers have changed in the games.
  absl::Status CatchUpWithGames();
  // A copy of a player as they are now, or nothing for an unknown one. Given `session_id`, that
  // session is the copy's first, and it is NotFound if there is none.
  absl::StatusOr<std::optional<PlayerSnapshot>> ReadPlayer(
      const Game& game, absl::string_view player_id,
      std::optional<absl::string_view> session_id = std::nullopt);
  // Copies of the other ids that are linked to a player, from whichever servers hold them.
  absl::StatusOr<std::vector<PlayerSnapshot>> ReadLinked(const Game& game,
                                                         absl::string_view player_id);
  // Waits for a commit if one is to store a shift record. An acknowledgement does too, but a
  // question that rebuilds a model can end a record.
  void AwaitRecords();
  // The id that the game gave to a player or session. Empty if it is deleted.
  absl::StatusOr<std::string> RawId(Id id) const;

  // False while the store is refusing commits.
  bool Writable() const;

  EngineStats Stats() const;

  // Waits until the checkpointed tables, and so exports, hold every event applied so far.
  absl::Status Checkpoint();
  // Brings the checkpointed tables up to date if that is cheap. Returns how far behind they are.
  // Exports see them only after a call `for_export`.
  absl::Duration CheckpointIfCheap(bool for_export = false);
  // The same, leaving out the other servers.
  absl::Duration CheckpointOwnIfCheap(bool for_export);
  // By the server's clock.
  int64_t NowMs() const { return absl::ToUnixMillis(options_.clock()); }
  const EngineOptions& options() const { return options_; }
  // Null without a cluster.
  Peers* peers() const { return options_.peers; }
  // Expires idle sessions and evicts players at rest, as the engine does every few seconds.
  absl::Status Sweep();
  // Drops deleted games, and all that is past the games' retention, as the engine does bit by bit.
  // Waits.
  absl::Status ApplyRetention();

 private:
  Engine(Store& store, EngineOptions options);

  void DecideAlone(v1::DecideRequest request, bool in_party, Reply<v1::DecideResponse> reply);
  template <typename Request, typename Response, typename Answer>
  void AskPlayer(Request request, Reply<Response> reply, Answer answer);

  Store& store_;
  const EngineOptions options_;
  std::unique_ptr<Admission> admission_;
  std::atomic<int64_t> next_cheap_checkpoint_ns_ = 0;
  std::unique_ptr<Linker> linker_;
  // Destroyed in reverse, so that the loaders' calls still reach the writer and the fitter.
  std::unique_ptr<Writer> writer_;
  std::unique_ptr<Fitter> fitter_;
  std::unique_ptr<Deleter> deleter_;
  std::unique_ptr<WorkerPool> loaders_;
  std::unique_ptr<DetectorThreads> detector_threads_;
  // Apply large batches, which may then go on to either of the last two.
  std::unique_ptr<WorkerPool> appliers_;
};

}  // namespace playvane
