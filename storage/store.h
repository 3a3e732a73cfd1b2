#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "storage/rows.h"

namespace playvane {

// What is fixed when a database is created.
struct Layout {
  bool operator==(const Layout&) const = default;

  uint32_t partitions = 0;
  // Keys the hashes that stand for player and session ids.
  std::array<unsigned char, 16> secret{};
};

// A store that is not shared is only ever asked about all of its partitions at once.
using Partitions = std::vector<uint32_t>;

// What a commit says of one of the partitions that its server holds. Only a shared store needs it.
struct Section {
  uint32_t partition = 0;
  int64_t epoch = 0;  // Of the lease.
  // It needs no journal row below this position.
  uint64_t trim_before = 0;
};

// One transaction: a journal row, the records that must become durable with it, and a slice of
// the checkpoint.
struct Commit {
  uint64_t position = 0;
  // For each partition that changed: its number and a length, as varints, and that many bytes.
  std::string journal;
  std::vector<Section> sections;
  std::vector<NameRow> names;  // In rising order.
  std::vector<SymbolRow> symbols;
  std::vector<EditionRow> editions;
  // Removed before `shifts` are written. Only the player and the number count.
  std::vector<ShiftRow> withdrawn_shifts;
  std::vector<ShiftRow> shifts;
  std::vector<StoryRow> stories;
  // Players who have just been marked. All of their stored rows become test rows.
  std::vector<Id> test_players;
  std::vector<PlayerRow> players;
  std::vector<SessionRow> sessions;
  std::vector<LabelRow> labels;
  std::vector<ChunkRow> chunks;
  // Each of these two replaces the open manifest of its game and partition, if there is one.
  std::vector<ManifestRow> open_manifests;
  std::vector<ManifestRow> closed_manifests;
  std::vector<TallyRow> tallies;  // Added to the stored values.
  std::vector<KeyRow> keys;
  std::vector<TombstoneRow> tombstones;
  // The journal that is left must not mention these players.
  std::vector<Erasure> erasures;
  std::vector<ChunkPurge> purges;
  std::vector<SweptManifest> swept;
  std::vector<DropMark> drop_marks;
  // The time that retention goes by. Zero leaves the stored one.
  int64_t trusted_time_ms = 0;
  // A store that is not shared deletes the journal rows below this position. Zero deletes none.
  uint64_t trim_before = 0;
};

// Asks for at most `size` of a game's rows that lie strictly between two places. A filter that is
// empty, or that the list does not have, lets every row through.
struct Page {
  uint32_t game = 0;
  int size = 0;
  bool newest_first = true;
  Place low{std::numeric_limits<int64_t>::min()};
  Place high{std::numeric_limits<int64_t>::max()};
  Id player = 0;
  std::string type;  // A player's favourite, or either end of a shift.
  std::vector<int> statuses;
  std::vector<int> phases;
  std::vector<int> kinds;
  std::vector<int> outcomes;
  uint32_t label = 0;  // Of a session, or of the one in which a shift began.
  // Test players' rows are left out unless this is set, or `player` is.
  bool include_test = false;
  // Lists players by the hash of their id, which stands for the time in their place, so that any
  // stretch is a fair sample. It takes no filter, and passes over other games' players.
  bool shuffled = false;
};

// Asks for the tallies of one kind in the periods from `first` to `last`.
struct TallyQuery {
  uint32_t game = 0;
  int kind = 0;
  uint32_t first = 0;
  uint32_t last = 0;
  uint32_t least_a = 0;
  int most = std::numeric_limits<int>::max();
};

// Some events of one session. An empty range asks only about its player.
struct RunName {
  Id player = 0;
  Id session = 0;
  uint64_t first_seq = 0;
  uint64_t end_seq = 0;
};

// What IsTestPlayer, FindName and Chunks give for a RunName. An id that is deleted is empty.
struct RunRows {
  bool test = false;
  std::string player_id;
  std::string session_id;
  std::vector<ChunkRow> chunks;
};

// The numbers of a game's latest edition and symbol.
struct GameMark {
  uint32_t game = 0;
  uint32_t edition = 0;
  uint32_t symbol = 0;
};

struct SessionName {
  PlayerKey player;
  uint64_t session = 0;
};

// What FindPlayer and FindSession give for a SessionName.
struct FoundSession {
  std::optional<PlayerRow> player;
  std::optional<SessionRow> session;
};

// Stores new symbols and editions, no later than any commit that relies on them. Thread-safe.
class Publisher {
 public:
  virtual ~Publisher() = default;
  // Takes all of these or none. AlreadyExists if another server has used one of their numbers.
  virtual absl::Status Publish(const std::vector<SymbolRow>& symbols,
                               const std::vector<EditionRow>& editions) = 0;
  // Whether Publish waits for the database.
  virtual bool waits() const { return true; }
  // Adds to a commit whatever has been left for it to store.
  virtual void MoveTo(Commit& /*commit*/) {}
};

class SharedStore;

// Durable state. One thread calls Write. Any thread may read, and sees every finished Write.
class Store {
 public:
  template <typename Row>
  using Rows = absl::StatusOr<std::vector<Row>>;
  template <typename Row>
  using MaybeRow = absl::StatusOr<std::optional<Row>>;
  using JournalVisitor = absl::FunctionRef<absl::Status(uint64_t position, absl::string_view)>;

  virtual ~Store() = default;

  virtual const Layout& layout() const = 0;
  // Null unless several servers can use it at once. It is for the cluster: the engine goes by the
  // next three, and so works the same way with every store.
  virtual SharedStore* shared() { return nullptr; }
  // Whether each read costs a round trip, so that it pays to ask for many rows at once.
  virtual bool remote() const { return false; }
  // The partitions that belong to whoever opens the store, with no lease.
  virtual Partitions UnleasedPartitions() const;
  // By default, what it is given rides with the next commit, and is lost if that fails.
  virtual std::unique_ptr<Publisher> NewPublisher();

  // How many tables it has found damaged and serves what it can of. A read that needs a lost row
  // is DataLoss, except that lists and tallies leave it out. Never waits.
  virtual size_t DamagedTables() const { return 0; }

  // OK means that the commit survives a power cut. After an error it is stored whole or not at all.
  virtual absl::Status Write(const Commit& commit) = 0;

  // These two are for the thread that calls Write. Scrub leaves no trace in the files of what has
  // been deleted, and is Aborted while a reader holds an earlier state. It is DataLoss while a
  // table is damaged.
  virtual absl::Status Scrub() = 0;
  // Gives a little free space back to the system. Returns whether there is more to give.
  virtual absl::StatusOr<bool> Shrink() = 0;
  // Drops a little of what a deleted game that has no players has left: all but its last edition,
  // its tombstones and its tallies of `kept_kind`. Returns whether there was anything to drop.
  virtual absl::StatusOr<bool> PurgeGame(uint32_t game, int kept_kind) = 0;

  // Visits the journal's rows, each partition's in order.
  virtual absl::Status ReadJournal(const Partitions& partitions, JournalVisitor visit) = 0;
  // The number of the latest name, or zero.
  virtual absl::StatusOr<uint64_t> LastName(const Partitions& partitions) = 0;
  // Of one game or, for zero, of all in order.
  virtual Rows<GameMark> GameMarks(uint32_t game) = 0;
  virtual MaybeRow<EditionRow> FindEdition(uint32_t game, uint32_t number) = 0;
  // In order of number.
  virtual Rows<SymbolRow> SymbolsAfter(uint32_t game, uint32_t number) = 0;
  virtual Rows<SessionRow> LiveSessions(const Partitions& partitions) = 0;
  // Any `most` of a game's players, with the test players and guests that lists leave out.
  virtual Rows<PlayerRow> SomePlayers(uint32_t game, const Partitions& partitions, int most) = 0;

  virtual Rows<KeyRow> Keys() = 0;
  virtual Rows<TombstoneRow> Tombstones() = 0;

  // Finds barred players too.
  virtual MaybeRow<PlayerRow> FindPlayer(const PlayerKey& key) = 0;
  virtual MaybeRow<PlayerRow> FindPlayer(Id id) = 0;
  virtual MaybeRow<SessionRow> FindSession(Id player, uint64_t key) = 0;
  virtual MaybeRow<SessionRow> FindSession(Id id) = 0;

  // The chunks, in order, that hold a session's events from `first_seq` up to `end_seq`.
  virtual Rows<ChunkRow> Chunks(Id session, uint64_t first_seq, uint64_t end_seq) = 0;
  // Where the events that retention has left of a session begin, or zero if there are none.
  virtual absl::StatusOr<uint64_t> FirstStoredSeq(Id session) = 0;

  virtual absl::StatusOr<bool> IsTestPlayer(Id player) = 0;
  // The player's shift record with the highest number.
  virtual MaybeRow<ShiftRow> LastShift(Id player) = 0;
  // Those numbered from `first` to `last`, in order.
  virtual Rows<ShiftRow> ShiftsNumbered(Id player, int64_t first, int64_t last) = 0;

  // Each takes time in proportion to the page, and not to the table. A filter by player together
  // with a label or a type passes over that player's other rows.
  virtual Rows<Listed<PlayerRow>> ListPlayers(const Page& page) = 0;
  virtual Rows<Listed<SessionRow>> ListSessions(const Page& page) = 0;
  virtual Rows<Listed<ShiftRow>> ListShifts(const Page& page) = 0;
  virtual Rows<Listed<StoryRow>> ListStories(const Page& page) = 0;
  // Every write of a shift gives it a later version, which is its place's id here. No version is
  // returned while an earlier one may still be committed.
  virtual Rows<Listed<ShiftRow>> ShiftChanges(uint32_t game, int64_t after_version, int most) = 0;
  // Shifts' versions and manifests' cursors are drawn from one sequence. No row is still to come at
  // or below this number.
  virtual absl::StatusOr<int64_t> LastCursor() = 0;
  // Oldest first, up to the present one. Cursors from before the first belong to none.
  virtual std::shared_ptr<const std::vector<EraRow>> Eras() = 0;
  // The cursor of the feed's highest DropMark, or zero.
  virtual absl::StatusOr<uint64_t> LastDropped(uint32_t game, Feed feed) = 0;
  // The latest Commit::trusted_time_ms, or zero.
  virtual absl::StatusOr<int64_t> TrustedTime() = 0;
  // These four leave out totals of zero. The first gives each period's, in order of period.
  virtual Rows<TallyRow> TalliesByPeriod(const TallyQuery& query) = 0;
  // The others give the largest first. This one adds up the periods, and the last two are about all
  // time.
  virtual Rows<TallyRow> Tallies(const TallyQuery& query) = 0;
  virtual Rows<TallyRow> TalliesOf(uint32_t game, int kind, uint32_t a) = 0;
  // Of those whose `b` is zero, in time that does not grow with their number. Where equal totals
  // straddle the cut, the highest `a` are kept. A shared store keeps a total in parts, and can miss
  // one of which no part is among the `most` largest.
  virtual Rows<TallyRow> TopTallies(uint32_t game, int kind, int most) = 0;

  virtual Rows<ManifestRow> OpenManifests(const Partitions& partitions) = 0;
  // The game's first closed manifest at `cursor` or later.
  virtual MaybeRow<ManifestRow> NextManifest(uint32_t game, uint64_t cursor) = 0;
  // The game's oldest closed manifest from before `time_ms` that has not been swept for `what`.
  virtual MaybeRow<ManifestRow> DueManifest(uint32_t game, Retained what, int64_t time_ms,
                                            const Partitions& partitions) = 0;
  // The raw id of a player or session. Nothing once it is deleted.
  virtual MaybeRow<NameRow> FindName(Id id) = 0;

  // These three ask about each in turn, unless the store can save round trips.
  // The players that exist, in any order.
  virtual Rows<PlayerRow> FindPlayers(const std::vector<Id>& ids);
  // One for each of `names`.
  virtual Rows<FoundSession> FindSessions(const std::vector<SessionName>& names);
  // One for each of `runs`.
  virtual Rows<RunRows> FindRuns(const std::vector<RunName>& runs);
};

// The errors that opening any store can give.
absl::Status CheckPartitionCount(uint32_t partitions);
absl::Status LaterFormat(int64_t found, int64_t latest);
absl::Status CannotOpen(absl::string_view database, const absl::Status& cause);

}  // namespace playvane
