#include "server/model/preferences/profile_fit.h"

#include <algorithm>
#include <cmath>

#include "server/model/player_model.h"
#include "server/model/preferences/context_fit.h"
#include "server/model/preferences/stretches.h"
#include "server/model/preferences/style_filter.h"
#include "server/model/preferences/style_fit.h"

namespace playvane {
namespace {

// Shorter stretches say too little about a manner, and resample into mere repetition.
constexpr size_t kLeastStretch = 40;
constexpr size_t kSurrogateActions = 250;
// Enough to see about a hundred alarms at the default budget.
constexpr size_t kCalibrationActions = 120'000;
// The chance of a shift that alarms, where no player has played long enough to test a threshold.
constexpr float kUntestedChance = 0.98F;
// The thresholds that are tried, in log odds.
constexpr float kLeastLogOdds = 4;
constexpr float kLogOddsStep = 0.25F;
constexpr int kThresholds = 48;

float LogOddsAt(int threshold) {
  return kLeastLogOdds + kLogOddsStep * static_cast<float>(threshold);
}

// Runs the filter on resampled stretches, and divides the number that reach each threshold by the
// actions watched until they did.
std::vector<Profile::AlarmRate> Calibrate(Rules rules, std::span<const Stretch> stretches) {
  std::vector<size_t> ends;
  for (const Stretch stretch : stretches) {
    ends.push_back((ends.empty() ? 0 : ends.back()) + stretch.size());
  }
  if (ends.empty()) return {{1, std::log(OddsOfChance(kUntestedChance))}};
  std::array<double, kThresholds> alarms{};
  std::array<double, kThresholds> watched{};
  SplitMix random(ends.back());
  for (size_t total = 0; total < kCalibrationActions;) {
    const auto drawn = std::ranges::upper_bound(ends, random.Below(ends.back())) - ends.begin();
    const std::vector<Choice> surrogate = Resample(stretches[drawn], kSurrogateActions, random);
    total += surrogate.size();
    StyleFilter filter;
    filter.SetRules(rules, 0);
    int reached = 0;
    rules.detector.alarm_odds = std::exp(LogOddsAt(0));
    double actions = 0;
    for (const Choice& choice : surrogate) {
      filter.Observe(rules, choice);
      if (++actions < PlayerModel::kLearningActions) continue;
      for (; reached < kThresholds && filter.Alarming(rules); ++reached) {
        ++alarms[reached];
        watched[reached] += actions;
        rules.detector.alarm_odds = std::exp(LogOddsAt(reached + 1));
      }
    }
    for (; reached < kThresholds; ++reached) watched[reached] += actions;
  }
  std::vector<Profile::AlarmRate> rates;
  for (int i = 0; i < kThresholds && alarms[i] > 0; ++i) {
    rates.push_back({static_cast<float>(1000 * alarms[i] / watched[i]), LogOddsAt(i)});
  }
  return rates;
}

}  // namespace

std::optional<Profile> FitProfile(const Rules& rules, std::span<const Trace> traces,
                                  const Profile* kept) {
  const auto profile = std::make_shared<Profile>();
  std::vector<Stretch> stretches;
  std::vector<PlayerPlay> players;
  std::vector<size_t> ends = {0};  // Of each player's stretches.
  for (const Trace& trace : traces) {
    const size_t taken =
        std::min({trace.size(), kFitActionsPerTrace, kFitActions - profile->actions});
    if (taken == 0) continue;
    players.push_back({Stretch(trace).last(taken)});
    SplitAtLastingChanges(players.back().choices, stretches);
    ends.push_back(stretches.size());
    ++profile->players;
    profile->actions += taken;
  }
  if (profile->actions < kFitLeastActions) return std::nullopt;

  const std::vector<Taste> tastes = FitContext(rules, stretches, kept, *profile);
  if (kept != nullptr) {
    profile->popularity = kept->popularity;
    profile->at_location = kept->at_location;
    profile->after_type = kept->after_type;
    profile->after_neutral = kept->after_neutral;
    profile->persistence = kept->persistence;
    profile->neutral_persistence = kept->neutral_persistence;
  }
  for (size_t i = 0; i < players.size(); ++i)
    players[i].tastes = std::span(tastes).subspan(ends[i], ends[i + 1] - ends[i]);
  FitStyles(rules, players, *profile);
  std::erase_if(stretches, [](Stretch stretch) { return stretch.size() < kLeastStretch; });
  Rules fitted{.slots = rules.slots, .active = rules.active, .profile = profile};

  profile->alarm_rates = Calibrate(fitted, stretches);
  return std::move(*profile);
}

}  // namespace playvane
