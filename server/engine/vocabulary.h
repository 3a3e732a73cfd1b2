#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "server/engine/event.h"
#include "storage/rows.h"

namespace playvane {

class SharedStore;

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
  // Servers that share a store must agree on the numbers, so with one, only Publish adds names.
  Vocabulary(uint32_t game, const std::vector<SymbolRow>& stored, SharedStore* shared = nullptr);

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

  // The rest is for a shared store. The last two wait for it.
  bool shared() const { return shared_ != nullptr; }
  uint32_t size() const;
  // Whether events can still add names of this kind.
  bool HasRoom(NameKind kind) const;
  // Reads the symbols that other servers have added.
  absl::Status CatchUp();
  // Stores `names`, whose numbers are ignored, together with the `editions` that define them.
  // Without editions they come from events, and those past limits::kVocabulary are left out.
  absl::Status Publish(const std::vector<SymbolRow>& names,
                       const std::vector<EditionRow>& editions = {});

 private:
  // Numbers the names that are new.
  std::vector<SymbolRow> Propose(const std::vector<SymbolRow>& names, size_t limit) const;
  uint32_t Add(NameKind kind, absl::string_view text, size_t limit);

  const uint32_t game_;
  SharedStore* const shared_;
  std::mutex publishing_;
  std::mutex catching_up_;
  mutable std::shared_mutex mutex_;
  std::deque<SymbolRow> rows_;  // A deque never moves its elements.
  std::array<absl::flat_hash_map<absl::string_view, uint32_t>, 5> symbols_;
  size_t saved_ = 0;
};

}  // namespace playvane
