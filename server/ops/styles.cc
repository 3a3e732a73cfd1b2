// A game's players by style and favourite, and the shifts between styles.
#include "server/ops/styles.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/try.h"
#include "server/ops/list_counts.h"
#include "server/ops/queries.h"
#include "server/ops/scan.h"
#include "server/ops/segment.h"

namespace playvane {
namespace {

struct Headcount {
  void Add(bool losing) {
    ++players;
    losing_interest += losing ? 1 : 0;
  }

  uint64_t players = 0;
  uint64_t losing_interest = 0;
};

struct Census {
  Headcount all;
  std::map<uint32_t, Headcount> styles;
  std::map<std::string, uint64_t> favorites;
  uint64_t sampled = 0;  // The players who were counted, if some rows were not read.
};

absl::StatusOr<Census> TakeCensus(const GameView& view, Segment& segment, bool sample) {
  Census census;
  Scan<PlayerRow> scan(view, &Store::ListPlayers, {{.shuffled = sample}});
  while (!sample || census.all.players < limits::kSampledPlayers) {
    PV_ASSIGN(const Listed<PlayerRow>* row, scan.Next());
    if (row == nullptr) break;
    ScannedPlayer player(view, *row);
    PV_ASSIGN(const bool wanted, segment.Holds(player));
    if (!wanted) continue;
    const HeldPlayer* held = player.Held();
    const v1::GetPlayerResponse& model = player.Model();
    const bool losing = held != nullptr && held->tallies().LosingInterest(segment.today());
    census.all.Add(losing);
    if (model.has_style()) census.styles[model.style()].Add(losing);
    if (!model.favorite().empty()) ++census.favorites[model.favorite()];
  }
  if (sample || scan.cut()) census.sampled = std::max<uint64_t>(census.all.players, 1);
  return census;
}

void AddStyleShares(const Edition& edition, const Profile::Style& style, v1::StyleSize& size) {
  double total = 0;
  for (const int type : Each(edition.rules().active)) total += style.weight(type);
  for (const int type : Each(edition.rules().active))
    (*size.mutable_preferences())[edition.TypeName(type)] = style.weight(type) / total;
}

}  // namespace

absl::Status AddStyleSizes(const GameView& view, Segment& segment, v1::GetStylesResponse& styles) {
  PV_ASSIGN(const Segment everyone, Segment::Parse(view, {}));
  PV_ASSIGN(const uint64_t in_game, TalliedPlayers(view, everyone));
  PV_ASSIGN(const uint64_t in_segment, TalliedPlayers(view, segment));
  Census census;
  if (in_segment > 0 || !segment.days().played) {
    PV_ASSIGN(census, TakeCensus(view, segment, in_game > limits::kScannedRows));
  }
  styles.set_sampled_players(census.sampled);
  styles.set_players(census.sampled != 0 ? in_segment : census.all.players);
  const auto scaled = [&](uint64_t count) {
    const uint64_t among = std::max<uint64_t>(census.all.players, 1);
    return (count * styles.players() + among / 2) / among;
  };
  styles.set_losing_interest(scaled(census.all.losing_interest));
  for (const auto& [name, count] : census.favorites) {
    v1::NameCount& favorite = *styles.add_favorites();
    favorite.set_name(name);
    favorite.set_count(scaled(count));
  }
  std::ranges::stable_sort(*styles.mutable_favorites(), std::greater(), &v1::NameCount::count);
  if (!view.edition->profile().has_tastes()) return absl::OkStatus();
  for (const Profile::Style& style : view.edition->rules().profile->styles) {
    const uint32_t index = styles.styles_size();
    v1::StyleSize& size = *styles.add_styles();
    size.set_style(index);
    AddStyleShares(*view.edition, style, size);
    size.set_players(scaled(census.styles[index].players));
    size.set_losing_interest(scaled(census.styles[index].losing_interest));
  }
  return absl::OkStatus();
}

namespace {

absl::Status AddStyleFlows(const GameView& view, const Segment& segment,
                           v1::GetStylesResponse& styles) {
  if (!view.edition->profile().has_tastes()) return absl::OkStatus();
  Page page{.kinds = {v1::SHIFT_KIND_SHIFT},
            .outcomes = {v1::OUTCOME_CONFIRMED},
            .label = segment.label()};
  LimitToDays(segment.days().played.value_or(DaySpan()), page);
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> counts;
  Scan<ShiftRow> scan(view, &Store::ListShifts, {page});
  PV_TRY(scan.ForEach([&](const Listed<ShiftRow>& row) {
    const v1::Shift shift = view.Describe(row);
    if (shift.has_from_style() && shift.has_to_style())
      ++counts[{shift.from_style(), shift.to_style()}];
    return absl::OkStatus();
  }));
  if (scan.cut()) styles.set_sampled_shifts(scan.read());
  for (const auto& [ends, count] : counts) {
    v1::StyleFlow& flow = *styles.add_flows();
    flow.set_from_style(ends.first);
    flow.set_to_style(ends.second);
    flow.set_count(count);
  }
  std::ranges::stable_sort(*styles.mutable_flows(), std::greater(), &v1::StyleFlow::count);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::GetStylesResponse> Queries::GetStyles(const v1::GetStylesRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  // So that an error names this request's fields.
  PV_TRY(TimeSpan::Parse("", request.since(), request.until()).status());
  v1::Segment asked;
  asked.set_label(request.label());
  asked.mutable_played()->set_since(request.since());
  asked.mutable_played()->set_until(request.until());
  engine_.CheckpointIfCheap();
  engine_.AwaitRecords();
  PV_ASSIGN(Segment segment, Segment::Parse(view, asked));
  v1::GetStylesResponse styles;
  styles.set_profile_version(view.edition->profile().version());
  PV_TRY(AddStyleSizes(view, segment, styles));
  PV_TRY(AddStyleFlows(view, segment, styles));
  return styles;
}

}  // namespace playvane
