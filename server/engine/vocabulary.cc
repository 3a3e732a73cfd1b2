#include "server/engine/vocabulary.h"

#include <limits>
#include <mutex>

#include "server/engine/limits.h"

namespace playvane {

Vocabulary::Vocabulary(uint32_t game, const std::vector<SymbolRow>& stored)
    : game_(game), saved_(stored.size()) {
  for (const SymbolRow& row : stored) Define(static_cast<NameKind>(row.kind), row.text);
}

uint32_t Vocabulary::Find(NameKind kind, absl::string_view text) const {
  std::shared_lock lock(mutex_);
  const auto& symbols = symbols_.at(static_cast<size_t>(kind));
  const auto it = symbols.find(text);
  return it == symbols.end() ? 0 : it->second;
}

uint32_t Vocabulary::Define(NameKind kind, absl::string_view text) {
  return Add(kind, text, std::numeric_limits<size_t>::max());
}

Name Vocabulary::Learn(NameKind kind, absl::string_view text) {
  const uint32_t symbol = Add(kind, text, limits::kVocabulary);
  return symbol != 0 ? Name{.symbol = symbol} : Name{.text = text};
}

uint32_t Vocabulary::Add(NameKind kind, absl::string_view text, size_t limit) {
  std::unique_lock lock(mutex_);
  auto& symbols = symbols_.at(static_cast<size_t>(kind));
  if (const auto it = symbols.find(text); it != symbols.end()) return it->second;
  if (symbols.size() >= limit) return 0;
  const auto number = static_cast<uint32_t>(rows_.size() + 1);
  rows_.push_back({game_, number, static_cast<int>(kind), std::string(text)});
  symbols.emplace(rows_.back().text, number);
  return number;
}

absl::string_view Vocabulary::Text(const Name& name) const {
  std::shared_lock lock(mutex_);
  return name.symbol == 0 || name.symbol > rows_.size() ? name.text : rows_[name.symbol - 1].text;
}

std::vector<std::string> Vocabulary::All(NameKind kind) const {
  std::shared_lock lock(mutex_);
  std::vector<std::string> names;
  for (const SymbolRow& row : rows_) {
    if (row.kind == static_cast<int>(kind)) names.push_back(row.text);
  }
  return names;
}

void Vocabulary::TakeUnsaved(std::vector<SymbolRow>& out) {
  std::unique_lock lock(mutex_);
  for (; saved_ < rows_.size(); ++saved_) out.push_back(rows_[saved_]);
}

}  // namespace playvane
