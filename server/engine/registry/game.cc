#include "server/engine/registry/game.h"

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/try.h"

namespace playvane {

absl::StatusOr<EditionSource> EditionSource::Parse(const EditionRow& row) {
  EditionSource source;
  if (!source.record.ParseFromString(row.record) || !source.profile.ParseFromString(row.profile) ||
      source.profile.version() != row.profile_version) {
    return absl::DataLossError(absl::StrCat("the definition of ", row.game_id, " is damaged"));
  }
  return source;
}

absl::Status EditionSource::AddDefinition(Store& store, uint32_t game) {
  if (record.has_game()) return absl::OkStatus();
  PV_ASSIGN(const std::optional<EditionRow> row, store.FindEdition(game, record.defined_in()));
  stored::v1::Edition whole;
  if (!row || !whole.ParseFromString(row->record) || !whole.has_game()) {
    return absl::DataLossError("a game's definition is missing");
  }
  whole.set_time_ms(record.time_ms());
  whole.set_defined_in(record.defined_in());
  record = std::move(whole);
  return absl::OkStatus();
}

absl::Status CheckNotPinned(const Edition& edition) {
  if (!edition.record().game().profile().pinned()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "the game's profile is pinned: put its definition without profile.pinned to fit it again");
}

absl::Status NoSuchGame(absl::string_view id) {
  return absl::NotFoundError(
      absl::StrCat("there is no game \"", absl::Utf8SafeCEscape(id), "\": define it with PutGame"));
}

void Game::Advance(std::shared_ptr<const Edition> edition) {
  const MutexLock lock(mutex_);
  if (edition_ == nullptr || edition_->number() < edition->number()) edition_.swap(edition);
  deleted_ = edition_->record().deleted();
}

absl::StatusOr<std::shared_ptr<const Edition>> Game::EditionNumbered(uint32_t number) {
  if (std::shared_ptr<const Edition> latest = edition();
      latest != nullptr && latest->number() == number)
    return latest;
  PV_ASSIGN(const std::optional<EditionRow> row, store_.FindEdition(number_, number));
  if (!row) return absl::UnavailableError("the game's definition is changing: ask again");
  PV_ASSIGN(EditionSource source, EditionSource::Parse(*row));
  PV_TRY(source.AddDefinition(store_, number_));
  return std::make_shared<const Edition>(number, std::move(source.record), vocabulary_,
                                         std::move(source.profile));
}

absl::Status Game::CatchUp() {
  PV_ASSIGN(const std::vector<GameMark> marks, store_.GameMarks(number_));
  return marks.empty() ? absl::OkStatus() : CatchUp(marks.front());
}

absl::Status Game::CatchUp(const GameMark& mark) {
  if (vocabulary_.size() < mark.symbol) PV_TRY(ReadNewSymbols());
  if (const auto known = edition(); known != nullptr && known->number() >= mark.edition)
    return absl::OkStatus();
  PV_ASSIGN(std::shared_ptr<const Edition> latest, EditionNumbered(mark.edition));
  Advance(std::move(latest));
  return absl::OkStatus();
}

absl::Status Game::ReadNewSymbols() {
  PV_ASSIGN(const std::vector<SymbolRow> rows, store_.SymbolsAfter(number_, vocabulary_.size()));
  vocabulary_.Add(rows);
  return absl::OkStatus();
}

absl::Status Game::Publish(const std::vector<SymbolRow>& names,
                           const std::vector<EditionRow>& editions) {
  const MutexLock lock(publishing_);
  // Of the servers that propose one number, the database lets one have it, and the others try the
  // next. So each round that fails has seen another server succeed.
  while (true) {
    const uint32_t known = vocabulary_.size();
    const std::vector<SymbolRow> rows =
        vocabulary_.Propose(number_, names, /*defined=*/!editions.empty());
    if (rows.empty() && editions.empty()) return absl::OkStatus();
    absl::Status stored = publisher_.Publish(rows, editions);
    if (stored.ok()) vocabulary_.Add(rows);
    if (!absl::IsAlreadyExists(stored)) return stored;
    PV_TRY(ReadNewSymbols());
    if (vocabulary_.size() == known)
      return absl::UnavailableError("another server has just changed the games: ask again");
  }
}

}  // namespace playvane
