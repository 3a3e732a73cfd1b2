#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/archive.h"

namespace playvane {

// How well a player knows an item.
enum Familiarity : uint8_t { kUnseen, kPassedOver, kTaken, kTakenOften };
inline constexpr size_t kFamiliarities = 4;

// The content that one player has been shown and has taken.
class ContentHistory {
 public:
  struct Entry {
    Familiarity familiarity() const;
    void Transfer(Archive& archive) { archive(id, last_slate, takes); }

    uint32_t id = 0;
    uint32_t last_slate = 0;
    uint32_t takes = 0;
  };

  void BeginSlate() { ++slates_; }
  void NoteShown(uint32_t id) { EntryOf(id).last_slate = slates_; }
  void NoteTaken(uint32_t id);

  Familiarity FamiliarityOf(uint32_t id) const;
  // In order of id.
  std::span<const Entry> entries() const { return entries_; }
  uint32_t slates() const { return slates_; }

  void Transfer(Archive& archive) { archive(entries_, slates_); }

 private:
  Entry& EntryOf(uint32_t id);

  std::vector<Entry> entries_;
  uint32_t slates_ = 0;
};

}  // namespace playvane
