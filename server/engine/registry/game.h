#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "base/mutex.h"
#include "server/engine/activity.h"
#include "server/engine/probe_gate.h"
#include "server/games/edition.h"
#include "server/games/ids.h"
#include "storage/store.h"

namespace playvane {

// What an edition is compiled from.
struct EditionSource {
  // Leaves out the definition, if the row only refers to it.
  static absl::StatusOr<EditionSource> Parse(const EditionRow& row);
  // Reads what Parse has left out.
  absl::Status AddDefinition(Store& store, uint32_t game);

  stored::v1::Edition record;
  v1::Profile profile;
};

// FailedPrecondition if the game's profile is pinned.
absl::Status CheckNotPinned(const Edition& edition);

// The NotFound for an id that no game has.
absl::Status NoSuchGame(absl::string_view id);

// One game, as this server knows it. Thread-safe, and lives as long as its registry.
class Game {
 public:
  // `store` and `publisher` must outlive it. It has no edition until it has caught up or been given
  // one.
  Game(Store& store, Publisher& publisher, uint32_t number)
      : store_(store),
        publisher_(publisher),
        number_(number),
        hasher_(store.layout().secret, number) {}

  uint32_t number() const { return number_; }
  const IdHasher& hasher() const { return hasher_; }
  Vocabulary& vocabulary() { return vocabulary_; }
  Activity& activity() { return activity_; }
  ProbeGate& gate() { return gate_; }
  // The latest.
  std::shared_ptr<const Edition> edition() const {
    const MutexLock lock(mutex_);
    return edition_;
  }
  // A deleted game keeps its number and its last edition, so that its players can be erased.
  bool deleted() const { return deleted_; }
  // Takes `edition` as the latest, unless it has a later one.
  void Advance(std::shared_ptr<const Edition> edition);

  // The rest may wait for the store.
  absl::StatusOr<std::shared_ptr<const Edition>> EditionNumbered(uint32_t number);
  // Reads what other servers have added. Afterwards it knows every edition and symbol that a row
  // read earlier can refer to.
  absl::Status CatchUp();
  absl::Status CatchUp(const GameMark& mark);
  // Gives symbols to `names`, and stores them together with the `editions` that define them.
  // Without editions they come from events, and those that find no room are left out.
  absl::Status Publish(const std::vector<SymbolRow>& names,
                       const std::vector<EditionRow>& editions = {});
  bool publishing_waits() const { return publisher_.waits(); }

 private:
  absl::Status ReadNewSymbols();

  Store& store_;
  Publisher& publisher_;
  const uint32_t number_;
  const IdHasher hasher_;
  Vocabulary vocabulary_;
  Activity activity_;
  ProbeGate gate_;
  std::atomic<bool> deleted_ = false;
  Mutex publishing_;  // So that this server proposes each number once.
  mutable Mutex mutex_;
  std::shared_ptr<const Edition> edition_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace playvane
