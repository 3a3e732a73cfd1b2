// Summaries of games, from their tallies.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/try.h"
#include "server/engine/peers.h"
#include "server/engine/tallies/tallies.h"
#include "server/games/limits.h"
#include "server/ops/counts.h"
#include "server/ops/experiment_results.h"
#include "server/ops/game_view.h"
#include "server/ops/messages.h"
#include "server/ops/queries.h"
#include "server/ops/styles.h"
#include "server/ops/tokens.h"

namespace playvane {
namespace {

// By symbol, the scenes in which each thing was on offer, and those in which it was taken.
absl::StatusOr<absl::flat_hash_map<uint32_t, std::array<double, 2>>> UsesOf(
    const TallyReader& tallies, Tally kind) {
  PV_ASSIGN(const auto rows, tallies.Sums(kind));
  absl::flat_hash_map<uint32_t, std::array<double, 2>> counts;
  for (const TallyRow& row : rows) counts[row.a].at(row.b) = row.value;
  return counts;
}

absl::Status AddContent(const GameView& view, const TallyReader& tallies,
                        v1::GetSummaryResponse& summary) {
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
  const GameView::Filter no_distraction{
      [&](uint32_t symbol) { return symbol != 0 && view.edition->Slot(symbol) == kNeutral; },
      static_cast<size_t>(1 + view.edition->record().game().distractions_size())};
  PV_ASSIGN(*summary.mutable_unknown_distractions(),
            view.Commonest(tallies, Tally::kUnknownDistraction, 50, no_distraction));
  PV_ASSIGN(*summary.mutable_unknown_content(),
            view.Commonest(tallies, Tally::kUnknownContent, 50, undefined));
  if (catalogue == nullptr) return absl::OkStatus();
  PV_ASSIGN(auto counts, UsesOf(tallies, Tally::kContent));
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

absl::Status AddDistractions(const GameView& view, const TallyReader& tallies,
                             v1::GetSummaryResponse& summary) {
  // insight.proto states these.
  constexpr double kLeastPlacements = 30;
  constexpr double kAlways = 0.9;
  constexpr double kNever = 0.02;
  PV_ASSIGN(auto counts, UsesOf(tallies, Tally::kDistraction));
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

absl::Status AddFavorites(const GameView& view, const TallyReader& tallies,
                          v1::GetSummaryResponse& summary) {
  PV_ASSIGN(const auto rows, tallies.Sums(Tally::kFavorite, limits::kPageSize));
  PV_ASSIGN(*summary.mutable_favorites(), FavoritesOf(view, rows));
  const std::vector<std::string> active = view.edition->ActiveTypes();
  const auto dropped = [&](const v1::NameCount& favorite) {
    return std::ranges::count(active, favorite.name()) == 0;
  };
  if (tallies.dated() || std::ranges::none_of(summary.favorites(), dropped))
    return absl::OkStatus();
  // Only their models can tell what those players like best of the types that are left.
  PV_ASSIGN(Segment everyone, Segment::Parse(view, {}));
  v1::GetStylesResponse styles;
  PV_TRY(AddStyleSizes(view, everyone, styles));
  summary.mutable_favorites()->Swap(styles.mutable_favorites());
  return absl::OkStatus();
}

absl::Status AddSharedIds(const GameView& view, v1::GetSummaryResponse& summary) {
  PV_ASSIGN(const auto rows, view.tallies().Sums(Tally::kShared, 20));
  for (const TallyRow& row : rows) {
    v1::NameCount& shared = *summary.add_shared_ids();
    PV_ASSIGN(*shared.mutable_name(), view.engine.RawId(Id{row.a} << kSharedIdBits | row.b));
    shared.set_count(std::llround(row.value));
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
    PV_ASSIGN(const Counts counts, CountsOf({store_, game->number()}));
    *entry.mutable_totals() = counts.totals;
  }
  return response;
}

absl::StatusOr<v1::GetSummaryResponse> Queries::GetSummary(const v1::GetSummaryRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  PV_ASSIGN(const TimeSpan span, TimeSpan::Parse("", request.since(), request.until()));
  v1::GetSummaryResponse summary;
  summary.set_max_lag_ms(LagAfterCheapCheckpointMs(engine_));
  TallyReader all_time = view.tallies();
  PV_ASSIGN(all_time.label, view.Label(request.label()));
  const TallyReader tallies = span == TimeSpan() ? all_time : all_time.During(span);
  PV_TRY(AddExperiments(view, all_time, request, span, engine_.NowMs(), summary));
  PV_ASSIGN(const Counts counts, CountsOf(tallies));
  *summary.mutable_totals() = counts.totals;
  PV_ASSIGN(*summary.mutable_metric_totals(), counts.NamedMetrics(view));
  if (request.by_day()) {
    PV_ASSIGN(*summary.mutable_days(), DaysOf(view, all_time.During(span)));
  }
  PV_ASSIGN(*summary.mutable_flows(), FlowsOf(view, tallies, 200));
  const v1::Game& definition = view.edition->record().game();
  // Symbol 0 stands for every name that found no room, which `full_name_groups` reports.
  const GameView::Filter unmapped{
      [&](uint32_t symbol) { return symbol != 0 && !view.edition->Names(symbol); },
      static_cast<size_t>(1 + definition.action_types_size() + definition.neutral_types_size())};
  PV_ASSIGN(*summary.mutable_shift_locations(), view.Commonest(tallies, Tally::kLocation, 50));
  PV_ASSIGN(*summary.mutable_confirmed_locations(),
            view.Commonest(tallies, Tally::kConfirmedLocation, 50));
  PV_TRY(AddFavorites(view, tallies, summary));
  PV_ASSIGN(*summary.mutable_unmapped_types(),
            view.Commonest(tallies, Tally::kUnmapped, 50, unmapped));
  PV_ASSIGN(*summary.mutable_labels(), view.Commonest(view.tallies(), Tally::kLabel, 200));
  for (const Vocabulary::FullGroup& full : view.game.vocabulary().FullGroups(50)) {
    v1::FullNameGroup& group = *summary.add_full_name_groups();
    group.set_kind(kNameKindWords.at(static_cast<size_t>(full.kind)));
    group.set_example(view.Text(full.newest));
    group.set_count(full.size);
  }
  PV_TRY(AddDistractions(view, tallies, summary));
  PV_TRY(AddContent(view, tallies, summary));
  PV_TRY(AddSharedIds(view, summary));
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
