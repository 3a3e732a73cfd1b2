#include "server/model/content/ranking.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/random.h"

namespace playvane {
namespace {

// The standard deviations that are added to a share: usually, and after an alarm.
constexpr double kOptimism = 1;
constexpr double kSuspectingOptimism = 1.5;
// What a type's second item counts for, where it is no stronger than the first.
constexpr float kSecondItem = 0.01F;
// An item that the player has met counts for no more than this, so a like one that is unused comes
// first.
constexpr float kMostWear = 0.95F;
constexpr float kMostWearIfTaken = 0.85F;
// One that they have passed over this often since they last took it counts for half.
constexpr float kHalvingPasses = 7;
// A fit understates wear, since those who take an item again like it more than the fit can tell.
constexpr float kFurtherWear = 0.35F;
// One that was just shown loses this much more, and wins half of it back in so many slates.
constexpr float kJustShown = 0.03F;
constexpr float kRestSlates = 8;
// The standard deviations that are added to the appeal of an item that the player has not met. Half
// of that is left after so many showings, so that all players share the cost of finding out.
constexpr float kAppealOptimism = 0.5F;
constexpr float kDoubtShows = 2;
// This share of the players who have not met an item on trial get it as if it were the best of its
// type.
constexpr double kTrialShare = 0.25;
// Far too little to outweigh anything but a tie.
constexpr float kTieBreak = 1e-4F;

struct Candidate {
  const ContentItem* item;
  float appeal;
  float wear = 0;
  float rest = 0;
  float tie_break = 1;

  float freshness() const { return wear * rest; }
};

using BySlot = std::array<double, kMaxTypes>;

// The types that a slate has so far.
class Coverage {
 public:
  explicit Coverage(TypeSet available) {
    for (const int type : Each(available)) strongest_[type] = items_[type] = 1;
  }

  double Gain(const Candidate& candidate, const BySlot& values) const {
    double gain = 0;
    for (const auto& [type, weight] : candidate.item->parts) {
      const float pull = weight * candidate.appeal * candidate.freshness();
      const float beyond = std::max(pull - strongest_[type], 0.0F);
      gain +=
          values[type] * (beyond + (pull - beyond) * kSecondItem / std::max(items_[type], 1.0F));
    }
    return gain;
  }

  void Add(const Candidate& candidate) {
    for (const auto& [type, weight] : candidate.item->parts) {
      strongest_[type] =
          std::max(strongest_[type], weight * candidate.appeal * candidate.freshness());
      items_[type] += weight;
    }
  }

 private:
  std::array<float, kMaxTypes> strongest_{};
  std::array<float, kMaxTypes> items_{};
};

std::vector<Candidate> Eligible(const Catalogue& catalogue, const SlateRequest& request) {
  std::vector<Candidate> candidates;
  candidates.reserve(catalogue.items().size());
  for (const ContentItem& item : catalogue.items()) {
    if (!item.disabled && (request.pool == 0 || item.pool == request.pool) &&
        request.restriction.Allows(item.rule)) {
      candidates.push_back({&item, item.appeal});
    }
  }
  return candidates;
}

// Adds one viewer's part of each candidate's wear and rest. Both lists are in order of id.
void AddHistory(const Appeals& appeals, const ContentHistory* history, float part,
                std::span<Candidate> candidates) {
  const auto entries =
      history != nullptr ? history->entries() : std::span<const ContentHistory::Entry>();
  auto entry = entries.begin();
  for (Candidate& candidate : candidates) {
    while (entry != entries.end() && entry->id < candidate.item->rule.id) ++entry;
    if (entry == entries.end() || entry->id != candidate.item->rule.id) {
      candidate.appeal += part * kAppealOptimism * candidate.item->doubt;
      candidate.wear += part;
      candidate.rest += part;
      continue;
    }
    const auto age = static_cast<float>(history->slates() - entry->last_slate);
    const auto [shows, takes] = entry->familiarity;
    candidate.appeal +=
        part * kAppealOptimism * candidate.item->doubt * kDoubtShows / (kDoubtShows + shows);
    const float wear = std::min(appeals.wear.After(takes), 1.0F);
    const float passes = entry->passes / kHalvingPasses;
    candidate.wear +=
        part *
        std::min(wear * (1 - kFurtherWear * (1 - wear)), takes > 0 ? kMostWearIfTaken : kMostWear) /
        (1 + passes * passes);
    candidate.rest += part * (1 - kJustShown * kRestSlates / (kRestSlates + age));
  }
}

// Wear chooses among a type's items, and must not drive a favourite type off the slate. So it is
// taken relative to the type's least worn item.
void CompareLikeItems(uint64_t seed, std::span<Candidate> candidates) {
  std::array<float, kMaxTypes> freshest{};
  std::array<float, kMaxTypes> best{};
  for (const Candidate& candidate : candidates) {
    const int type = candidate.item->rule.type;
    freshest[type] = std::max(freshest[type], candidate.wear);
    best[type] = std::max(best[type], candidate.appeal);
  }
  for (Candidate& candidate : candidates) {
    const ContentItem& item = *candidate.item;
    const double draw = SplitMix(seed + item.rule.id).Uniform();
    if (item.on_trial && draw < kTrialShare && candidate.wear > kMostWear)
      candidate.appeal = best[item.rule.type];
    candidate.wear /= freshest[item.rule.type];
    candidate.tie_break = 1 - kTieBreak * static_cast<float>(draw);
  }
}

// Gives each type's best item the value that it would have for a newcomer. Otherwise a player who
// is moved to the holdout would be shown less of whatever they had most of.
void IgnoreHistoryBetweenTypes(std::span<Candidate> candidates) {
  std::array<float, kMaxTypes> fresh{};
  std::array<float, kMaxTypes> worn{};
  for (const Candidate& candidate : candidates) {
    const ContentItem& item = *candidate.item;
    const auto [type, weight] = item.parts.front();
    fresh[type] = std::max(fresh[type], weight * (item.appeal + kAppealOptimism * item.doubt));
    worn[type] = std::max(worn[type], weight * candidate.appeal * candidate.freshness());
  }
  for (Candidate& candidate : candidates) {
    const int type = candidate.item->parts.front().type;
    candidate.appeal *= fresh[type] / worn[type];
  }
}

}  // namespace

Leaning PopulationLeaning(const Rules& rules) {
  Leaning leaning{std::vector<double>(rules.slots), std::vector<double>(rules.slots)};
  for (const int type : Each(rules.active))
    leaning.shares[type] = LiftOf(rules.profile->typical, type);
  const double total = std::accumulate(leaning.shares.begin(), leaning.shares.end(), 0.0);
  for (double& share : leaning.shares) share /= total;
  leaning.personal = false;
  return leaning;
}

std::vector<RankedItem> RankContent(const Catalogue& catalogue, std::span<const Viewer> viewers,
                                    const SlateRequest& request) {
  std::vector<Candidate> candidates = Eligible(catalogue, request);
  const float part = 1 / static_cast<float>(viewers.size());
  BySlot tastes{};
  BySlot values{};
  for (const auto& [leaning, history, seed] : viewers) {
    AddHistory(catalogue.appeals(), history, part, candidates);
    const double optimism = leaning.suspected ? kSuspectingOptimism : kOptimism;
    for (size_t type = 0; type < leaning.shares.size(); ++type) {
      tastes.at(type) += part * leaning.shares[type];
      values.at(type) += part * (leaning.shares[type] + optimism * leaning.deviations[type]);
    }
  }
  CompareLikeItems(viewers.front().seed, candidates);
  if (std::ranges::none_of(viewers, [](const Viewer& viewer) { return viewer.leaning.personal; }))
    IgnoreHistoryBetweenTypes(candidates);

  // An item's gain only falls as the slate grows, so most need no second look (Minoux, 1978).
  Coverage coverage(request.available);
  using Bound = std::pair<float, uint32_t>;
  const auto bound_of = [&](uint32_t index) {
    return Bound(coverage.Gain(candidates[index], values) * candidates[index].tie_break, index);
  };
  std::vector<Bound> heap(candidates.size());
  for (uint32_t index = 0; index < heap.size(); ++index) heap[index] = bound_of(index);
  std::ranges::make_heap(heap);
  std::vector<RankedItem> slate;
  while (slate.size() < request.count && !heap.empty()) {
    std::ranges::pop_heap(heap);
    if (const Bound now = bound_of(heap.back().second); heap.size() > 1 && now < heap.front()) {
      heap.back() = now;
      std::ranges::push_heap(heap);
      continue;
    }
    const Candidate& chosen = candidates[heap.back().second];
    heap.pop_back();
    const double gain = coverage.Gain(chosen, values);
    const double value = chosen.item->Blend(values);
    const double taste = chosen.item->Blend(tastes);
    // A tie that was broken the other way must not show as a rise.
    slate.push_back({.item = chosen.item,
                     .score = slate.empty() ? gain : std::min(gain, slate.back().score),
                     .taste = taste,
                     .doubt = value - taste,
                     .appeal = chosen.appeal,
                     .freshness = chosen.freshness(),
                     .variety = gain / (value * chosen.appeal * chosen.freshness())});
    coverage.Add(chosen);
  }
  return slate;
}

}  // namespace playvane
