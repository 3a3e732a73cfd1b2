#include "server/model/content/history.h"

#include <algorithm>

namespace playvane {
namespace {

// The counts fade once in so many slates, so that most scenes cost nothing for a long history.
constexpr uint32_t kFadePeriod = 4;
constexpr float kFade = 0.965F;
constexpr float kFaintest = 1e-3F;

void Fade(float& count) { count *= count > kFaintest ? kFade : 1; }

}  // namespace

void ContentHistory::Entry::Transfer(Archive& archive) {
  archive(id, last_slate, familiarity.shows, familiarity.takes, passes);
  archive.Require(passes >= 0 && familiarity.shows >= 0 && familiarity.takes >= 0);
}

void ContentHistory::BeginSlate() {
  if (++slates_ % kFadePeriod != 0) return;
  for (Entry& entry : entries_) {
    Fade(entry.familiarity.shows);
    Fade(entry.familiarity.takes);
    Fade(entry.passes);
  }
}

void ContentHistory::NoteShown(uint32_t id) {
  Entry& entry = EntryOf(id);
  ++entry.familiarity.shows;
  ++entry.passes;
}

void ContentHistory::NoteTaken(uint32_t id) {
  Entry& entry = EntryOf(id);
  entry.passes = 0;
  Familiarity& familiarity = entry.familiarity;
  // The game may not say what it shows.
  familiarity.shows = std::max(familiarity.shows, ++familiarity.takes);
}

void ContentHistory::NoteOutdone(uint32_t id) {
  constexpr float kExcused = 0.95F;
  float& passes = EntryOf(id).passes;
  passes = std::max(passes - kExcused, 0.0F);
}

Familiarity ContentHistory::FamiliarityOf(uint32_t id) const {
  const auto it = std::ranges::lower_bound(entries_, id, {}, &Entry::id);
  return it != entries_.end() && it->id == id ? it->familiarity : Familiarity();
}

ContentHistory::Entry& ContentHistory::EntryOf(uint32_t id) {
  auto it = std::ranges::lower_bound(entries_, id, {}, &Entry::id);
  if (it == entries_.end() || it->id != id) it = entries_.insert(it, {.id = id});
  it->last_slate = slates_;
  return *it;
}

}  // namespace playvane
