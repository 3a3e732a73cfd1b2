#include "server/model/comparison.h"

#include <algorithm>
#include <cmath>

namespace playvane {
namespace {

// Sums of equal amounts differ by rounding, which is less than this share of them.
constexpr double kRounding = 1e-11;

// Sums of squares and products about a group's means.
struct Scatter {
  explicit Scatter(const OutcomeSums& sums)
      : yy(sums.yy - sums.y * sums.y / sums.players),
        xx(sums.xx - sums.x * sums.x / sums.players),
        xy(sums.xy - sums.x * sums.y / sums.players),
        noise(kRounding * sums.yy) {}

  // What is left of `yy` once `slope` times x is taken from y.
  double Unexplained(double slope) const {
    const double left = yy - 2 * slope * xy + slope * slope * xx;
    return left > std::abs(noise) ? left : 0;
  }

  double yy;
  double xx;
  double xy;
  double noise;
};

Bounds Around(double value, double arm) { return {value, value - arm, value + arm}; }

}  // namespace

OutcomeSums& OutcomeSums::operator+=(const OutcomeSums& other) {
  return *this = {players + other.players, y + other.y,  yy + other.yy, x + other.x,
                  xx + other.xx,           xy + other.xy};
}

double AnytimeWidth(double evidence, double risk) {
  // The width is least at about ten times this much evidence, and grows only slowly after that.
  constexpr double kMixtureEvidence = 100;
  const double time = std::max(evidence, 1.0) / kMixtureEvidence;
  return std::sqrt((1 + 1 / time) * std::log((1 + time) / (risk * risk)));
}

std::optional<Bounds> MeanOf(const OutcomeSums& group, double width) {
  const double n = group.players;
  if (n < 2) return std::nullopt;
  return Around(group.y / n, width * std::sqrt(Scatter(group).Unexplained(0) / (n - 1) / n));
}

// Wilson's score interval.
std::optional<Bounds> ShareOf(const OutcomeSums& group, double width) {
  const double n = group.players;
  if (n < 2) return std::nullopt;
  const double share = group.y / n;
  const double pull = width * width / n;
  const double centre = (share + pull / 2) / (1 + pull);
  const double arm = width * std::sqrt((share * (1 - share) + pull / 4) / n) / (1 + pull);
  return Bounds{share, std::clamp(centre - arm, 0.0, share), std::clamp(centre + arm, share, 1.0)};
}

// An analysis of covariance, which Deng, Xu, Kohavi and Walker (2013) call CUPED.
std::optional<Bounds> DifferenceOf(const OutcomeSums& first, const OutcomeSums& second,
                                   double width, double step) {
  // With fewer players, or with less spread in x than rounding leaves, a slope would be noise.
  constexpr double kPlayersForSlope = 20;
  constexpr double kLeastSpread = 1e-9;

  // Groups that have not varied yet are taken to hide this many players who do.
  constexpr double kUnseenPlayers = 4;
  if (first.players < 2 || second.players < 2) return std::nullopt;
  const Scatter one(first);
  const Scatter two(second);
  const double n = first.players + second.players;
  const double lead = first.x / first.players - second.x / second.players;
  // `reach` is the variance of the adjustment, over that of one player.
  const auto with_slope = [&](double slope, double reach) {
    double value = first.y / first.players - second.y / second.players - slope * lead;
    if (std::abs(value) < kRounding * std::sqrt((first.yy + second.yy) / n)) value = 0;
    // Welch's variance is too small when the smaller group has yet to meet its big spenders, and
    // the pooled one when it has just met one. The larger of the two is safe both ways.
    const double left_one = one.Unexplained(slope);
    const double left_two = two.Unexplained(slope);
    const double pooled =
        (left_one + left_two + kUnseenPlayers * (value * value + step * step)) / (n - 2);
    const double welch = left_one / (first.players - 1) / first.players +
                         left_two / (second.players - 1) / second.players;
    return Around(
        value,
        width * std::sqrt(std::max(pooled * (1 / first.players + 1 / second.players), welch) +
                          pooled * reach));
  };
  const Bounds plain = with_slope(0, 0);
  if (n < kPlayersForSlope || one.xx <= kLeastSpread * first.xx ||
      two.xx <= kLeastSpread * second.xx)
    return plain;
  // Each group must be carried to the mean x of both, by its own evidence. That is far if only one
  // of them has players who spent much before, and nothing is known of how the other's would do.
  const double reach =
      lead * lead *
      (std::pow(second.players / n, 2) / one.xx + std::pow(first.players / n, 2) / two.xx);
  const Bounds adjusted = with_slope((one.xy + two.xy) / (one.xx + two.xx), reach);
  return adjusted.high - adjusted.low < plain.high - plain.low ? adjusted : plain;
}

double PlayersToShow(double effect, const Bounds& difference, double players, double width) {
  constexpr double kNormal80 = 0.8416;
  const double least = (difference.high - difference.value) * (width + kNormal80) / width;
  return players * (least / effect) * (least / effect);
}

// The likelihood ratio of a binomial, which unlike a normal one holds for a small share.
bool Uneven(double held, double players, double share) {
  constexpr double kRisk = 0.001;
  if (players < 1 || share <= 0 || share >= 1) return false;
  const auto term = [](double seen, double expected) {
    return seen > 0 ? 2 * seen * std::log(seen / expected) : 0;
  };
  const double width = AnytimeWidth(players, kRisk);
  return term(held, players * share) + term(players - held, players * (1 - share)) > width * width;
}

}  // namespace playvane
