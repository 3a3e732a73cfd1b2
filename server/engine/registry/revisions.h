#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "server/engine/registry/game.h"
#include "storage/store.h"

namespace playvane {

// A game's editions, up to its latest when this object was made. Every call may read the database.
class Revisions {
 public:
  // `store` must outlive it.
  Revisions(Store& store, const Game& game)
      : store_(store), game_(game.number()), latest_(game.edition()) {}

  // Editions are numbered from 1 to this.
  uint32_t count() const { return latest_->number(); }
  // It may lack its definition, as after EditionSource::Parse.
  absl::StatusOr<EditionSource> Numbered(uint32_t number) const;

  // The number of the first edition that has the definition of `record`, which is edition
  // `number`'s.
  absl::StatusOr<uint32_t> FirstLike(uint32_t number, const stored::v1::Edition& record) const;

  // The last edition that has this definition, or this profile. NotFound if none has.
  absl::StatusOr<EditionSource> WithRevision(uint32_t revision) const;
  absl::StatusOr<EditionSource> WithProfile(uint32_t version) const;

 private:
  absl::StatusOr<EditionSource> LastWith(const char* what, uint32_t wanted,
                                         uint32_t (*count_of)(const EditionSource&)) const;

  Store& store_;
  uint32_t game_;
  std::shared_ptr<const Edition> latest_;
};

}  // namespace playvane
