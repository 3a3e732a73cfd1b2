// Summaries of games, from their tallies.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/try.h"
#include "server/engine/peers.h"
#include "server/engine/stored/tallies.h"
#include "server/games/limits.h"
#include "server/ops/game_view.h"
#include "server/ops/messages.h"
#include "server/ops/queries.h"
#include "server/ops/tokens.h"

namespace playvane {
namespace {

constexpr double kNormal95 = 1.959964;

Store::Rows<TallyRow> TalliesOf(Store& store, const Game& game, Tally kind, uint32_t label = 0,
                                int most = kEveryTally) {
  return store.Tallies(game.number(), TallyKind(kind, label), most);
}

struct GroupSums {
  double operator[](Moment moment) const { return values.at(static_cast<size_t>(moment)); }
  std::array<double, kMoments> values{};
};
using Groups = std::array<GroupSums, 3>;  // Treatment, holdout and exposed.

absl::StatusOr<Groups> GroupsOf(Store& store, const Game& game) {
  PV_ASSIGN(const auto rows, TalliesOf(store, game, Tally::kGroup));
  Groups groups;
  for (const TallyRow& row : rows) groups.at(row.a - 1).values.at(row.b) = row.value;
  return groups;
}

absl::StatusOr<v1::Totals> TotalsOf(Store& store, const Game& game, const Groups& groups,
                                    uint32_t label = 0) {
  const auto all = [&](Moment moment) {
    return std::llround(groups[0][moment] + groups[1][moment] + groups[2][moment]);
  };
  v1::Totals totals;
  totals.set_players(all(Moment::kPlayers));
  totals.set_sessions(all(Moment::kSessions));
  totals.set_live_sessions(all(Moment::kLiveSessions));
  totals.set_actions(all(Moment::kActions));
  if (label != 0) {
    PV_ASSIGN(const auto labels,
              store.TalliesOf(game.number(), TallyKind(Tally::kLabel, 0), label));
    for (const TallyRow& row : labels) {
      constexpr std::array kSetters = {&v1::Totals::set_sessions, &v1::Totals::set_actions,
                                       &v1::Totals::set_live_sessions};
      (totals.*kSetters.at(row.b))(std::llround(row.value));
    }
  }
  PV_ASSIGN(const auto rows, TalliesOf(store, game, Tally::kOutcome, label));
  std::array<std::array<uint64_t, 4>, 3> records{};
  double open = 0;
  for (const TallyRow& row : rows) {
    records.at(row.a).at(row.b) = std::llround(row.value);
    open += row.b == v1::OUTCOME_UNSPECIFIED ? row.value : -row.value;
  }
  const auto& shifts = records[v1::SHIFT_KIND_SHIFT];
  totals.set_alarms(shifts[v1::OUTCOME_UNSPECIFIED]);
  totals.set_confirmed(shifts[v1::OUTCOME_CONFIRMED]);
  totals.set_dismissed(shifts[v1::OUTCOME_DISMISSED]);
  totals.set_unresolved(shifts[v1::OUTCOME_UNRESOLVED]);
  totals.set_unmet(records[v1::SHIFT_KIND_UNMET][v1::OUTCOME_UNSPECIFIED]);
  totals.set_recovering(std::llround(open));
  return totals;
}

// A ratio of two means over players, by the delta method. One player's sessions are alike, so
// treating sessions as the units would give too narrow an interval.
v1::Interval ActionsPerSession(const GroupSums& sums) {
  const double n = sums[Moment::kPlayers];
  const double ratio = sums[Moment::kActions] / sums[Moment::kSessions];
  const double residuals = sums[Moment::kActionsSquared] -
                           2 * ratio * sums[Moment::kActionsTimesSessions] +
                           ratio * ratio * sums[Moment::kSessionsSquared];
  // The first terms of Student's t in powers of 1 / (n - 1), for small groups.
  const double t = kNormal95 + 2.372 / (n - 1) + 2.823 / ((n - 1) * (n - 1));
  const double margin =
      t * std::sqrt(std::max(residuals, 0.0) * n / (n - 1)) / sums[Moment::kSessions];
  return IntervalOf(ratio, std::max(ratio - margin, 0.0), ratio + margin);
}

// Wilson's score interval.
v1::Interval ReturnRate(const GroupSums& sums) {
  const double n = sums[Moment::kPlayers];
  const double rate = sums[Moment::kReturned] / n;
  const double z2 = kNormal95 * kNormal95;
  const double centre = (rate + z2 / (2 * n)) / (1 + z2 / n);
  const double margin =
      kNormal95 * std::sqrt((rate * (1 - rate) + z2 / (4 * n)) / n) / (1 + z2 / n);
  return IntervalOf(rate, std::clamp(centre - margin, 0.0, rate),
                    std::clamp(centre + margin, rate, 1.0));
}

// Newcombe's method: the two intervals' arms add in quadrature.
v1::Interval Difference(const v1::Interval& a, const v1::Interval& b) {
  const double value = a.value() - b.value();
  return IntervalOf(value, value - std::hypot(a.value() - a.low(), b.high() - b.value()),
                    value + std::hypot(a.high() - a.value(), b.value() - b.low()));
}

void CompareGroups(const Groups& groups, v1::GetSummaryResponse& summary) {
  for (const v1::Group group : {v1::GROUP_TREATMENT, v1::GROUP_HOLDOUT, v1::GROUP_EXPOSED}) {
    const GroupSums& sums = groups.at(group - 1);
    if (group == v1::GROUP_EXPOSED && sums[Moment::kPlayers] < 1) break;
    v1::GroupResult& result = *summary.add_groups();
    result.set_group(group);
    result.set_players(std::llround(sums[Moment::kPlayers]));
    if (result.players() < 2) continue;
    *result.mutable_actions_per_session() = ActionsPerSession(sums);
    *result.mutable_return_rate() = ReturnRate(sums);
  }
  const v1::GroupResult& treated = summary.groups(0);
  const v1::GroupResult& held = summary.groups(1);
  if (!treated.has_return_rate() || !held.has_return_rate()) return;
  *summary.mutable_actions_per_session_difference() =
      Difference(treated.actions_per_session(), held.actions_per_session());
  *summary.mutable_return_rate_difference() = Difference(treated.return_rate(), held.return_rate());
}

// By symbol, the scenes in which each thing was on offer, and those in which it was taken.
absl::StatusOr<absl::flat_hash_map<uint32_t, std::array<double, 2>>> UsesOf(const GameView& view,
                                                                            Tally kind,
                                                                            uint32_t label) {
  PV_ASSIGN(const auto rows, TalliesOf(view.store, view.game, kind, label));
  absl::flat_hash_map<uint32_t, std::array<double, 2>> counts;
  for (const TallyRow& row : rows) counts[row.a].at(row.b) = row.value;
  return counts;
}

absl::Status AddContent(const GameView& view, uint32_t label, v1::GetSummaryResponse& summary) {
  // insight.proto states these.
  constexpr double kLeastShowings = 30;
  constexpr double kLeastExpected = 5;
  constexpr double kNever = 0.1;
  const Catalogue* catalogue = view.edition->rules().content.get();
  const GameView::Filter undefined{
      [&](uint32_t symbol) {
        return symbol != 0 && (catalogue == nullptr || catalogue->Find(symbol) == nullptr);
      },
      static_cast<size_t>(1 + view.edition->record().game().content_size())};
  PV_ASSIGN(*summary.mutable_unknown_content(),
            view.Commonest(Tally::kUnknownContent, 50, label, undefined));
  if (catalogue == nullptr) return absl::OkStatus();
  PV_ASSIGN(auto counts, UsesOf(view, Tally::kContent, label));
  double all_shown = 0;
  double all_taken = 0;
  for (const auto& [symbol, count] : counts) {
    all_shown += count[0];
    all_taken += count[1];
  }
  for (const v1::Content& content : view.edition->record().game().content()) {
    const uint32_t symbol = view.edition->content_names().Symbol(content.id());
    const auto [shown, taken] = counts[symbol];
    v1::ContentUse& use = *summary.add_content();
    use.set_id(content.id());
    use.set_shown(std::llround(shown));
    use.set_taken(std::llround(taken));
    if (catalogue->appeals().items.contains(symbol))
      use.set_appeal(catalogue->Find(symbol)->appeal);
    if (shown < kLeastShowings) continue;
    const double expected = shown * all_taken / all_shown;
    use.set_never_taken(all_taken == 0 ||
                        (expected >= kLeastExpected && taken < kNever * expected));
  }
  return absl::OkStatus();
}

absl::Status AddDistractions(const GameView& view, uint32_t label,
                             v1::GetSummaryResponse& summary) {
  // insight.proto states these.
  constexpr double kLeastPlacements = 30;
  constexpr double kAlways = 0.9;
  constexpr double kNever = 0.02;
  PV_ASSIGN(auto counts, UsesOf(view, Tally::kDistraction, label));
  for (const v1::Distraction& distraction : view.edition->record().game().distractions()) {
    const auto [placed, taken] =
        counts[view.game.vocabulary().Find(NameKind::kDistraction, distraction.id())];
    v1::DistractionUse& use = *summary.add_distractions();
    use.set_id(distraction.id());
    use.set_type(distraction.type());
    use.set_placed(std::llround(placed));
    use.set_taken(std::llround(taken));
    if (placed < kLeastPlacements) continue;
    if (taken >= kAlways * placed) use.set_flag(v1::DISTRACTION_FLAG_ALWAYS_TAKEN);
    if (taken <= kNever * placed) use.set_flag(v1::DISTRACTION_FLAG_NEVER_TAKEN);
  }
  return absl::OkStatus();
}

void AddActivities(const std::vector<v1::GetSummaryResponse>& others,
                   v1::GetSummaryResponse& summary) {
  v1::Probing& sum = *summary.mutable_probing();
  auto& rejections = *summary.mutable_recent_rejections();
  for (const v1::GetSummaryResponse& other : others) {
    sum.set_playing(sum.playing() + other.probing().playing());
    sum.set_probed(sum.probed() + other.probing().probed());
    sum.set_waiting(sum.waiting() + other.probing().waiting());
    sum.set_cap(sum.cap() + other.probing().cap());
    rejections.MergeFrom(other.recent_rejections());
  }
  std::ranges::stable_sort(rejections, std::greater(), [](const v1::RejectedEvent& event) {
    return std::pair(event.time().seconds(), event.time().nanos());
  });
  while (std::cmp_greater(rejections.size(), Activity::kRejectionsKept)) rejections.RemoveLast();
}

}  // namespace

absl::StatusOr<v1::ListGamesResponse> Queries::ListGames(const v1::ListGamesRequest& request) {
  const Tokens tokens("games", 0);
  PV_ASSIGN(const int size, PageSize(request.page_size()));
  PV_ASSIGN(const Tokens::Numbers after, tokens.Read(request.page_token()));
  engine_.CheckpointIfCheap();
  v1::ListGamesResponse response;
  for (const std::shared_ptr<Game>& game : engine_.Games()) {
    if (game->number() <= after[0]) continue;
    if (response.games_size() == size) {
      response.set_next_page_token(tokens.Make({game->number() - 1}));
      break;
    }
    const std::shared_ptr<const Edition> edition = game->edition();
    v1::GameEntry& entry = *response.add_games();
    entry.set_id(edition->record().game().id());
    entry.set_revision(edition->record().revision());
    entry.set_profile_version(edition->profile().version());
    *entry.mutable_rollout() = edition->record().game().rollout();
    PV_ASSIGN(const Groups groups, GroupsOf(store_, *game));
    PV_ASSIGN(*entry.mutable_totals(), TotalsOf(store_, *game, groups));
  }
  return response;
}

absl::StatusOr<v1::GetSummaryResponse> Queries::GetSummary(const v1::GetSummaryRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  v1::GetSummaryResponse summary;
  summary.set_max_lag_ms(LagAfterCheapCheckpointMs(engine_));
  PV_ASSIGN(const uint32_t label, view.Label(request.label()));
  Groups groups;
  if (label == 0) {
    PV_ASSIGN(groups, GroupsOf(store_, view.game));
    CompareGroups(groups, summary);
  }
  PV_ASSIGN(*summary.mutable_totals(), TotalsOf(store_, view.game, groups, label));
  PV_ASSIGN(const auto flows, TalliesOf(store_, view.game, Tally::kFlow, label, 200));
  PV_TRY(view.CatchUp());
  for (const TallyRow& row : flows) {
    v1::Flow& flow = *summary.add_flows();
    flow.set_from_type(view.Text(row.a));
    flow.set_to_type(view.Text(row.b));
    flow.set_count(std::llround(row.value));
  }
  const v1::Game& definition = view.edition->record().game();
  // Symbol 0 stands for every name that found no room, which `full_name_groups` reports.
  const GameView::Filter unmapped{
      [&](uint32_t symbol) { return symbol != 0 && !view.edition->Names(symbol); },
      static_cast<size_t>(1 + definition.action_types_size() + definition.neutral_types_size())};
  PV_ASSIGN(*summary.mutable_shift_locations(), view.Commonest(Tally::kLocation, 50, label));
  PV_ASSIGN(*summary.mutable_favorites(),
            view.Commonest(Tally::kFavorite, limits::kPageSize, label));
  PV_ASSIGN(*summary.mutable_unmapped_types(),
            view.Commonest(Tally::kUnmapped, 50, label, unmapped));
  PV_ASSIGN(*summary.mutable_labels(), view.Commonest(Tally::kLabel, 200));
  for (const Vocabulary::FullGroup& full : view.game.vocabulary().FullGroups(50)) {
    v1::FullNameGroup& group = *summary.add_full_name_groups();
    group.set_kind(kNameKindWords.at(static_cast<size_t>(full.kind)));
    group.set_example(view.Text(full.newest));
    group.set_count(full.size);
  }
  PV_TRY(AddDistractions(view, label, summary));
  PV_TRY(AddContent(view, label, summary));
  PV_ASSIGN(const v1::GetSummaryResponse own, OwnActivity(request.game()));
  summary.MergeFrom(own);
  if (engine_.peers() != nullptr)
    AddActivities(engine_.peers()->Activities(request.game()), summary);
  return summary;
}

absl::StatusOr<v1::GetSummaryResponse> Queries::OwnActivity(const std::string& game) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, game));
  v1::GetSummaryResponse summary;
  const ProbeGate::Load load = view.game.gate().load(view.edition->record().game().rollout());
  v1::Probing& probing = *summary.mutable_probing();
  probing.set_playing(load.playing);
  probing.set_probed(load.probed);
  probing.set_waiting(load.waiting);
  probing.set_cap(load.cap);
  for (const Activity::Rejected& rejected : view.game.activity().rejections()) {
    v1::RejectedEvent& event = *summary.add_recent_rejections();
    event.set_player_id(rejected.player_id);
    event.set_session_id(rejected.session_id);
    event.set_seq(rejected.seq);
    event.set_reason(rejected.reason);
    *event.mutable_time() = ToTimestamp(rejected.time_ms);
  }
  return summary;
}

}  // namespace playvane
