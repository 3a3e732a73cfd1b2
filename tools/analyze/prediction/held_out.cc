#include "tools/analyze/prediction/held_out.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "server/games/definition.h"
#include "server/model/comparison.h"
#include "server/ops/messages.h"
#include "tools/analyze/log_model.h"
#include "tools/analyze/prediction/scores.h"

namespace playvane {
namespace {

// For those to fit to, and those to score. A fit's time grows with its choices, and this one is to
// take a fraction of the model's own.
constexpr std::array<size_t, 2> kChoicesInAHalf = {7'500, 30'000};
constexpr std::array<size_t, 2> kChoicesOfAPlayer = {250, 500};
// With fewer, the spread between players is too uncertain for a normal interval.
constexpr double kLeastPlayersToRank = 10;
constexpr double kStandardErrors95 = 1.96;
// By prediction::Predictor.
constexpr std::array kPlainNames = {"Playvane", "Everyone's counts", "The player's recent counts",
                                    "Counts by place and last action"};

// Those to fit to, and those to score. Players too short to score can still be fitted to.
std::array<std::vector<Trace>, 2> DealHalves(std::span<const Trace> traces) {
  std::array<std::vector<Trace>, 2> halves;
  std::array<size_t, 2> choices{};
  for (const bool scorable : {true, false}) {
    for (const Trace& trace : traces) {
      if ((trace.size() >= prediction::kLeastActions) != scorable) continue;
      const bool to_score = halves[1].size() < halves[0].size() || choices[0] >= kChoicesInAHalf[0];
      const size_t half = scorable && to_score ? 1 : 0;
      if (choices[half] >= kChoicesInAHalf[half]) continue;
      const auto kept = std::span(trace).first(std::min(trace.size(), kChoicesOfAPlayer[half]));
      halves[half].emplace_back(kept.begin(), kept.end());
      choices[half] += kept.size();
    }
  }
  return halves;
}

Edition FittedEdition(const Edition& blank, std::span<const Trace> traces) {
  Rules rules = blank.rules();
  // Some of the others take hundreds of times as long.
  rules.detector.kind = DetectorKind::kStyleFilter;
  if (std::optional<Profile> profile = FitProfile(rules, traces)) {
    profile->version = 1;
    rules.detector.alarm_odds = AlarmOdds(*profile, FalseAlarmBudget(blank.record().game()));
    rules.profile = std::make_shared<const Profile>(*std::move(profile));
  }
  return blank.WithRules(std::move(rules));
}

std::string LeadInWords(const std::optional<Bounds>& lead, double players, const char* rival) {
  if (!lead || players < kLeastPlayersToRank)
    return "Too few players were scored to say which predicts best.";
  const char* standing = lead->low > 0    ? "predicts better than"
                         : lead->high < 0 ? "predicts worse than"
                                          : "cannot be told apart from";
  return absl::StrCat("Playvane ", standing, " the best of the others, ",
                      absl::AsciiStrToLower(rival), ".");
}

analysis::v1::Horizon HorizonOf(std::span<const prediction::Losses> players, size_t horizon) {
  const auto loss = [&](const prediction::Losses& player, size_t predictor) {
    const PlayerSum& losses = player[predictor][horizon];
    return losses.sum / static_cast<double>(losses.count);
  };
  analysis::v1::Horizon result;
  result.set_choices(prediction::kHorizons[horizon]);
  std::array<double, kPlainNames.size()> means{};
  for (size_t predictor = 0; predictor < means.size(); ++predictor) {
    for (const prediction::Losses& player : players)
      means[predictor] += loss(player, predictor) / static_cast<double>(players.size());
    analysis::v1::PredictorScore& score = *result.add_scores();
    score.set_predictor(kPlainNames[predictor]);
    score.set_log_loss(means[predictor]);
    score.set_chance(std::exp(-means[predictor]));
  }
  const size_t rival = std::min_element(means.begin() + 1, means.end()) - means.begin();
  OutcomeSums leads;
  for (const prediction::Losses& player : players) {
    const double lead = loss(player, rival) - loss(player, prediction::kServed);
    leads += {.players = 1, .y = lead, .yy = lead * lead};
  }
  const std::optional<Bounds> lead = MeanOf(leads, kStandardErrors95);
  if (lead) *result.mutable_lead() = IntervalOf(lead->value, lead->low, lead->high);
  result.set_finding(LeadInWords(lead, leads.players, kPlainNames[rival]));
  return result;
}

}  // namespace

std::optional<analysis::v1::Prediction> PredictHeldOut(const ActionLog& log, const v1::Game& game) {
  v1::PutGameRequest definition;
  *definition.mutable_game() = game;
  definition.mutable_profile();  // So that none is fitted to those who will be scored.
  const auto model = LogModel::Build(log, definition);
  if (!model.ok()) return std::nullopt;
  const absl::StatusOr<Traces> sample = (*model)->Sample();
  if (!sample.ok()) return std::nullopt;
  const auto [training, held_out] = DealHalves(sample->players);
  if (held_out.empty()) return std::nullopt;

  const Edition fitted = FittedEdition((*model)->edition(), training);
  std::vector<prediction::Losses> losses = prediction::ScorePredictions(
      fitted, prediction::Population(fitted.rules().slots, training), training, held_out,
      /*seed=*/1);
  std::erase_if(losses, [](const prediction::Losses& player) { return player[0][0].count == 0; });
  if (losses.empty()) return std::nullopt;

  analysis::v1::Prediction result;
  result.set_fitted_players(training.size());
  result.set_scored_players(losses.size());
  for (const prediction::Losses& player : losses)
    result.set_forecasts(result.forecasts() + player[0][0].count);
  for (size_t horizon = 0; horizon < prediction::kHorizons.size(); ++horizon)
    *result.add_horizons() = HorizonOf(losses, horizon);
  return result;
}

}  // namespace playvane
