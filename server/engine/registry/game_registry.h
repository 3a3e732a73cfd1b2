#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "playvane/v1/ops_service.pb.h"
#include "server/engine/deletion/trusted_clock.h"
#include "server/engine/registry/game.h"
#include "storage/shared_store.h"

namespace playvane {

// How a definition is put.
struct PutTerms {
  TrustedClock::Reading now;
  // Changes nothing, and so answers with the present revision and profile.
  bool dry_run = false;
  // Aborted unless the game is at this one. Zero is a game that does not exist.
  std::optional<uint32_t> expected_revision;
};

// What a fit replaces in a profile.
enum class FitScope : uint8_t {
  kWhole,
  kTastes,  // And the alarm rates. The lifts stay, so the profile may be pinned.
};

// The games, and edits to them. Thread-safe. A change is visible at once, and is stored no later
// than any journal record that relies on it.
class GameRegistry {
 public:
  // `store` must outlive it.
  explicit GameRegistry(Store& store) : store_(store), publisher_(store.NewPublisher()) {}

  // Reads the games from the store: all at first, and then what other servers have changed.
  absl::Status CatchUp();

  // NotFound for a game that was never put, or is deleted.
  absl::StatusOr<Game*> Find(absl::string_view id) const;
  // Null for a number that no game has had.
  Game* Find(uint32_t number) const;

  // Each makes a new edition if anything has changed. A null argument keeps what the game has.
  absl::StatusOr<v1::PutGameResponse> Put(const v1::Game& definition, const v1::Profile* profile,
                                          const PutTerms& terms = {});
  // Pins `profile` too, and keeps the game's retention.
  absl::StatusOr<v1::PutGameResponse> RollBack(Game& game, const v1::Game* definition,
                                               const v1::Profile* profile, const PutTerms& terms);
  // Gives the game a last edition that says so, and frees its id.
  absl::Status Delete(absl::string_view id, const PutTerms& terms);
  // Takes a profile that was fitted under `basis`, and returns its version. Fails if the game's
  // profile has been pinned since, is to leave out other dates, or no longer has the lifts kept.
  absl::StatusOr<uint32_t> SetProfile(Game& game, const Edition& basis, const v1::Profile& profile,
                                      FitScope scope, int64_t time_ms);

  // Adds to `commit` the symbols and editions that have been left for it to store.
  void MoveTo(Commit& commit) { publisher_->MoveTo(commit); }

 private:
  // `game` may have no edition yet, and is then not registered. A null argument changes nothing.
  absl::StatusOr<v1::PutGameResponse> Edit(Game& game, const v1::Game& definition,
                                           const v1::Profile* profile, const PutTerms& terms)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(revising_);
  absl::StatusOr<std::shared_ptr<const Edition>> Revise(Game& game, const v1::Game* definition,
                                                        const v1::Profile* profile,
                                                        const TrustedClock::Reading& now)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(revising_);
  // Does nothing if another thread has just registered a game of that number.
  void Register(std::unique_ptr<Game> game);

  Store& store_;
  const std::unique_ptr<Publisher> publisher_;
  // Held while an edition is compiled, so that `mutex_`, which every request takes, need not be.
  Mutex revising_ ABSL_ACQUIRED_BEFORE(mutex_);
  mutable Mutex mutex_;
  std::vector<std::unique_ptr<Game>> games_ ABSL_GUARDED_BY(mutex_);  // Game n is at n - 1.
  absl::flat_hash_map<std::string, Game*> by_id_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace playvane
