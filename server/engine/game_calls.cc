// The engine's calls that put, return and roll back a game's definition.
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "server/engine/engine.h"
#include "server/engine/memory.h"
#include "server/engine/revisions.h"
#include "server/engine/worker_pool.h"
#include "server/engine/writer.h"
#include "storage/try.h"

namespace playvane {
namespace {

template <typename Request>
PutTerms TermsOf(const Request& request, absl::Time now) {
  PutTerms terms{.time_ms = absl::ToUnixMillis(now), .dry_run = request.dry_run()};
  if (request.has_expected_revision()) terms.expected_revision = request.expected_revision();
  return terms;
}

template <typename Response>
void ReplyOnceCommitted(Writer& writer, const Memory& memory, absl::StatusOr<Response> response,
                        const Reply<Response>& reply) {
  if (!response.ok()) return reply(response);
  writer.AwaitCommit(memory, [reply, response = std::move(response)](const absl::Status& status) {
    status.ok() ? reply(response) : reply(status);
  });
}

v1::GetGameResponse DescribeGame(const v1::GetGameRequest& request, Game& game,
                                 const stored::v1::Edition& record, const v1::Profile& profile) {
  v1::GetGameResponse response;
  *response.mutable_game() = record.game();
  response.set_revision(record.revision());
  response.set_profile_version(profile.version());
  if (request.include_profile() && profile.version() != 0) *response.mutable_profile() = profile;
  absl::flat_hash_set<absl::string_view> named;
  for (const auto* types : {&record.game().action_types(), &record.game().neutral_types()}) {
    named.insert(types->begin(), types->end());
  }
  for (const std::string& type : game.vocabulary().All(NameKind::kType)) {
    if (!named.contains(type)) response.add_unmapped_types(type);
  }
  return response;
}

absl::StatusOr<v1::RollBackGameResponse> RollBack(const v1::RollBackGameRequest& request,
                                                  Store& store, Catalog& catalog, absl::Time now) {
  PV_ASSIGN(Game * game, catalog.Find(request.game()));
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
            catalog.RollBack(*game, defined ? &defined->record.game() : nullptr,
                             fitted ? &fitted->profile : nullptr, TermsOf(request, now)));
  return response;
}

}  // namespace

void Engine::PutGame(v1::PutGameRequest request, Reply<v1::PutGameResponse> reply) {
  // Compiling a large definition would hold up an event loop.
  loaders_->Post([this, request = std::move(request), reply = std::move(reply)] {
    const absl::StatusOr<std::shared_ptr<Memory>> memory = writer_->ForWriting();
    if (!memory.ok()) return reply(memory.status());
    ReplyOnceCommitted(
        *writer_, **memory,
        (*memory)->catalog.Put(request.game(), request.has_profile() ? &request.profile() : nullptr,
                               TermsOf(request, options_.clock())),
        reply);
  });
}

void Engine::RollBackGame(v1::RollBackGameRequest request, Reply<v1::RollBackGameResponse> reply) {
  loaders_->Post([this, request = std::move(request), reply = std::move(reply)] {
    const absl::StatusOr<std::shared_ptr<Memory>> memory = writer_->ForWriting();
    if (!memory.ok()) return reply(memory.status());
    ReplyOnceCommitted(*writer_, **memory,
                       RollBack(request, store_, (*memory)->catalog, options_.clock()), reply);
  });
}

void Engine::GetGame(const v1::GetGameRequest& request, const Reply<v1::GetGameResponse>& reply) {
  const std::shared_ptr<Memory> memory = writer_->ForReading();
  const absl::StatusOr<Game*> found = memory->catalog.Find(request.game());
  if (!found.ok()) return reply(found.status());
  Game* game = *found;
  if (request.revision() == 0) {
    const std::shared_ptr<const Edition> edition = game->edition();
    return reply(DescribeGame(request, *game, edition->record(), edition->profile()));
  }
  // Holding `memory` keeps the game alive.
  const absl::Status queued = loaders_->Offer(game->number(), [this, memory, game, request, reply] {
    const auto earlier = Revisions(store_, *game).WithRevision(request.revision());
    if (!earlier.ok()) return reply(earlier.status());
    reply(DescribeGame(request, *game, earlier->record, earlier->profile));
  });
  if (!queued.ok()) reply(queued);
}

}  // namespace playvane
