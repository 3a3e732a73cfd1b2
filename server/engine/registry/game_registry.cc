#include "server/engine/registry/game_registry.h"

#include <google/protobuf/util/message_differencer.h>
#include <google/protobuf/util/time_util.h>

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/engine/deletion/retention_grace.h"
#include "server/games/changes.h"
#include "server/games/definition.h"
#include "server/games/limits.h"
#include "server/games/profile_message.h"
#include "spdlog/spdlog.h"

namespace playvane {
namespace {

using google::protobuf::util::MessageDifferencer;

// The profile that follows `kept` when `profile`, which may be null, is put. It has the next
// version if it differs.
v1::Profile NextProfile(const v1::Profile& kept, const v1::Profile* profile) {
  if (profile == nullptr) return kept;
  v1::Profile next = *profile;
  next.set_version(kept.version());
  if (!MessageDifferencer::Equivalent(next, kept)) next.set_version(kept.version() + 1);
  return next;
}

absl::Status CheckRevision(uint32_t revision, const PutTerms& terms) {
  if (terms.expected_revision.value_or(revision) == revision) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(
      "the game ", revision == 0 ? "does not exist" : absl::StrCat("is at revision ", revision),
      ", and revision ", terms.expected_revision.value_or(0), " was expected"));
}

// What the store calls a game. A deleted one's name is too long to be any other's id.
std::string StoredId(const Game& game, const stored::v1::Edition& record) {
  if (!record.deleted()) return record.game().id();
  std::string name = absl::StrCat("deleted game ", game.number());
  name.resize(limits::kNameBytes + 1, ' ');
  return name;
}

// A game is fitted every hour, and its definition can take megabytes.
std::string StoredRecord(const stored::v1::Edition& record) {
  if (record.defined_in() == 0) return record.SerializeAsString();
  stored::v1::Edition brief;
  brief.set_revision(record.revision());
  brief.set_time_ms(record.time_ms());
  brief.set_defined_in(record.defined_in());
  return brief.SerializeAsString();
}

// Stores `record` and `profile` as the edition after `previous`, and puts that in use.
absl::StatusOr<std::shared_ptr<const Edition>> AddEdition(Game& game, const Edition* previous,
                                                          stored::v1::Edition record,
                                                          v1::Profile profile) {
  const uint32_t number = previous != nullptr ? previous->number() + 1 : 1;
  const bool new_profile =
      profile.version() > (previous != nullptr ? previous->profile().version() : 0);
  // Its names must be published before the game's vocabulary has them, and a draft shows what they
  // are.
  Vocabulary names;
  const Edition draft(number, record, names, profile);
  PV_TRY(game.Publish(names.Rows(), {{.game = game.number(),
                                      .number = number,
                                      .game_id = StoredId(game, record),
                                      .record = StoredRecord(record),
                                      .profile_version = profile.version(),
                                      .profile = new_profile ? profile.SerializeAsString() : ""}}));
  auto edition = std::make_shared<const Edition>(number, std::move(record), game.vocabulary(),
                                                 std::move(profile));
  game.Advance(edition);
  return edition;
}

}  // namespace

absl::Status GameRegistry::CatchUp() {
  PV_ASSIGN(const std::vector<GameMark> marks, store_.GameMarks(0));
  for (const GameMark& mark : marks) {
    if (Game* known = Find(mark.game)) {
      PV_TRY(known->CatchUp(mark));
      continue;
    }
    auto added = std::make_unique<Game>(store_, *publisher_, mark.game);
    PV_TRY(added->CatchUp(mark));
    Register(std::move(added));
  }
  return absl::OkStatus();
}

void GameRegistry::Register(std::unique_ptr<Game> game) {
  const std::string id = game->edition()->record().game().id();
  const MutexLock lock(mutex_);
  if (game->number() == games_.size() + 1) by_id_[id] = games_.emplace_back(std::move(game)).get();
}

absl::StatusOr<Game*> GameRegistry::Find(absl::string_view id) const {
  {
    const MutexLock lock(mutex_);
    if (const auto it = by_id_.find(id); it != by_id_.end() && !it->second->deleted())
      return it->second;
  }
  PV_TRY(CheckName("game", id));
  return NoSuchGame(id);
}

Game* GameRegistry::Find(uint32_t number) const {
  const MutexLock lock(mutex_);
  return number >= 1 && number <= games_.size() ? games_[number - 1].get() : nullptr;
}

absl::StatusOr<v1::PutGameResponse> GameRegistry::Put(const v1::Game& definition,
                                                      const v1::Profile* profile,
                                                      const PutTerms& terms) {
  PV_TRY(CheckDefinition(definition));
  if (profile != nullptr) PV_TRY(CheckProfile(*profile));
  const MutexLock revising(revising_);
  PV_TRY(CatchUp());
  // Counted first, so that a game which another server adds meanwhile is a conflict.
  MutexLock lock(mutex_);
  const size_t games = games_.size();
  const auto deleted = std::ranges::count_if(games_, &Game::deleted);
  lock.Unlock();
  if (const absl::StatusOr<Game*> game = Find(definition.id()); game.ok()) {
    return Edit(**game, definition, profile, terms);
  }
  if (games - deleted >= limits::kGames) {
    return absl::FailedPreconditionError(
        absl::StrCat("the database holds the limit of ", limits::kGames, " games"));
  }
  auto added = std::make_unique<Game>(store_, *publisher_, games + 1);
  PV_ASSIGN(v1::PutGameResponse response, Edit(*added, definition, profile, terms));
  if (!terms.dry_run) Register(std::move(added));
  return response;
}

absl::StatusOr<v1::PutGameResponse> GameRegistry::RollBack(Game& game, const v1::Game* definition,
                                                           const v1::Profile* profile,
                                                           const PutTerms& terms) {
  const MutexLock revising(revising_);
  PV_TRY(game.CatchUp());
  const std::shared_ptr<const Edition> latest = game.edition();
  const v1::Game& present = latest->record().game();
  v1::Game next = definition != nullptr ? *definition : present;
  next.clear_retention();
  if (present.has_retention()) *next.mutable_retention() = present.retention();
  if (profile != nullptr) next.mutable_profile()->set_pinned(true);
  return Edit(game, next, profile, terms);
}

absl::Status GameRegistry::Delete(absl::string_view id, const PutTerms& terms) {
  const MutexLock revising(revising_);
  PV_TRY(CatchUp());
  PV_ASSIGN(Game * game, Find(id));
  const std::shared_ptr<const Edition> latest = game->edition();
  PV_TRY(CheckRevision(latest->record().revision(), terms));
  // Sessions that are live have yet to end, for which their models need their types.
  v1::Game remains;
  remains.set_id(latest->record().game().id());
  *remains.mutable_action_types() = latest->record().game().action_types();
  stored::v1::Edition record = Edition::Revise(latest.get(), remains, terms.now.system_ms);
  record.clear_defined_in();
  record.set_time_ms(terms.now.system_ms);
  record.set_deleted(true);
  PV_TRY(AddEdition(*game, latest.get(), std::move(record), {}).status());
  spdlog::warn("deleted game=\"{}\"", absl::Utf8SafeCEscape(id));
  return absl::OkStatus();
}

absl::StatusOr<uint32_t> GameRegistry::SetProfile(Game& game, const Edition& basis,
                                                  const v1::Profile& profile, FitScope scope,
                                                  int64_t time_ms) {
  PV_TRY(CheckProfile(profile));
  const MutexLock revising(revising_);
  PV_TRY(game.CatchUp());
  const std::shared_ptr<const Edition> latest = game.edition();
  if (scope == FitScope::kWhole) {
    PV_TRY(CheckNotPinned(*latest));
  } else if (latest->profile().version() != basis.profile().version()) {
    return absl::AbortedError("the game was given another profile during the fit: ask again");
  }
  if (!MessageDifferencer::Equals(latest->record().game().profile(),
                                  basis.record().game().profile())) {
    return absl::AbortedError(
        "profile.leaveOut or profile.pinned changed during the fit: ask again");
  }
  PV_ASSIGN(const auto revised, Revise(game, nullptr, &profile, {time_ms, time_ms}));
  return revised->profile().version();
}

absl::StatusOr<v1::PutGameResponse> GameRegistry::Edit(Game& game, const v1::Game& definition,
                                                       const v1::Profile* profile,
                                                       const PutTerms& terms) {
  std::shared_ptr<const Edition> edition = game.edition();
  const uint32_t revision = edition != nullptr ? edition->record().revision() : 0;
  PV_TRY(CheckRevision(revision, terms));
  v1::PutGameResponse response;
  if (edition != nullptr) {
    ChangesBetween(edition->record().game(), edition->profile().version(), definition,
                   NextProfile(edition->profile(), profile).version())
        .MoveTo(response);
  }
  // Even compiling an edition would add its names to the vocabulary.
  if (!terms.dry_run) {
    PV_ASSIGN(edition, Revise(game, &definition, profile, terms.now));
  }
  if (edition == nullptr) return response;
  response.set_revision(edition->record().revision());
  response.set_profile_version(edition->profile().version());

  // Worked out afresh, so that a dry run has it too.
  stored::v1::Edition outlook;
  *outlook.mutable_game()->mutable_retention() = definition.retention();
  *outlook.mutable_longer_retentions() = edition->record().longer_retentions();
  KeepLongerRetention(edition->record().game().retention(), terms.now, outlook);
  if (const std::optional<int64_t> shortens_ms = RetentionShortensMs(outlook, terms.now)) {
    *response.mutable_retention_shortens_time() =
        google::protobuf::util::TimeUtil::MillisecondsToTimestamp(*shortens_ms);
    if (!terms.dry_run && response.revision() != revision) {
      spdlog::warn("a shorter retention takes effect at {}, unless it is undone first: game=\"{}\"",
                   google::protobuf::util::TimeUtil::ToString(response.retention_shortens_time()),
                   absl::Utf8SafeCEscape(definition.id()));
    }
  }
  return response;
}

absl::StatusOr<std::shared_ptr<const Edition>> GameRegistry::Revise(
    Game& game, const v1::Game* definition, const v1::Profile* profile,
    const TrustedClock::Reading& now) {
  std::shared_ptr<const Edition> previous = game.edition();
  if (game.deleted()) return NoSuchGame(previous->record().game().id());
  const v1::Profile& kept =
      previous != nullptr ? previous->profile() : v1::Profile::default_instance();
  v1::Profile next = NextProfile(kept, profile);
  const bool new_profile = next.version() != kept.version();
  const bool new_definition =
      previous == nullptr || (definition != nullptr &&
                              !MessageDifferencer::Equals(*definition, previous->record().game()));
  if (!new_definition && !new_profile) return previous;

  stored::v1::Edition record = new_definition
                                   ? Edition::Revise(previous.get(), *definition, now.system_ms)
                                   : previous->record();
  if (new_definition) {
    record.clear_defined_in();
    if (previous != nullptr)
      KeepLongerRetention(previous->record().game().retention(), now, record);
  } else if (record.defined_in() == 0) {
    record.set_defined_in(previous->number());
  }

  record.set_time_ms(now.system_ms);
  return AddEdition(game, previous.get(), std::move(record), std::move(next));
}

}  // namespace playvane
