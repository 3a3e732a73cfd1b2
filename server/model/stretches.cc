#include "server/model/stretches.h"

#include <algorithm>
#include <array>

namespace playvane {
namespace {

constexpr size_t kMixBlock = 20;
// A change lasts if this many actions lie on each side of it.
constexpr size_t kLastingActions = 60;
// How many times larger than the usual variation it must be.
constexpr double kLastingRatio = 6;
// Left out on each side of a cut, whose place is not exact.
constexpr size_t kCutMargin = 6;
constexpr size_t kBootstrapBlock = 25;

using Mix = std::array<double, kMaxTypes + 1>;

Mix MixOf(Stretch stretch) {
  Mix mix{};
  for (const Choice& choice : stretch) ++mix[choice.type];
  return mix;
}

// The variance of a mix for each action, from neighbouring blocks, which a rare shift hardly moves.
double Variation(Stretch trace) {
  double sum = 0;
  size_t pairs = 0;
  for (size_t at = 0; at + 2 * kMixBlock <= trace.size(); at += kMixBlock / 2, ++pairs) {
    const Mix first = MixOf(trace.subspan(at, kMixBlock));
    const Mix second = MixOf(trace.subspan(at + kMixBlock, kMixBlock));
    for (size_t type = 0; type < first.size(); ++type) {
      sum += (first[type] - second[type]) * (first[type] - second[type]);
    }
  }
  return pairs == 0 ? 0 : sum / static_cast<double>(2 * kMixBlock * pairs);
}

// Binary segmentation by the distance between the mixes before and after each point.
void SplitStretch(Stretch trace, double variation, std::vector<Stretch>& stretches) {
  const Mix all = MixOf(trace);
  const auto n = static_cast<double>(trace.size());
  double all_squared = 0;
  for (const double count : all) all_squared += count * count;
  Mix before{};
  double before_squared = 0;
  double product = 0;
  double best = kLastingRatio * variation;
  size_t cut = 0;
  for (size_t at = 1; at + kLastingActions <= trace.size(); ++at) {
    const int type = trace[at - 1].type;
    before_squared += 2 * before[type]++ + 1;
    product += all[type];
    if (at < kLastingActions) continue;
    const double share = static_cast<double>(at) / n;
    const double distance = (before_squared - 2 * share * product + share * share * all_squared) /
                            (n * share * (1 - share));
    if (distance > best + 1e-6) {
      best = distance;
      cut = at;
    }
  }
  if (cut == 0) return stretches.push_back(trace);
  SplitStretch(trace.first(cut - kCutMargin), variation, stretches);
  SplitStretch(trace.subspan(cut + kCutMargin), variation, stretches);
}

}  // namespace

void SplitAtLastingChanges(Stretch trace, std::vector<Stretch>& stretches) {
  if (!trace.empty()) SplitStretch(trace, Variation(trace), stretches);
}

std::vector<Choice> Resample(Stretch stretch, size_t length, SplitMix& random) {
  const auto continues = [&](size_t at) {
    return at > 0 && at < stretch.size() && stretch[at].type == stretch[at - 1].type;
  };
  std::vector<Choice> copy;
  while (copy.size() < length) {
    // Starting only where a run starts keeps long runs as rare as they were.
    size_t at = 0;
    do {
      at = random.Below(stretch.size());
    } while (continues(at));
    for (size_t taken = 0; at < stretch.size() && (taken < kBootstrapBlock || continues(at));
         ++taken) {
      copy.push_back(stretch[at++]);
    }
  }
  return copy;
}

}  // namespace playvane
