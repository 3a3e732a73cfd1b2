#include "server/games/vocabulary.h"

#include <algorithm>

namespace playvane {

Vocabulary::Vocabulary() {
  Of(NameKind::kLabel).room = NameRoom(/*labels=*/true);
  Of(NameKind::kMetric).room = NameRoom(/*labels=*/false, limits::kMetricNames);
}

uint32_t Vocabulary::Find(NameKind kind, absl::string_view text) const {
  const ReaderLock lock(mutex_);
  const auto& symbols = Of(kind).symbols;
  const auto it = symbols.find(text);
  return it == symbols.end() ? 0 : it->second;
}

uint32_t Vocabulary::Define(NameKind kind, absl::string_view text) {
  const WriterLock lock(mutex_);
  const auto it = Of(kind).symbols.find(text);
  return it != Of(kind).symbols.end() ? it->second : Append(kind, text);
}

Name Vocabulary::Learn(NameKind kind, absl::string_view text) {
  const WriterLock lock(mutex_);
  const Names& names = Of(kind);
  if (const auto it = names.symbols.find(text); it != names.symbols.end())
    return {.symbol = it->second};
  if (!names.room.Admits(text)) return {.text = text};
  return {.symbol = Append(kind, text)};
}

uint32_t Vocabulary::Append(NameKind kind, absl::string_view text) {
  const auto number = static_cast<uint32_t>(rows_.size() + 1);
  rows_.push_back({0, number, static_cast<int>(kind), std::string(text)});
  Of(kind).symbols.emplace(rows_.back().text, number);
  Of(kind).room.Add(text, number);
  return number;
}

absl::string_view Vocabulary::Text(const Name& name) const {
  const ReaderLock lock(mutex_);
  return name.symbol == 0 || name.symbol > rows_.size() ? name.text : rows_[name.symbol - 1].text;
}

size_t Vocabulary::Count(NameKind kind) const {
  const ReaderLock lock(mutex_);
  return Of(kind).room.size();
}

std::vector<uint32_t> Vocabulary::Sample(NameKind kind, size_t most,
                                         absl::FunctionRef<bool(uint32_t)> wanted) const {
  const ReaderLock lock(mutex_);
  return Of(kind).room.Sample(most, wanted);
}

bool Vocabulary::HasRoom(NameKind kind, absl::string_view text) const {
  const ReaderLock lock(mutex_);
  return Of(kind).room.Admits(text);
}

std::vector<Vocabulary::FullGroup> Vocabulary::FullGroups(size_t most) const {
  const ReaderLock lock(mutex_);
  std::vector<FullGroup> full;
  for (size_t kind = 0; kind < kNameKinds; ++kind) {
    for (const NameRoom::Group* group : names_.at(kind).room.FullGroups(most - full.size())) {
      full.push_back({static_cast<NameKind>(kind), group->symbols.back(), group->symbols.size()});
    }
  }
  return full;
}

bool Vocabulary::NoteRefusal(NameKind kind, absl::string_view text) {
  const WriterLock lock(mutex_);
  ++Of(kind).refusals;
  return Of(kind).room.NoteRefusal(text);
}

std::array<uint64_t, kNameKinds> Vocabulary::refusals() const {
  const ReaderLock lock(mutex_);
  std::array<uint64_t, kNameKinds> counts{};
  std::ranges::transform(names_, counts.begin(), &Names::refusals);
  return counts;
}

std::vector<SymbolRow> Vocabulary::Rows() const {
  const ReaderLock lock(mutex_);
  return {rows_.begin(), rows_.end()};
}

uint32_t Vocabulary::size() const {
  const ReaderLock lock(mutex_);
  return rows_.size();
}

void Vocabulary::Add(const std::vector<SymbolRow>& rows) {
  const WriterLock lock(mutex_);
  for (const SymbolRow& row : rows) {
    if (row.number == rows_.size() + 1) Append(static_cast<NameKind>(row.kind), row.text);
  }
}

std::vector<SymbolRow> Vocabulary::Propose(uint32_t game, const std::vector<SymbolRow>& names,
                                           bool defined) const {
  const ReaderLock lock(mutex_);
  std::array<Names, kNameKinds> added;
  for (size_t kind = 0; kind < kNameKinds; ++kind)
    added.at(kind).room = names_.at(kind).room.Empty();
  std::vector<SymbolRow> rows;
  for (const SymbolRow& name : names) {
    const Names& known = names_.at(name.kind);
    Names& fresh = added.at(name.kind);
    const auto number = static_cast<uint32_t>(rows_.size() + rows.size() + 1);
    if (!known.symbols.contains(name.text) &&
        (defined || known.room.Admits(name.text, &fresh.room)) &&
        fresh.symbols.emplace(name.text, number).second) {
      fresh.room.Add(name.text, number);
      rows.push_back({game, number, name.kind, name.text});
    }
  }
  return rows;
}

}  // namespace playvane
