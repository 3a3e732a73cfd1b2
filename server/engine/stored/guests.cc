#include "server/engine/stored/guests.h"

#include <algorithm>
#include <utility>

#include "base/try.h"
#include "server/engine/stored/held_player.h"

namespace playvane {

absl::Status HeldPlayer::Apply(const LinkChange& change, const Edition& edition, Effects& effects) {
  SettleFavorite();
  if (change.guest == 0) {
    change.seed != 0 ? player_.SetSeed(change.seed)
                     : player_.SetAccount(change.other, edition, change.time_ms, effects);
    return absl::OkStatus();
  }
  PV_ASSIGN(const std::unique_ptr<HeldPlayer> held,
            Load({.id = change.guest, .game = game(), .state = change.guest_state}));
  const PlayerFacts& facts = held->player_.facts();
  const auto known = std::ranges::find(guests_, change.other, &Guest::key);
  Guest& guest = known != guests_.end() ? *known : guests_.emplace_back();
  // Retention may have dropped an earlier guest of the same name.
  const bool first = guest.id != change.guest;
  if (first) guest = {.key = change.other, .id = change.guest, .gave_model = player_.untouched()};
  if (!first && facts.next_order <= guest.entries) return absl::OkStatus();
  guest.entries = facts.next_order;
  const bool test = facts.test;
  player_.AddGuestsPlay(facts.action_count - std::exchange(guest.actions, facts.action_count),
                        facts.exposed_in);
  unsettled_ = edition.weak_from_this().lock();
  if (first && guest.gave_model) player_.TakeModelOf(std::move(held->player_), edition, effects);
  if (first_ms_ == 0) first_ms_ = change.guest_first_ms;
  if (!test) tallies_.Carry(held->tallies_, first, guest.carried, player_, edition);
  return absl::OkStatus();
}

}  // namespace playvane
