#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "base/mutex.h"
#include "base/records.h"
#include "server/games/name_room.h"

namespace playvane {

// These numbers are stored.
enum class NameKind : uint8_t {
  kType = 0,
  kLocation = 1,
  kDistraction = 2,
  kPlotPoint = 3,
  kLabel = 4,
  kContent = 5,
  kMetric = 6,
};
inline constexpr size_t kNameKinds = 7;
// By NameKind.
inline constexpr std::array<const char*, kNameKinds> kNameKindWords = {
    "type", "location", "distraction", "plot point", "label", "content", "metric"};

// A type, location or distraction id: a symbol of the game's vocabulary or, once that is full, the
// text itself. The default value is the empty name.
struct Name {
  uint32_t symbol = 0;
  absl::string_view text;

  bool empty() const { return symbol == 0 && text.empty(); }
  bool operator==(const Name&) const = default;
};

// Numbers one game's types, locations and other names, from 1. A name keeps its number, called its
// symbol, for good, so stored events never depend on the definition. Thread-safe.
//
// A server adds names in three steps: Propose, store the rows, and Add. Define and Learn are for a
// vocabulary that is not stored.
class Vocabulary {
 public:
  struct FullGroup {
    NameKind kind;
    uint32_t newest;
    size_t size;
  };

  Vocabulary();

  // Zero if `text` has no symbol.
  uint32_t Find(NameKind kind, absl::string_view text) const;
  // Valid for as long as this object and `name`.
  absl::string_view Text(const Name& name) const;
  // The highest symbol.
  uint32_t size() const;
  std::vector<SymbolRow> Rows() const;

  // Gives `text` a symbol if it has none, for a definition.
  uint32_t Define(NameKind kind, absl::string_view text);
  // The same for an event, if there is room.
  Name Learn(NameKind kind, absl::string_view text);
  // Numbers those of `names` that are new. Unless they are `defined`, it leaves out those that find
  // no room.
  std::vector<SymbolRow> Propose(uint32_t game, const std::vector<SymbolRow>& names,
                                 bool defined) const;
  // Takes rows in order of number, and skips those that it has.
  void Add(const std::vector<SymbolRow>& rows);

  // Whether an event could still give `text` a symbol.
  bool HasRoom(NameKind kind, absl::string_view text) const;
  // How many names have symbols, and a sample of them as in NameRoom::Sample.
  size_t Count(NameKind kind) const;
  std::vector<uint32_t> Sample(NameKind kind, size_t most,
                               absl::FunctionRef<bool(uint32_t)> wanted) const;
  std::vector<FullGroup> FullGroups(size_t most) const;
  // Counts a name that found no room. Returns whether it is the first of its group.
  bool NoteRefusal(NameKind kind, absl::string_view text);
  // By NameKind, since the server started.
  std::array<uint64_t, kNameKinds> refusals() const;

 private:
  struct Names {
    absl::flat_hash_map<absl::string_view, uint32_t> symbols;
    NameRoom room{/*labels=*/false};
    uint64_t refusals = 0;
  };

  Names& Of(NameKind kind) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return names_.at(static_cast<size_t>(kind));
  }
  const Names& Of(NameKind kind) const ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
    return names_.at(static_cast<size_t>(kind));
  }
  // Gives `text` the next symbol.
  uint32_t Append(NameKind kind, absl::string_view text) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable SharedMutex mutex_;
  std::deque<SymbolRow> rows_ ABSL_GUARDED_BY(mutex_);  // A deque never moves its elements.
  std::array<Names, kNameKinds> names_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace playvane
