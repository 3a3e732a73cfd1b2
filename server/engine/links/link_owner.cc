#include "server/engine/links/link_owner.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/games/limits.h"

namespace playvane {
namespace {

absl::Status Refusal(absl::string_view field, absl::string_view cause) {
  return absl::FailedPreconditionError(absl::StrCat(field, " ", cause));
}

constexpr const char* kDeleted = "is of a player who was deleted";
constexpr const char* kShared = "is an id that many people evidently share, so it is never linked";

absl::Status CheckGuest(const Partition::Found& found, const PlayerKey& account) {
  if (found.barred) return Refusal("guestId", kDeleted);
  if (found.player == nullptr) return absl::NotFoundError("no event of this guest has arrived");
  const PlayerFacts& facts = found.player->player().facts();
  if (facts.account == account) return absl::OkStatus();
  if (facts.shared) return Refusal("guestId", kShared);
  if (facts.linked())
    return Refusal(
        "guestId",
        "is linked to another account: give the device a new guest id when a player signs out");
  if (!found.player->guests().empty())
    return Refusal("guestId", "is an account that has guests of its own");
  return absl::OkStatus();
}

absl::Status CheckAccount(const Partition::Found& found, const LinkCall& call,
                          const Edition& edition) {
  if (found.barred) return Refusal("playerId", kDeleted);
  if (found.player == nullptr) {
    if (call.account_id.empty()) return absl::NotFoundError("the guest's account is gone");
    return edition.IsPlaceholder(PlayerSeed(edition.record().game().id(), call.account_id))
               ? Refusal("playerId", kShared)
               : absl::OkStatus();
  }
  const std::vector<Guest>& guests = found.player->guests();
  if (std::ranges::count(guests, call.change.other, &Guest::key) > 0) return absl::OkStatus();
  const PlayerFacts& facts = found.player->player().facts();
  if (facts.shared) return Refusal("playerId", kShared);
  if (facts.linked()) return Refusal("playerId", "is itself a guest: link to its account");
  if (guests.size() >= limits::kGuestsPerAccount)
    return Refusal("playerId",
                   absl::StrCat("has the limit of ", limits::kGuestsPerAccount, " guests"));
  return absl::OkStatus();
}

LinkAnswer LinksOf(HeldPlayer& player, bool with_snapshot) {
  LinkAnswer answer{
      .exists = true, .key = player.key(), .account = player.player().facts().account};
  for (const Guest& guest : player.guests()) answer.guests.push_back(guest.key);
  if (with_snapshot) answer.snapshot = player.Snapshot();
  return answer;
}

}  // namespace

void LinkOwner::Answer(LinkCall call, const Reply<LinkAnswer>& reply) {
  const std::shared_ptr<Memory> memory = writer_.ForReading();
  Game* game = memory->registry.Find(call.game);
  if (game == nullptr) return reply(absl::UnavailableError("the game is changing: ask again"));
  if (call.kind == LinkCall::Kind::kDelete) {
    return deleter_.Delete(
        {call.key, call.game, NowMs()},
        [memory, game, key = call.key, reply](const absl::StatusOr<bool>& existed) {
          game->activity().ForgetPlayers(
              [&](const std::string& id) { return game->hasher().Player(id) == key; });
          existed.ok() ? reply(LinkAnswer{.exists = *existed}) : reply(existed.status());
        });
  }
  const absl::Status queued = loaders_.Offer(game->number(), [this, memory, game,
                                                              call = std::move(call), reply] {
    Partition& partition = memory->PartitionOf(call.key);
    if (call.kind <= LinkCall::Kind::kCopy) return reply(Read(call, partition));
    if (const auto writable = writer_.ForWriting(); !writable.ok()) return reply(writable.status());
    absl::StatusOr<LinkAnswer> answer = Change(call, *game, partition);
    if (!answer.ok()) return reply(answer);
    writer_.AwaitCommit(*memory, [reply, answer = std::move(answer)](const absl::Status& status) {
      status.ok() ? reply(answer) : reply(status);
    });
  });
  if (!queued.ok()) reply(queued);
}

// A player who is about to be deleted is not worth loading, and rebuilding.
absl::StatusOr<LinkAnswer> LinkOwner::Read(const LinkCall& call, Partition& partition) {
  const bool copy = call.kind == LinkCall::Kind::kCopy;
  {
    const MutexLock lock(partition.mutex);
    if (!partition.serving()) return Moved();
    if (HeldPlayer* player = partition.Peek(call.key)) return LinksOf(*player, copy);
  }
  PV_ASSIGN(const std::optional<PlayerRow> row, store_.FindPlayer(call.key));
  if (!row || row->barred()) return LinkAnswer{.key = call.key};
  PV_ASSIGN(const std::unique_ptr<HeldPlayer> player, HeldPlayer::Load(*row));
  return LinksOf(*player, copy);
}

absl::StatusOr<LinkAnswer> LinkOwner::Change(LinkCall call, Game& game, Partition& partition) {
  // The guest's server may know a later edition.
  if (call.change.edition > game.edition()->number()) PV_TRY(game.CatchUp());
  const MutexLock lock(partition.mutex);
  PV_ASSIGN(const Partition::Found found, partition.Find(store_, call.key, std::nullopt));
  const std::shared_ptr<const Edition> edition = game.edition();
  HeldPlayer* player = found.player;
  LinkChange& change = call.change;
  change.edition = edition->number();
  change.time_ms = NowMs();
  LinkAnswer answer;
  if (call.kind == LinkCall::Kind::kAdopt) {
    PV_TRY(CheckAccount(found, call, *edition));
    if (player == nullptr) player = &partition.OpenPlayer(game, call.key, call.account_id);
    PV_TRY(partition.Apply(*player, change, *edition));
    answer.model_carried =
        std::ranges::find(player->guests(), change.other, &Guest::key)->gave_model;
    answer.seed = player->player().model().seed();
    answer.group = edition->GroupOf(answer.seed);
    return answer;
  }

  const bool claimed = player != nullptr && player->player().facts().account == change.other;
  if (call.kind == LinkCall::Kind::kRelease) {
    change.other = {};
    if (claimed) PV_TRY(partition.Apply(*player, change, *edition));
    return answer;
  }
  if (!claimed && call.account_id.empty())
    return absl::NotFoundError("the guest is no longer linked");
  PV_TRY(CheckGuest(found, change.other));
  const bool regroups = change.seed != 0 && change.seed != player->player().model().seed();
  if (!claimed || regroups) PV_TRY(partition.Apply(*player, change, *edition));
  answer.adoption = {.edition = edition->number(),
                     .other = call.key,
                     .guest = player->id(),
                     .guest_entries = player->player().facts().next_order,
                     .guest_first_ms = player->first_ms(),
                     .guest_state = player->Snapshot().row.state};
  return answer;
}

}  // namespace playvane
