#include "server/model/preferences/stretches.h"

#include <algorithm>
#include <array>
#include <limits>

namespace playvane {
namespace {

constexpr size_t kMixBlock = 20;
// A change lasts if this many actions lie on each side of it.
constexpr size_t kLastingActions = 60;
// How many times larger than the usual variation it must be.
constexpr double kLastingRatio = 7;
// Left out on each side of a cut, whose place is not exact.
constexpr size_t kCutMargin = 6;
constexpr size_t kBootstrapBlock = 25;

using Mix = std::array<double, kMaxTypes + 1>;

Mix MixOf(Stretch stretch) {
  Mix mix{};
  for (const Choice& choice : stretch) ++mix[choice.type];
  return mix;
}

// The variance of a mix for each action, from neighbouring blocks that lie on one side of `cut`.
// Another shift hardly moves it. With no such blocks it is infinite.
double Variation(Stretch trace, size_t cut) {
  double sum = 0;
  size_t pairs = 0;
  for (size_t at = 0; at + 2 * kMixBlock <= trace.size(); at += kMixBlock / 2) {
    if (at < cut && cut < at + 2 * kMixBlock) continue;
    const Mix first = MixOf(trace.subspan(at, kMixBlock));
    const Mix second = MixOf(trace.subspan(at + kMixBlock, kMixBlock));
    for (size_t type = 0; type < first.size(); ++type) {
      sum += (first[type] - second[type]) * (first[type] - second[type]);
    }
    ++pairs;
  }
  return pairs < 2 ? std::numeric_limits<double>::infinity()
                   : sum / static_cast<double>(2 * kMixBlock * pairs);
}

// Binary segmentation of `piece` by the distance between the mixes before and after each point.
// Near an end of the whole trace nobody can tell whether a change lasts, so there it may be cut
// too.
void SplitStretch(Stretch trace, Stretch piece, std::vector<Stretch>& stretches) {
  const size_t least_before = piece.begin() == trace.begin() ? kCutMargin : kLastingActions;
  const size_t least_after = piece.end() == trace.end() ? kCutMargin : kLastingActions;
  const Mix all = MixOf(piece);
  const auto n = static_cast<double>(piece.size());
  double all_squared = 0;
  for (const double count : all) all_squared += count * count;
  Mix before{};
  double before_squared = 0;
  double product = 0;
  double best = 1e-6;
  size_t cut = 0;
  for (size_t at = 1; at + least_after <= piece.size(); ++at) {
    const int type = piece[at - 1].type;
    before_squared += 2 * before[type]++ + 1;
    product += all[type];
    const double share = static_cast<double>(at) / n;
    const double distance = (before_squared - 2 * share * product + share * share * all_squared) /
                            (n * share * (1 - share));
    if (at >= least_before && distance > best) {
      best = distance;
      cut = at;
    }
  }
  const auto offset = static_cast<size_t>(piece.begin() - trace.begin());
  if (cut == 0 || best < kLastingRatio * Variation(trace, offset + cut)) {
    if (!piece.empty()) stretches.push_back(piece);
    return;
  }
  SplitStretch(trace, piece.first(cut - kCutMargin), stretches);
  SplitStretch(trace, piece.subspan(cut + kCutMargin), stretches);
}

}  // namespace

void SplitAtLastingChanges(Stretch trace, std::vector<Stretch>& stretches) {
  SplitStretch(trace, trace, stretches);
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
