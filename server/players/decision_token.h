// A decision's token holds the decision itself, so the server need remember nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "playvane/v1/game_service.pb.h"

namespace playvane {

struct SealedDecision {
  v1::Reason reason = v1::REASON_UNSPECIFIED;
  // The symbols of the distractions asked for.
  std::vector<uint32_t> asked;
};

std::string SealDecision(const SealedDecision& decision);
// Nothing for text that is no token.
std::optional<SealedDecision> OpenDecision(absl::string_view token);

std::string SealRanking(v1::RankBasis basis);
// Unspecified for a token that is not the server's.
v1::RankBasis OpenRanking(absl::string_view token);

}  // namespace playvane
