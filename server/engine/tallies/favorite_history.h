#pragma once

#include <cstdint>
#include <vector>

#include "base/archive.h"

namespace playvane {

// The favourite that one player had at the end of each day, as a type's symbol. It keeps only the
// changes, and only the latest of those.
class FavoriteHistory {
 public:
  // From `day` on, which is not before any day that was given earlier. Zero is no favourite.
  void Set(uint32_t day, uint32_t favorite);

  // Zero if they had none, or if the day is forgotten.
  uint32_t On(uint32_t day) const;
  // What it says of earlier days may be incomplete.
  uint32_t known_from() const { return known_from_; }
  void DoubtBefore(uint32_t day);

  void Transfer(Archive& archive) { archive(known_from_, changes_); }

 private:
  struct Change {
    void Transfer(Archive& archive) { archive(day, favorite); }

    uint32_t day = 0;
    uint32_t favorite = 0;
  };

  uint32_t known_from_ = 0;
  std::vector<Change> changes_;  // Oldest first.
};

}  // namespace playvane
