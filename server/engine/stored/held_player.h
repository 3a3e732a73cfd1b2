#pragma once

#include <memory>
#include <tuple>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/container/node_hash_map.h"
#include "server/engine/stored/guests.h"
#include "server/engine/stored/history.h"
#include "server/engine/stored/manifest.h"
#include "server/engine/tallies/player_tallies.h"
#include "server/players/player.h"

namespace playvane {

// A session in the server's memory.
struct HeldSession : Session {
  uint64_t key = 0;
  bool dirty = false;          // Changed since its last checkpoint began.
  bool commands_only = false;  // It has had a tester's commands, and no play.
  RecentEvents recent;
  SessionTally tally;
  // These are as its last checkpoint began.
  uint64_t saved_seq = 1;
  uint64_t saved_actions = 0;
  bool saved_live = false;
  // What the stored LabelRows say of it: its status, its phase, and how many there are.
  std::tuple<SessionStatus, Phase, uint8_t> saved_labels{};
};

// A session as it stood at one moment. Reading it needs no lock.
struct SessionSnapshot {
  SessionRow row;
  History history;
};

// Likewise a player, with those of their sessions that were in memory. The others were stored.
struct PlayerSnapshot {
  PlayerRow row;
  std::vector<SessionSnapshot> sessions;
};

// A player in the server's memory: the fold's state, those of their sessions that are in memory,
// which include every live one, and what their next checkpoint must store. A pointer to a session
// lasts until the next call that is not const.
class HeldPlayer {
 public:
  HeldPlayer(const PlayerKey& key, Player player) : key_(key), player_(std::move(player)) {}

  Id id() const { return player_.id(); }
  uint32_t game() const { return player_.game(); }
  const PlayerKey& key() const { return key_; }
  Player& player() { return player_; }
  const Player& player() const { return player_; }
  int64_t first_ms() const { return first_ms_; }
  const PlayerTallies& tallies() const { return tallies_; }
  const std::vector<Guest>& guests() const { return guests_; }

  // Null if the session is not in memory.
  HeldSession* Find(uint64_t key);
  // Whether a session that Find misses may be in the store.
  bool has_stored_sessions() const { return has_stored_sessions_; }
  bool has_sessions() const { return !live_.empty() || !closed_.empty(); }
  const absl::InlinedVector<HeldSession, 1>& live() const { return live_; }
  HeldSession& Open(Id id, uint64_t key);
  // The session to expire, if one more than the limit has just become live.
  HeldSession* Surplus();

  // Folds the next entry of `session`, and keeps it for the checkpoint. Takes the counts out of
  // `effects`. Returns where the session now is.
  HeldSession& Apply(HeldSession& session, const Event& event, const Edition& edition,
                     int64_t time_ms, Effects& effects);
  // Changes the player's link to an account, or takes on a guest's play. In guests.cc.
  absl::Status Apply(const LinkChange& change, const Edition& edition, Effects& effects);
  // Starts loading what Apply will touch outside this object.
  void Prefetch() const {
    player_.model().Prefetch();
    if (!live_.empty()) live_.back().recent.Prefetch();
  }

  // The stored form, which is in player_rows.cc.
  static absl::StatusOr<std::unique_ptr<HeldPlayer>> Load(const PlayerRow& row);
  absl::StatusOr<HeldSession*> Add(const SessionRow& row);
  // Leaves out the row's phase and favourite.
  PlayerSnapshot Snapshot();
  // Adds the player and the changed sessions to `commit`. Call Saved once that has committed.
  void Save(const Edition& edition, Commit& commit, TallyChanges& tallies,
            OpenManifests& manifests);
  void Saved();
  // Drops the closed sessions that are stored. Returns whether there were any.
  bool DropStoredSessions();

  // The partition's bookkeeping. The journal position of the first change since the last
  // checkpoint began, or zero.
  uint64_t dirty_since = 0;
  // Sessions that have ended or expired since then.
  uint32_t closings = 0;
  // Whether a checkpoint of this player is being committed.
  bool saving = false;
  // Whether the player was asked for since the last sweep.
  bool touched = true;

 private:
  template <typename Visit>
  void ForEachSession(Visit visit) {
    for (HeldSession& session : live_) visit(session);
    for (auto& [key, session] : closed_) visit(session);
  }
  // Moves a session whose status has changed to the other list.
  HeldSession& Refile(HeldSession& session);
  // Notes that `session` is about to have an event, while several others are live.
  void WatchForSharing(const HeldSession& session, const Event& event, int64_t time_ms);
  // Counts their latest day under the favourite that its last event left them with. Doing so before
  // the day or the edition changes makes that independent of when checkpoints fall.
  void SettleFavorite();
  PlayerRow Row();
  SessionRow RowOf(HeldSession& session) const;

  bool has_stored_sessions_ = false;
  PlayerKey key_;
  Player player_;
  absl::InlinedVector<HeldSession, 1> live_;
  absl::node_hash_map<uint64_t, HeldSession> closed_;
  int64_t first_ms_ = 0;
  PlayerTallies tallies_;
  // That of their latest event, until SettleFavorite.
  std::shared_ptr<const Edition> unsettled_;
  std::vector<Guest> guests_;
  uint32_t crowded_turns_ = 0;
};

// The seed that decides the player's group, without loading them. Zero if 0.1.2 stored the row.
uint64_t SeedOfRow(const PlayerRow& row);

// DataLoss if the row's state is damaged.
absl::StatusOr<HeldSession> SessionOfRow(const SessionRow& row);

}  // namespace playvane
