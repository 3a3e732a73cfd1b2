#include "server/engine/stored/player_tallies.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace playvane {

void Standing::AddTo(uint32_t game, double sign, TallyChanges& changes) const {
  if (group == 0) return;
  const auto a = static_cast<double>(actions);
  const auto s = static_cast<double>(sessions);
  // In Moment's order.
  const std::array<double, kMoments> moments = {
      1, a, s, a * a, s * s, a * s, returned ? 1.0 : 0.0, static_cast<double>(live_sessions)};
  for (uint32_t i = 0; i < kMoments; ++i)
    changes.Add(game, Tally::kGroup, group, i, sign * moments[i]);
  if (favorite != 0) changes.Add(game, Tally::kFavorite, favorite, 0, sign);
}

void PlayerTallies::Note(const Count& count, const std::vector<uint32_t>& labels) {
  // In the order of Count::Kind.
  constexpr std::array kTallies = {Tally::kDistraction,   Tally::kDistraction, Tally::kUnmapped,
                                   Tally::kUnknownPlot,   Tally::kContent,     Tally::kContent,
                                   Tally::kUnknownContent};
  const Tally kind = kTallies.at(static_cast<size_t>(count.kind));
  const uint8_t which =
      count.kind == Count::Kind::kTaken || count.kind == Count::Kind::kContentTaken ? 1 : 0;
  ForGameAndLabels(labels, [&](uint32_t label) {
    // Repeats are usually recent, and a longer search would make many distinct names quadratic.
    constexpr size_t kSearched = 16;
    for (Pending& pending : std::span(pending_).last(std::min(pending_.size(), kSearched))) {
      if (pending.kind == kind && pending.symbol == count.symbol && pending.which == which &&
          pending.label == label) {
        pending.times += count.times;
        return;
      }
    }
    pending_.push_back({kind, which, count.symbol, label, count.times});
  });
}

void PlayerTallies::NoteLabel(uint32_t label, bool test, bool live, uint64_t actions) {
  if (live) pending_.push_back({Tally::kLabel, kLabelLiveSessions, label, 0, 1});
  if (test) return;
  pending_.push_back({Tally::kLabel, kLabelSessions, label, 0, 1});
  pending_.push_back({Tally::kLabel, kLabelActions, label, 0, static_cast<int64_t>(actions)});
}

void PlayerTallies::MoveTo(TallyChanges& changes, const Player& player, const Edition& edition,
                           uint32_t favorite, size_t live_sessions) {
  const PlayerFacts& facts = player.facts();
  v1::Group group = edition.GroupOf(player.model().seed());
  if (group == v1::GROUP_HOLDOUT && facts.exposed) group = v1::GROUP_EXPOSED;
  Withdraw(player.game(), changes);
  stored_ = {.group = facts.test ? 0 : static_cast<uint32_t>(group),
             .favorite = favorite,
             .actions = facts.action_count,
             .sessions = sessions_,
             .live_sessions = static_cast<uint32_t>(live_sessions),
             .returned = returned_};
  stored_.AddTo(player.game(), 1, changes);
  for (const Pending& pending : std::exchange(pending_, {})) {
    changes.Add(player.game(), pending.kind, pending.symbol, pending.which,
                static_cast<double>(pending.times), pending.label);
  }
}

}  // namespace playvane
