#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/engine/activity.h"
#include "server/engine/edition.h"
#include "server/engine/ids.h"
#include "server/engine/probe_gate.h"
#include "server/engine/vocabulary.h"
#include "storage/store.h"

namespace playvane {

// One game. Thread-safe, and lives as long as its catalog.
class Game {
 public:
  Game(const Layout& layout, uint32_t number, const std::vector<SymbolRow>& symbols)
      : number_(number), hasher_(layout, number), vocabulary_(number, symbols) {}

  uint32_t number() const { return number_; }
  const IdHasher& hasher() const { return hasher_; }
  Vocabulary& vocabulary() { return vocabulary_; }
  Activity& activity() { return activity_; }
  ProbeGate& gate() { return gate_; }

  // The latest edition.
  std::shared_ptr<const Edition> edition() const {
    std::lock_guard lock(mutex_);
    return edition_;
  }
  absl::StatusOr<std::shared_ptr<const Edition>> Compile(const EditionRow& row);

 private:
  friend class Catalog;

  const uint32_t number_;
  const IdHasher hasher_;
  Vocabulary vocabulary_;
  Activity activity_;
  ProbeGate gate_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Edition> edition_;
};

// What all partitions share: the games, and the list of raw ids. Thread-safe. A change is visible
// at once, and is stored no later than any journal record that relies on it.
class Catalog {
 public:
  explicit Catalog(const Layout& layout) : layout_(layout) {}

  absl::Status Load(Store& store);

  // NotFound for a game that was never put.
  absl::StatusOr<Game*> Find(absl::string_view id) const;
  // Null for a number that no game has.
  Game* Find(uint32_t number) const;

  // Each returns the game's latest edition, which is a new one if anything has changed. A null
  // `profile` keeps the one that the game has.
  absl::StatusOr<std::shared_ptr<const Edition>> Put(const v1::Game& definition,
                                                     const v1::Profile* profile);
  absl::StatusOr<std::shared_ptr<const Edition>> SetProfile(Game& game, const v1::Profile& profile);

  // Records a raw id, and returns its serial number.
  uint64_t AddName(absl::string_view text);

  // Moves every change since the last call into `commit`.
  void TakeUnsaved(Commit& commit);

 private:
  // Needs `revising_`. `added` owns `game` if the game is new. A null argument changes nothing.
  std::shared_ptr<const Edition> Revise(Game& game, std::unique_ptr<Game> added,
                                        const v1::Game* definition, const v1::Profile* profile);
  void AddGame(const std::string& id, std::unique_ptr<Game> game);

  const Layout layout_;
  // Held while an edition is compiled, so that `mutex_`, which every request takes, need not be.
  std::mutex revising_;
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Game>> games_;  // Game n is at n - 1.
  absl::flat_hash_map<std::string, Game*> by_id_;
  uint64_t last_name_ = 0;
  std::vector<NameRow> unsaved_names_;
  std::vector<EditionRow> unsaved_editions_;
};

}  // namespace playvane
