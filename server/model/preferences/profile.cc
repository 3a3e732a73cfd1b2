#include "server/model/preferences/profile.h"

#include <algorithm>
#include <cmath>

namespace playvane {
namespace {

// The chance of a shift that raises an alarm at the default budget: with no profile, and at least
// and at most with one. A few real shifts among a fit's stand-ins must not silence the game.
constexpr float kBlankChance = 0.85F;
constexpr float kLeastAlarmChance = 0.5F;
constexpr float kMostAlarmChance = 0.9995F;
// Each of those rises by this much in log odds, for a budget that is e times smaller.
constexpr float kStrictness = 0.5F;
// Real play is rougher than its resampled stand-ins.
constexpr float kBudgetUsed = 0.5F;
// A profile flatters the play that it was fitted to. With this many actions, half the budget is
// held back for that.
constexpr float kTrustedActions = 8000;

}  // namespace

Profile::Style::Style(float share, float weight, float strength, float idleness,
                      float idle_strength)
    : share(share) {
  for (int type = 0; type < kNeutral; ++type) Set(type, weight, strength);
  Set(kNeutral, idleness, idle_strength);
}

Profile::Profile()
    : styles{Style(/*share=*/0.3F, /*weight=*/1, /*strength=*/1, /*idleness=*/0.25F,
                   /*idle_strength=*/0.5F)},
      plain(/*share=*/0.7F, /*weight=*/0.2F, /*strength=*/4, /*idleness=*/0.15F,
            /*idle_strength=*/1) {}

const std::shared_ptr<const Profile>& BlankProfile() {
  static const auto kBlank = std::make_shared<const Profile>();
  return kBlank;
}

float AlarmOdds(const Profile& profile, double false_alarms_per_thousand) {
  const auto at_chance = [&](float chance) {
    return std::log(OddsOfChance(chance)) - kStrictness * std::log(false_alarms_per_thousand);
  };
  const auto actions = static_cast<double>(profile.actions);
  const double rate =
      false_alarms_per_thousand * kBudgetUsed * (actions + 1) / (actions + kTrustedActions);
  double log_odds = profile.alarm_rates.empty() ? at_chance(kBlankChance) : 0;
  for (const Profile::AlarmRate& point : profile.alarm_rates) {
    if (point.per_thousand <= rate) break;
    log_odds = point.log_odds + kStrictness * std::log(point.per_thousand / rate);
    if (&point != &profile.alarm_rates.back())
      log_odds = std::min<double>(log_odds, (&point + 1)->log_odds);
  }
  log_odds = std::clamp(log_odds, at_chance(kLeastAlarmChance), at_chance(kMostAlarmChance));
  // Rounded, since the last bits of a logarithm differ between systems.
  return static_cast<float>(std::exp(std::round(log_odds * 64) / 64));
}

size_t NearestStyle(const Profile& profile, TypeSet types, std::span<const double> shares) {
  // Styles this alike, such as with 50% and 57% of one type, all count as the first of them.
  constexpr double kTwinLikeness = 0.997;
  // The Bhattacharyya coefficient.
  const auto likeness = [&](const Profile::Style& style, const auto& weight) {
    double overlap = 0;
    double style_total = 0;
    double total = 0;
    for (const int type : Each(types)) {
      overlap += std::sqrt(weight(type) * style.weight(type));
      style_total += style.weight(type);
      total += weight(type);
    }
    return overlap / std::sqrt(style_total * total);
  };
  const auto begin = profile.styles.begin();
  const auto nearest =
      std::ranges::max_element(profile.styles, {}, [&](const Profile::Style& style) {
        return likeness(style, [&](int type) { return shares[type]; });
      });
  const auto is_twin = [&](const Profile::Style& style) {
    return likeness(style, [&](int type) { return nearest->weight(type); }) >= kTwinLikeness;
  };
  return std::find_if(begin, nearest, is_twin) - begin;
}

}  // namespace playvane
