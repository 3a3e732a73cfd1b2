#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "server/engine/ingest/wire_request.h"
#include "server/engine/memory.h"
#include "storage/store.h"

namespace playvane {

// One Ingest call on its way through the partitions. It starts on the caller's thread, and moves
// to one that may block as soon as it needs the store. One thread uses it at a time.
class Ingestion {
 public:
  // Takes the entries at these indexes or, given none, all of them.
  Ingestion(std::shared_ptr<Memory> memory, std::shared_ptr<const ParsedIngest> parsed,
            std::vector<uint32_t> indexes, int64_t time_ms)
      : memory_(std::move(memory)),
        parsed_(std::move(parsed)),
        indexes_(std::move(indexes)),
        time_ms_(time_ms) {}

  // Checks the request as a whole. After an error nothing has been applied.
  absl::Status Begin();
  // Applies the remaining entries in order. Given no store, it stops before the first that needs
  // one. Returns whether all are applied.
  absl::StatusOr<bool> Advance(Store* store);

  // Whether the game's detector is too slow to run on a thread that other games share.
  bool slow() const { return edition_->rules().detector.slow(); }

  uint32_t game() const { return game_->number(); }
  // Roughly the memory that it holds until it is answered.
  size_t weight() const { return parsed_->weight(); }
  // Its share of the request's events.
  size_t events() const {
    return parsed_->request.events.size() * size() /
           std::max<size_t>(1, parsed_->request.entries.size());
  }
  const Memory& memory() const { return *memory_; }
  // Those of its players who are linked to an account, which must take on their events too.
  const std::vector<GuestOfAccount>& guests() const { return guests_; }
  // A serialized IngestResponse, to be sent only once the changes are committed.
  std::string TakeResponse() { return std::move(response_); }

 private:
  struct Ack;

  size_t size() const {
    return indexes_.empty() ? parsed_->request.entries.size() : indexes_.size();
  }
  const WireEntry& EntryAt(size_t i) const {
    return parsed_->request.entries[indexes_.empty() ? i : indexes_[i]];
  }

  // Reads an entry's events into `events_`. Returns false if it needs the store and has none.
  absl::StatusOr<bool> ReadEvents(const WireEntry& entry, const Store* store);
  // Reads in one round trip the players and sessions that the remaining entries will ask for.
  absl::Status Fetch(Store& store);
  // Calls `step` with the partition and the key of the entry that is `ahead`, unless that would
  // wait.
  template <typename Step>
  void LookAhead(size_t ahead, Step step) const;
  absl::StatusOr<bool> ApplyEntry(const WireEntry& entry, Store* store, Ack& ack);
  // Runs a slow detector on a copy of the player, with the partition unlocked. Applying the entry
  // then finds the verdicts in the thread's cache.
  absl::Status PrecomputeVerdicts(const WireEntry& entry, Store& store);
  void ApplyNewEvents(const WireEntry& entry, Partition& partition, HeldPlayer& player,
                      HeldSession* session, Ack& ack)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(partition.mutex);
  absl::Status CompareResent(const WireEntry& entry, uint64_t end_seq, const History& history,
                             Store& store, Ack& ack);
  void NoteUnknownDistractions(const Event& event, Ack& ack) const;
  void NoteWithdrawals(const Session& session, Ack& ack) const;
  void NoteRejections(const WireEntry& entry, const Ack& ack);
  void Respond(const Ack& ack);

  const std::shared_ptr<Memory> memory_;
  const std::shared_ptr<const ParsedIngest> parsed_;
  const std::vector<uint32_t> indexes_;
  const int64_t time_ms_;

  Game* game_ = nullptr;
  std::shared_ptr<const Edition> edition_;
  std::vector<Event> events_;  // Of the entry that is being applied.
  absl::flat_hash_map<const WireEntry*, Partition::Fetched> fetched_;
  std::vector<GuestOfAccount> guests_;
  // The sessions, by player and id, that had an entry turned back for a gap. Its events are not
  // lost, whatever a later entry of this request says.
  absl::flat_hash_set<std::pair<absl::string_view, absl::string_view>> turned_back_;
  size_t next_entry_ = 0;
  uint64_t accepted_ = 0;
  uint64_t duplicates_ = 0;
  uint64_t rejected_ = 0;

  std::string response_;
};

}  // namespace playvane
