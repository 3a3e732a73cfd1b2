// Answers Rank from players' models.
#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "playvane/v1/game_service.pb.h"
#include "server/games/edition.h"
#include "server/model/content/ranking.h"
#include "server/players/player.h"

namespace playvane {

// `player` is null for an unknown one.
absl::StatusOr<v1::RankResponse> RankFor(const v1::RankRequest& request, const Edition& edition,
                                         const Vocabulary& vocabulary, Player* player);

// All that a party's ranking needs of one member, as bytes that can go to another server.
std::string PackMember(const Edition& edition, Player* player);
// `members` are what PackMember gave, starting with the player who asks.
absl::StatusOr<v1::RankResponse> RankForMembers(const v1::RankRequest& request,
                                                const Edition& edition,
                                                const Vocabulary& vocabulary,
                                                std::span<const std::string> members);

}  // namespace playvane
