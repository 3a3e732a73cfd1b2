// The engine's calls that put, return, roll back and delete a game's definition.
#include <google/protobuf/util/time_util.h>

#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/text/near_name.h"
#include "base/try.h"
#include "base/worker_pool.h"
#include "server/engine/commit/writer.h"
#include "server/engine/deletion/retention_grace.h"
#include "server/engine/engine.h"
#include "server/engine/memory.h"
#include "server/engine/registry/revisions.h"
#include "server/games/limits.h"

namespace playvane {
namespace {

template <typename Request>
PutTerms TermsOf(const Request& request, const TrustedClock::Reading& now) {
  PutTerms terms{.now = now};
  if constexpr (requires { request.dry_run(); }) terms.dry_run = request.dry_run();
  if (request.has_expected_revision()) terms.expected_revision = request.expected_revision();
  return terms;
}

// Calls `edit` with the registry, and replies with its result once that is committed.
template <typename Response, typename Edit>
void EditGames(Writer& writer, const Reply<Response>& reply, Edit edit) {
  const absl::StatusOr<std::shared_ptr<Memory>> memory = writer.ForWriting();
  if (!memory.ok()) return reply(memory.status());
  absl::StatusOr<Response> response = edit((*memory)->registry);
  if (!response.ok()) return reply(response);
  writer.AwaitCommit(**memory, [reply, response = std::move(response)](const absl::Status& status) {
    status.ok() ? reply(response) : reply(status);
  });
}

// The call runs on an event loop, so it stops after a few milliseconds of comparing letters.
void AddNearTypes(v1::GetGameResponse& response) {
  constexpr size_t kMostSteps = 4'000'000;
  constexpr size_t kSetUpLetters = 16;  // What a name costs besides its own.
  const v1::Game& game = response.game();
  std::vector<std::string> types(game.action_types().begin(), game.action_types().end());
  types.insert(types.end(), game.neutral_types().begin(), game.neutral_types().end());
  size_t letters = 0;
  for (const std::string& type : types) letters += type.size() + kSetUpLetters;
  size_t steps = 0;
  for (const std::string& unmapped : response.unmapped_types()) {
    steps += (unmapped.size() + kSetUpLetters) * letters;
    if (steps > kMostSteps) break;
    if (const std::optional<std::string> near = NearName(unmapped, types))
      (*response.mutable_near_types())[unmapped] = *near;
  }
}

v1::GetGameResponse DescribeGame(const v1::GetGameRequest& request, Game& game,
                                 const stored::v1::Edition& record, const v1::Profile& profile) {
  v1::GetGameResponse response;
  *response.mutable_game() = record.game();
  response.set_revision(record.revision());
  response.set_profile_version(profile.version());
  if (request.include_profile() && profile.version() != 0) *response.mutable_profile() = profile;
  const Vocabulary& vocabulary = game.vocabulary();
  absl::flat_hash_set<uint32_t> named;
  for (const auto* types : {&record.game().action_types(), &record.game().neutral_types()}) {
    for (const std::string& type : *types) named.insert(vocabulary.Find(NameKind::kType, type));
  }
  for (const auto& [alias, type] : record.game().type_aliases())
    named.insert(vocabulary.Find(NameKind::kType, alias));
  response.set_unmapped_type_count(vocabulary.Count(NameKind::kType) - named.size());
  // A definition can fill a reply by itself.
  const size_t room =
      limits::kRequestBytes - std::min(limits::kRequestBytes, response.ByteSizeLong());
  for (const uint32_t symbol : vocabulary.Sample(
           NameKind::kType, std::min(limits::kUnmappedTypes, room / (4 * limits::kNameBytes)),
           [&](uint32_t type) { return !named.contains(type); })) {
    response.add_unmapped_types(std::string(vocabulary.Text({.symbol = symbol})));
  }
  AddNearTypes(response);
  return response;
}

absl::StatusOr<v1::RollBackGameResponse> RollBack(const v1::RollBackGameRequest& request,
                                                  Store& store, GameRegistry& registry,
                                                  const TrustedClock::Reading& now) {
  PV_ASSIGN(Game * game, registry.Find(request.game()));
  if (request.revision() == 0 && request.profile_version() == 0) {
    return absl::InvalidArgumentError("a rollback needs a revision, a profileVersion or both");
  }
  const Revisions revisions(store, *game);
  std::optional<EditionSource> defined;
  std::optional<EditionSource> fitted;
  if (request.revision() != 0) {
    PV_ASSIGN(defined, revisions.WithRevision(request.revision()));
  }
  if (request.profile_version() != 0) {
    PV_ASSIGN(fitted, revisions.WithProfile(request.profile_version()));
  }
  v1::RollBackGameResponse response;
  PV_ASSIGN(*response.mutable_result(),
            registry.RollBack(*game, defined ? &defined->record.game() : nullptr,
                              fitted ? &fitted->profile : nullptr, TermsOf(request, now)));
  return response;
}

}  // namespace

void Engine::PutGame(v1::PutGameRequest request, Reply<v1::PutGameResponse> reply) {
  // Compiling a large definition would hold up an event loop.
  loaders_->Post([this, request = std::move(request), reply = std::move(reply)] {
    EditGames(*writer_, reply, [&](GameRegistry& registry) {
      return registry.Put(request.game(), request.has_profile() ? &request.profile() : nullptr,
                          TermsOf(request, writer_->Now()));
    });
  });
}

void Engine::RollBackGame(v1::RollBackGameRequest request, Reply<v1::RollBackGameResponse> reply) {
  loaders_->Post([this, request = std::move(request), reply = std::move(reply)] {
    EditGames(*writer_, reply, [&](GameRegistry& registry) {
      return RollBack(request, store_, registry, writer_->Now());
    });
  });
}

void Engine::DeleteGame(v1::DeleteGameRequest request, Reply<v1::DeleteGameResponse> reply) {
  loaders_->Post([this, request = std::move(request), reply = std::move(reply)] {
    EditGames(*writer_, reply,
              [&](GameRegistry& registry) -> absl::StatusOr<v1::DeleteGameResponse> {
                PV_TRY(registry.Delete(request.game(), TermsOf(request, writer_->Now())));
                return v1::DeleteGameResponse();
              });
  });
}

void Engine::GetGame(const v1::GetGameRequest& request, const Reply<v1::GetGameResponse>& reply) {
  const std::shared_ptr<Memory> memory = writer_->ForReading();
  const absl::StatusOr<Game*> found = memory->registry.Find(request.game());
  if (!found.ok()) return reply(found.status());
  Game* game = *found;
  if (request.revision() == 0) {
    const std::shared_ptr<const Edition> edition = game->edition();
    v1::GetGameResponse response =
        DescribeGame(request, *game, edition->record(), edition->profile());
    if (const auto shortens_ms = RetentionShortensMs(edition->record(), writer_->Now())) {
      *response.mutable_retention_shortens_time() =
          google::protobuf::util::TimeUtil::MillisecondsToTimestamp(*shortens_ms);
    }
    return reply(std::move(response));
  }
  // Holding `memory` keeps the game alive.
  const absl::Status queued = loaders_->Offer(game->number(), [this, memory, game, request, reply] {
    const auto earlier = Revisions(store_, *game).WithRevision(request.revision());
    if (!earlier.ok()) return reply(earlier.status());
    reply(DescribeGame(request, *game, earlier->record, earlier->profile));
  });
  if (!queued.ok()) reply(queued);
}

absl::StatusOr<std::shared_ptr<Game>> Engine::FindGame(absl::string_view id) const {
  const std::shared_ptr<Memory> memory = writer_->ForReading();
  PV_ASSIGN(Game * game, memory->registry.Find(id));
  return std::shared_ptr<Game>(memory, game);
}

std::vector<std::shared_ptr<Game>> Engine::Games() const {
  const std::shared_ptr<Memory> memory = writer_->ForReading();
  std::vector<std::shared_ptr<Game>> games;
  for (uint32_t number = 1; Game* game = memory->registry.Find(number); ++number) {
    if (!game->deleted()) games.emplace_back(memory, game);
  }
  return games;
}

absl::Status Engine::CatchUpWithGames() { return writer_->ForReading()->registry.CatchUp(); }

}  // namespace playvane
