#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/mutex.h"
#include "server/engine/commit/journal.h"
#include "server/engine/moved.h"
#include "server/engine/registry/game_registry.h"
#include "server/engine/registry/raw_ids.h"
#include "server/engine/stored/held_player.h"

namespace playvane {

// A player's stored row, read in order to delete them.
struct DoomedPlayer {
  static absl::StatusOr<DoomedPlayer> Read(Store& store, const PlayerRow& row, bool expired);

  std::unique_ptr<HeldPlayer> held;
  // The end of their open shift record, if they have one. It is counted, and not stored.
  std::optional<ShiftRow> unresolved;
  bool expired = false;  // Whether retention is the cause.
};

// The players of one partition that are in memory, and their changes that are not committed yet.
class alignas(64) Partition {
 public:
  // Null stands for a player or session that does not exist.
  struct Found {
    HeldPlayer* player = nullptr;
    HeldSession* session = nullptr;
    // Whether the player was deleted, and their events are refused.
    bool barred = false;
  };
  // What the store held about one player and session, read while `evictions()` had this value.
  struct Fetched {
    uint64_t evictions = 0;
    FoundSession rows;
  };
  enum class State : uint8_t {
    kAway,      // Another server's, or being loaded.
    kSettling,  // Held, and being checkpointed after its arrival or before its departure.
    kServing,
  };

  // The references must outlive it.
  Partition(uint32_t index, GameRegistry& registry, RawIds& raw_ids, const EngineOptions& options)
      : index_(index), registry_(registry), raw_ids_(raw_ids), options_(options) {}

  Mutex mutex;

  uint32_t index() const { return index_; }
  State state() const { return state_; }
  bool held() const { return state_ != State::kAway; }
  bool serving() const { return state_ == State::kServing; }
  // Of the lease under which it was loaded, or zero if it needs none.
  int64_t epoch() const { return epoch_; }

  void set_state(State state) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) { state_ = state; }
  // Begins to hold a partition that has been loaded. Its changes go in commit `position`.
  void Hold(int64_t epoch, uint64_t position) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  // Stops holding it, or undoes a load, and drops everything.
  void Clear() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);

  // Finds a player and, if given its key, a session. Nothing means that it takes Find to tell.
  std::optional<Found> FindInMemory(const PlayerKey& player, std::optional<uint64_t> session)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  // The same, asking the store where needed, and rebuilding a model that is outdated. Releases the
  // mutex while it reads. Moved() unless it is serving.
  absl::StatusOr<Found> Find(Store& store, const PlayerKey& player, std::optional<uint64_t> session,
                             const Fetched* fetched = nullptr) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  uint64_t evictions() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) { return evictions_; }
  // Null if the player is not in memory. Touches nothing of the player's.
  HeldPlayer* Peek(const PlayerKey& player) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    const auto it = players_.find(player);
    return it == players_.end() ? nullptr : it->second.get();
  }

  // Starts loading what Peek will read.
  [[gnu::flatten]] void PrefetchPlace(const PlayerKey& player) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    players_.prefetch(player);
    // As in PrefetchBytes.
    asm volatile("");
  }

  // These change state and record the change in the journal.
  HeldPlayer& OpenPlayer(const Game& game, const PlayerKey& key, absl::string_view id)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  HeldSession& OpenSession(HeldPlayer& player, uint64_t key, absl::string_view id)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  HeldSession& Apply(HeldPlayer& player, HeldSession& session, const Event& event,
                     const Edition& edition, int64_t time_ms) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);

  absl::Status Apply(HeldPlayer& player, const LinkChange& change, const Edition& edition)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);

  // These three are in expiry.cc. Sweep expires idle sessions, and evicts players at rest.
  void Sweep() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  // Expires the idlest sessions of the game that has most, until fewer than `most` are live.
  void ExpireIdlest(size_t most) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);

  // Expires every live session of a game.
  void ExpireGame(uint32_t game) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);

  // Deleting a player takes these steps.
  // 1. Refuses their events and expires their sessions, so that a checkpoint then takes them out of
  //    the journal.
  void Bar(const PlayerKey& key) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  // 2. Deletes them with the next commit, which can also have a tombstone and marks for cursors.
  void Erase(DoomedPlayer player) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  // Only drops them from memory, for a caller that deletes their rows itself.
  void Evict(const PlayerKey& key) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  void AddTombstone(const TombstoneRow& tombstone) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    tombstones_.push_back(tombstone);
  }
  void AddDropMark(const DropMark& mark) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    drop_marks_.push_back(mark);
  }
  // 3. After that commit, lets the store be asked about them again.
  void Forget(const PlayerKey& key) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);

  // Moves the uncommitted changes into `commit`, with a checkpoint of up to `players` of the
  // players that have waited longest for one. Call Saved once a commit with a checkpoint has
  // succeeded.
  void Drain(Commit& commit, TallyChanges& tallies, size_t players)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  void Saved() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  // Drain adds its checkpoint to these.
  OpenManifests& manifests() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) { return manifests_; }

  // The id of the player or session that was opened last.
  Id last_id() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) { return last_id_; }
  // Whether a shift record is waiting for a commit.
  bool has_records() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) { return !effects_.shifts.empty(); }
  size_t players() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) { return players_.size(); }
  size_t live_sessions() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) { return live_sessions_; }
  size_t dirty_players() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) { return dirty_.size(); }
  // Sessions that are over, and stay in memory only until their checkpoint.
  size_t closings() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) { return closings_; }
  // The first journal position that is still needed, or zero for none.
  uint64_t oldest_position() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    return dirty_.empty() ? 0 : dirty_.front()->dirty_since;
  }

  // For recovery: these two record nothing.
  HeldPlayer& Insert(std::unique_ptr<HeldPlayer> player) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  void MarkDirty(HeldPlayer& player, uint64_t position) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);

 private:
  struct KeyHash {
    size_t operator()(const PlayerKey& key) const { return key.low; }
  };

  // These three release the mutex while they read, and then leave alone what has changed meanwhile.
  // The first two return a result only if they have shown that there is no such row.
  absl::StatusOr<std::optional<Found>> LoadPlayer(Store& store, const PlayerKey& key,
                                                  const Fetched* fetched)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  absl::StatusOr<std::optional<Found>> LoadSession(Store& store, HeldPlayer& player, uint64_t key,
                                                   const Fetched* fetched)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  absl::Status Rebuild(Store& store, HeldPlayer& player) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);

  // The player has just had `were_live` live sessions.
  void CountLive(const HeldPlayer& player, size_t were_live) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  void Expire(HeldPlayer& player, uint64_t session) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);
  // Drops what the store holds and nothing live needs. Returns whether that is the whole player.
  bool EvictStored(HeldPlayer& player) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex);

  std::atomic<State> state_ = State::kAway;
  absl::flat_hash_map<PlayerKey, std::unique_ptr<HeldPlayer>, KeyHash> players_
      ABSL_GUARDED_BY(mutex);
  JournalSection journal_ ABSL_GUARDED_BY(mutex);
  Id last_id_ ABSL_GUARDED_BY(mutex) = 0;
  uint64_t position_ ABSL_GUARDED_BY(mutex) = 0;  // Of the commit that changes made now will be in.
  const uint32_t index_;
  std::atomic<int64_t> epoch_ = 0;
  GameRegistry& registry_;
  RawIds& raw_ids_;
  const EngineOptions& options_;
  Effects effects_ ABSL_GUARDED_BY(mutex);
  OpenManifests manifests_ ABSL_GUARDED_BY(mutex);
  absl::flat_hash_map<Id, DoomedPlayer> erased_ ABSL_GUARDED_BY(mutex);
  std::vector<TombstoneRow> tombstones_ ABSL_GUARDED_BY(mutex);
  std::vector<DropMark> drop_marks_ ABSL_GUARDED_BY(mutex);
  // Players who are being deleted, and whether each is barred.
  absl::flat_hash_map<PlayerKey, bool, KeyHash> leaving_ ABSL_GUARDED_BY(mutex);

  std::deque<HeldPlayer*> dirty_ ABSL_GUARDED_BY(mutex);  // Longest waiting first.
  std::vector<HeldPlayer*> saving_ ABSL_GUARDED_BY(mutex);
  size_t closings_ ABSL_GUARDED_BY(mutex) = 0;
  size_t live_sessions_ ABSL_GUARDED_BY(mutex) = 0;
  // Counts drops from memory, so that Find can tell when what it read may be out of date.
  uint64_t evictions_ ABSL_GUARDED_BY(mutex) = 0;
};

}  // namespace playvane
