// Turns a player's model into the API's replies.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "playvane/v1/game_service.pb.h"
#include "server/games/edition.h"
#include "server/games/vocabulary.h"
#include "server/model/player_model.h"
#include "server/players/player.h"

namespace playvane {

using Distractions = google::protobuf::RepeatedPtrField<v1::Distraction>;

std::string TokenFor(v1::Reason reason, const Distractions& asked, const Vocabulary& vocabulary);

// InvalidArgument for a request past a limit.
absl::Status CheckDecideRequest(const v1::DecideRequest& request);

// Leaves the token for the caller.
v1::DecideResponse DecisionFor(const v1::DecideRequest& request, const Edition& edition,
                               const Vocabulary& vocabulary, const PlayerModel& model);

v1::GetPlayerResponse DescribePlayer(const Edition& edition, Player& player);
// The same, except that the holdout is given the population's taste.
v1::GetPlayerResponse ModelToServe(const Edition& edition, Player& player);

// A serialized Shift with only the fields that say why the alarm was raised, after `actions`
// actions. Empty for other news.
std::string DescribeEvidence(const Edition& edition, uint64_t actions, const ShiftNews& news);

}  // namespace playvane
