// The records that only the engine and its Store know. Enumerations are numbered as in the API.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "base/records.h"

namespace playvane {

// A raw player or session id. No other record holds one.
struct NameRow {
  Id id = 0;
  std::string text;
  // In a commit: the text must not be stored yet. A later commit has the row again.
  bool deferred = false;
};

struct EditionRow {
  uint32_t game = 0;
  uint32_t number = 0;
  std::string game_id;           // The latest edition's is unique among games.
  std::string record;            // A stored.v1.Edition.
  uint32_t profile_version = 0;  // Zero for none.
  // A v1.Profile. In a commit it is empty unless this edition is the first to use it.
  std::string profile;
};

struct PlayerRow {
  Id id = 0;
  uint32_t game = 0;
  PlayerKey key;
  // The row reflects the journal up to and including this position.
  uint64_t journal_position = 0;
  int phase = 0;  // Zero for a guest who is linked to an account, which keeps them out of lists.
  uint64_t action_count = 0;
  std::string favorite;
  int64_t first_ms = 0;
  std::string state;  // The model, its windows and its bandit.
  bool test = false;
  // The days on which they last played, and last had an alarm that was confirmed, or zero.
  uint32_t last_day = 0;
  uint32_t shift_day = 0;

  // Whether it stands for a deleted player whose events are refused. `first_ms` is then the time
  // of the deletion.
  bool barred() const { return state.empty(); }
};

struct SessionRow {
  Id id = 0;
  Id player = 0;
  uint32_t game = 0;
  uint64_t key = 0;  // A keyed hash of the session's id.
  int status = 0;
  int phase = 0;  // Zero if it only carries a tester's commands, which keeps it out of lists.
  uint64_t next_seq = 1;
  uint64_t event_count = 0;
  uint64_t action_count = 0;
  int64_t start_ms = 0;
  int64_t last_event_ms = 0;
  std::string state;  // The current scene, and the labels.
  bool test = false;
};

// Consecutive events of one session. A session's last chunk is rewritten as it grows.
struct ChunkRow {
  Id session = 0;
  uint64_t first_seq = 0;
  // The first entry's place among all of the player's. An expiry has no sequence number, so two
  // chunks can share a first_seq.
  uint64_t first_order = 0;
  std::string data;
};

// One of a session's labels, as a symbol, with the fields of its SessionRow that lists go by.
struct LabelRow {
  Id session = 0;
  uint32_t label = 0;
  uint32_t game = 0;
  bool test = false;
  int status = 0;
  int phase = 0;
  int64_t start_ms = 0;
};

// A running total for a game's summary. The engine says what `kind`, `a` and `b` stand for.
struct TallyRow {
  uint32_t game = 0;
  int kind = 0;
  uint32_t a = 0;
  uint32_t b = 0;
  double value = 0;
  uint32_t period = 0;  // A day or an experiment, or zero for all time.
};

// Says which of a game's events some checkpoints of one partition added, so that exports can resume
// and retention knows what is due. While it is open, later checkpoints are merged into it.
struct ManifestRow {
  uint32_t game = 0;
  uint64_t position = 0;  // Of the last of those checkpoints, as `time_ms` is.
  std::string data;
  int64_t time_ms = 0;
  // Given by the store when it closes. It rises in the order in which manifests can be read.
  uint64_t cursor = 0;
  uint32_t partition = 0;  // Once it has closed, only a shared store keeps this.
};

// One unbroken run of a database. A restore or a failover can undo commits, after which their
// cursors are drawn again, but for another era.
struct EraRow {
  int64_t id = 0;     // When it began, in microseconds since 1970. Each is above the one before.
  int64_t after = 0;  // The last cursor that was drawn before it.
};

// What a cursor can follow. Numbered as the API's ExportKind, and stored.
enum class Feed : uint8_t { kEvents = 1, kShifts = 2, kModels = 3 };

// Says that retention has dropped something that a feed had at `cursor`.
struct DropMark {
  uint32_t game = 0;
  Feed feed = Feed::kEvents;
  uint64_t cursor = 0;
};

// A player to delete, with all that is theirs.
struct Erasure {
  Id player = 0;
  // Whether retention is the cause. The store then adds a DropMark for their shifts.
  bool expired = false;
};

// The two things that retention drops. These numbers are stored.
enum class Retained : uint8_t { kEvents = 1, kModels = 2 };

// Says that retention has dealt with a manifest, and what is left of it. Empty data deletes it.
struct SweptManifest {
  Retained what = Retained::kEvents;
  ManifestRow row;
};

// Drops a session's chunks that hold nothing from `end_seq` on.
struct ChunkPurge {
  Id session = 0;
  uint64_t end_seq = 0;
};

// All that is left of a player who was deleted on request.
struct TombstoneRow {
  PlayerKey key;
  uint32_t game = 0;
  int64_t time_ms = 0;
  bool bars = true;  // Whether their events are refused.
};

// An API key. Writing an id again replaces its record.
struct KeyRow {
  std::string id;
  std::string hash;    // Of the secret.
  std::string record;  // A v1.Key.
};

// Where a row stands in a list.
struct Place {
  int64_t time_ms = 0;
  int64_t id = 0;

  bool operator==(const Place&) const = default;
  bool operator<(const Place& other) const {
    return std::pair(time_ms, id) < std::pair(other.time_ms, other.id);
  }
};

// A row of a list, with the raw ids that it belongs to.
template <typename Row>
struct Listed {
  Place place;
  std::string player_id;
  std::string session_id;
  Row row;
};

}  // namespace playvane
