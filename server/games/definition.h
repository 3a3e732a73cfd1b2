// Reads what designers write.
#pragma once

#include "absl/status/status.h"
#include "playvane/v1/game.pb.h"
#include "server/model/rules.h"

namespace playvane {

// A type's weight in an item of content. Sums of them are then far from overflowing.
inline constexpr double kMostContentWeight = 1e9;

// InvalidArgument, naming `field`, for a value that is out of range or not a number.
absl::Status CheckRange(absl::string_view field, double value, double least, double most);

// InvalidArgument, naming the field and the cause, for a definition that cannot be used.
absl::Status CheckDefinition(const v1::Game& game);

// The settings of a definition, with the method's default wherever one is left out.
DetectorRules DetectorRulesOf(const v1::Game& game, const Profile& profile = *BlankProfile());
// In 1,000 choices.
double FalseAlarmBudget(const v1::Game& game);
PaceRules PaceRulesOf(const v1::Game& game);
BanditRules BanditRulesOf(const v1::BanditSettings& settings);

}  // namespace playvane
