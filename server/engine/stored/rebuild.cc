#include "server/engine/stored/rebuild.h"

#include <utility>

#include "base/try.h"
#include "server/engine/stored/past.h"
#include "server/games/limits.h"
#include "server/players/scratch_player.h"

namespace playvane {
namespace {

constexpr double kClearConfidence = 0.9;

Estimate EstimateOf(Player& player, const Edition& edition) {
  Estimate estimate;
  player.Read(edition,
              [&](const PlayerModel& model) { estimate = model.Preferences(edition.rules()); });
  return estimate;
}

// A record is counted under the labels of the session in which it opened.
absl::StatusOr<std::vector<uint32_t>> LabelsOf(Store& store, const PlayerSnapshot& snapshot,
                                               Id session) {
  PV_ASSIGN(std::optional<SessionRow> row, store.FindSession(session));
  for (const SessionSnapshot& held : snapshot.sessions) {
    if (held.row.id == session) row = held.row;
  }
  if (!row) return std::vector<uint32_t>();
  PV_ASSIGN(HeldSession found, SessionOfRow(*row));
  return std::move(found.labels);
}

}  // namespace

absl::StatusOr<RebuiltModel> RebuildModel(Store& store, const Edition& edition,
                                          PlayerSnapshot snapshot) {
  PV_ASSIGN(const std::unique_ptr<HeldPlayer> held, HeldPlayer::Load(snapshot.row));
  const Player& player = held->player();
  PV_ASSIGN(std::optional<ShiftRow> last, store.LastShift(player.id()));
  const uint32_t records = last ? last->number : 0;
  if (last && last->outcome != static_cast<int>(Outcome::kOpen)) last.reset();
  if (last) {
    PV_ASSIGN(last->labels, LabelsOf(store, snapshot, last->session));
  }

  absl::StatusOr<Past> past =
      Past::Read(store, {player.id(), limits::kLeadInEvents, std::move(snapshot.sessions)});
  // The shares alone are better than no player.
  if (absl::IsDataLoss(past.status())) past = Past();
  PV_TRY(past.status());
  const uint64_t seed = player.model().seed();
  const auto from_shares = [&] {
    return ScratchPlayer::After(player.facts().all_actions(), seed, player.facts().edition,
                                player.Shares(0));
  };
  ScratchPlayer scratch =
      past->whole() && held->guests().empty() ? ScratchPlayer(seed) : from_shares();
  // Every event goes under the latest edition, whose profile is the best that the game has had.
  const absl::Status folded =
      past->Visit([&](Id session, uint64_t /*seq*/, const Event& event, const Stamp& /*stamp*/) {
        scratch.Apply(session, event, edition);
        return absl::OkStatus();
      });
  if (!absl::IsDataLoss(folded)) PV_TRY(folded);
  // A clear favourite stays, even where today's fold weighs the same events otherwise.
  const Estimate served = EstimateOf(held->player(), edition);
  if (served.confidence >= kClearConfidence &&
      EstimateOf(scratch.player(), edition).favorite != served.favorite)
    scratch = from_shares();
  return RebuiltModel{std::move(scratch.player()), records, std::move(last)};
}

ShiftRow Unresolved(ShiftRow open, const Player& player, int64_t time_ms) {
  open.outcome = static_cast<int>(Outcome::kUnresolved);
  open.interruption = static_cast<int>(Interruption::kUpgrade);
  open.to_type = open.from_type;
  open.end_ms = time_ms;
  open.end_index = player.facts().action_count;
  return open;
}

}  // namespace playvane
