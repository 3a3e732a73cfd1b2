#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/archive.h"

namespace playvane {

// How well a player knows an item. Both counts fade, by half in about 80 slates, but never to 0.
struct Familiarity {
  bool met() const { return shows > 0; }

  float shows = 0;
  float takes = 0;
};

// The content that one player has been shown and has taken.
class ContentHistory {
 public:
  struct Entry {
    void Transfer(Archive& archive);

    uint32_t id = 0;
    uint32_t last_slate = 0;
    Familiarity familiarity;
    float passes = 0;  // Showings since it was last taken. They fade too.
  };

  void BeginSlate();
  void NoteShown(uint32_t id);
  void NoteTaken(uint32_t id);
  // It was passed over for another item, which says far less against it than taking nothing.
  void NoteOutdone(uint32_t id);

  Familiarity FamiliarityOf(uint32_t id) const;
  // In order of id.
  std::span<const Entry> entries() const { return entries_; }
  uint32_t slates() const { return slates_; }

  void Transfer(Archive& archive) { archive(entries_, slates_); }

 private:
  // Also marks it as met in this slate.
  Entry& EntryOf(uint32_t id);

  std::vector<Entry> entries_;
  uint32_t slates_ = 0;
};

}  // namespace playvane
