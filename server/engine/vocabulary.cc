#include "server/engine/vocabulary.h"

#include <limits>
#include <mutex>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "server/engine/limits.h"
#include "storage/shared_store.h"
#include "storage/try.h"

namespace playvane {

Vocabulary::Vocabulary(uint32_t game, const std::vector<SymbolRow>& stored, SharedStore* shared)
    : game_(game), shared_(shared), saved_(stored.size()) {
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
  const uint32_t symbol = Add(kind, text, shared() ? 0 : limits::kVocabulary);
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
  if (shared()) return;
  std::unique_lock lock(mutex_);
  for (; saved_ < rows_.size(); ++saved_) out.push_back(rows_[saved_]);
}

uint32_t Vocabulary::size() const {
  std::shared_lock lock(mutex_);
  return rows_.size();
}

bool Vocabulary::HasRoom(NameKind kind) const {
  std::shared_lock lock(mutex_);
  return symbols_.at(static_cast<size_t>(kind)).size() < limits::kVocabulary;
}

absl::Status Vocabulary::CatchUp() {
  if (!shared()) return absl::OkStatus();
  std::lock_guard lock(catching_up_);
  PV_ASSIGN(const std::vector<SymbolRow> rows, shared_->SymbolsAfter(game_, size()));
  for (const SymbolRow& row : rows) Define(static_cast<NameKind>(row.kind), row.text);
  return absl::OkStatus();
}

absl::Status Vocabulary::Publish(const std::vector<SymbolRow>& names,
                                 const std::vector<EditionRow>& editions) {
  std::lock_guard lock(publishing_);
  // Of the servers that propose one number, the database lets one have it, and the others try the
  // next. So each round that fails has seen another server succeed.
  while (true) {
    const uint32_t known = size();
    const std::vector<SymbolRow> rows =
        Propose(names, editions.empty() ? limits::kVocabulary : std::numeric_limits<size_t>::max());
    if (rows.empty() && editions.empty()) return absl::OkStatus();
    absl::Status stored = shared_->Publish(rows, editions);
    if (!stored.ok() && !absl::IsAlreadyExists(stored)) return stored;
    PV_TRY(CatchUp());
    if (stored.ok()) return stored;
    if (size() == known) {
      return absl::UnavailableError("another server has just changed the games: ask again");
    }
  }
}

std::vector<SymbolRow> Vocabulary::Propose(const std::vector<SymbolRow>& names,
                                           size_t limit) const {
  std::shared_lock lock(mutex_);
  std::array<absl::flat_hash_set<absl::string_view>, std::tuple_size_v<decltype(symbols_)>> added;
  std::vector<SymbolRow> rows;
  for (const SymbolRow& name : names) {
    const auto& symbols = symbols_.at(name.kind);
    auto& fresh = added.at(name.kind);
    if (symbols.size() + fresh.size() < limit && !symbols.contains(name.text) &&
        fresh.insert(name.text).second) {
      const auto number = static_cast<uint32_t>(rows_.size() + rows.size() + 1);
      rows.push_back({game_, number, name.kind, name.text});
    }
  }
  return rows;
}

}  // namespace playvane
