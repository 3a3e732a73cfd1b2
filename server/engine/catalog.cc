#include "server/engine/catalog.h"

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "server/engine/definition.h"
#include "server/engine/limits.h"
#include "storage/try.h"

namespace playvane {

absl::StatusOr<std::shared_ptr<const Edition>> Game::Compile(const EditionRow& row) {
  stored::v1::Edition record;
  if (!record.ParseFromString(row.record)) {
    return absl::DataLossError(absl::StrCat("the definition of ", row.game_id, " is damaged"));
  }
  return std::make_shared<const Edition>(row.number, std::move(record), vocabulary_);
}

absl::Status Catalog::Load(Store& store) {
  PV_ASSIGN(last_name_, store.LastName());
  PV_ASSIGN(const std::vector<EditionRow> editions, store.LatestEditions());
  for (const EditionRow& row : editions) {
    PV_ASSIGN(const std::vector<SymbolRow> symbols, store.Symbols(row.game));
    Game& game = AddGame(row.game_id, symbols);
    PV_ASSIGN(game.edition_, game.Compile(row));
  }
  return absl::OkStatus();
}

absl::StatusOr<Game*> Catalog::Find(absl::string_view id) const {
  {
    std::lock_guard lock(mutex_);
    if (const auto it = by_id_.find(id); it != by_id_.end()) return it->second;
  }
  PV_TRY(CheckName("game", id));
  return absl::NotFoundError(
      absl::StrCat("there is no game \"", absl::Utf8SafeCEscape(id), "\": define it with PutGame"));
}

Game* Catalog::Find(uint32_t number) const {
  std::lock_guard lock(mutex_);
  return number >= 1 && number <= games_.size() ? games_[number - 1].get() : nullptr;
}

absl::StatusOr<uint32_t> Catalog::Put(const v1::Game& definition) {
  PV_TRY(CheckDefinition(definition));
  std::lock_guard lock(mutex_);
  const auto it = by_id_.find(definition.id());
  if (it == by_id_.end() && games_.size() >= limits::kGames) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the database holds the limit of ", limits::kGames, " games"));
  }
  Game& game = it != by_id_.end() ? *it->second : AddGame(definition.id(), {});
  const std::shared_ptr<const Edition> previous = game.edition();
  if (previous != nullptr &&
      previous->record().game().SerializeAsString() == definition.SerializeAsString()) {
    return previous->record().revision();
  }
  auto edition = std::make_shared<const Edition>(previous != nullptr ? previous->number() + 1 : 1,
                                                 Edition::Revise(previous.get(), definition),
                                                 game.vocabulary());
  unsaved_editions_.push_back(
      {game.number(), edition->number(), definition.id(), edition->record().SerializeAsString()});
  std::lock_guard game_lock(game.mutex_);
  game.edition_ = edition;
  return edition->record().revision();
}

uint64_t Catalog::AddName(absl::string_view text) {
  std::lock_guard lock(mutex_);
  unsaved_names_.push_back({++last_name_, std::string(text)});
  return last_name_;
}

void Catalog::TakeUnsaved(Commit& commit) {
  std::lock_guard lock(mutex_);
  commit.names = std::exchange(unsaved_names_, {});
  commit.editions = std::exchange(unsaved_editions_, {});
  for (const auto& game : games_) game->vocabulary().TakeUnsaved(commit.symbols);
}

Game& Catalog::AddGame(const std::string& id, const std::vector<SymbolRow>& symbols) {
  games_.push_back(std::make_unique<Game>(layout_, games_.size() + 1, symbols));
  return *(by_id_[id] = games_.back().get());
}

}  // namespace playvane
