#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <shared_mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "server/engine/event.h"
#include "storage/rows.h"

namespace playvane {

// These numbers are stored.
enum class NameKind : uint8_t {
  kType = 0,
  kLocation = 1,
  kDistraction = 2,
  kPlotPoint = 3,
  kLabel = 4
};

// Numbers the types, locations and distraction ids of one game, from 1. A name keeps its number for
// good, so stored events never depend on the definition. Thread-safe.
class Vocabulary {
 public:
  Vocabulary(uint32_t game, const std::vector<SymbolRow>& stored);

  // Zero if `text` has no symbol.
  uint32_t Find(NameKind kind, absl::string_view text) const;
  // Gives `text` a symbol, for a definition.
  uint32_t Define(NameKind kind, absl::string_view text);
  // Gives `text` a symbol unless limits::kVocabulary is reached, for an event.
  Name Learn(NameKind kind, absl::string_view text);

  // Valid for as long as this object and `name`.
  absl::string_view Text(const Name& name) const;
  std::vector<std::string> All(NameKind kind) const;

  // Moves out the symbols made since the last call.
  void TakeUnsaved(std::vector<SymbolRow>& out);

 private:
  uint32_t Add(NameKind kind, absl::string_view text, size_t limit);

  const uint32_t game_;
  mutable std::shared_mutex mutex_;
  std::deque<SymbolRow> rows_;  // A deque never moves its elements.
  std::array<absl::flat_hash_map<absl::string_view, uint32_t>, 5> symbols_;
  size_t saved_ = 0;
};

}  // namespace playvane
