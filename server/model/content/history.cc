#include "server/model/content/history.h"

#include <algorithm>

namespace playvane {

Familiarity ContentHistory::Entry::familiarity() const {
  constexpr uint32_t kOften = 3;
  return takes == 0 ? kPassedOver : takes < kOften ? kTaken : kTakenOften;
}

void ContentHistory::NoteTaken(uint32_t id) {
  Entry& entry = EntryOf(id);
  entry.last_slate = slates_;
  ++entry.takes;
}

Familiarity ContentHistory::FamiliarityOf(uint32_t id) const {
  const auto it = std::ranges::lower_bound(entries_, id, {}, &Entry::id);
  return it != entries_.end() && it->id == id ? it->familiarity() : kUnseen;
}

ContentHistory::Entry& ContentHistory::EntryOf(uint32_t id) {
  const auto it = std::ranges::lower_bound(entries_, id, {}, &Entry::id);
  return it != entries_.end() && it->id == id ? *it : *entries_.insert(it, {.id = id});
}

}  // namespace playvane
