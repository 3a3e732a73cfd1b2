#include "server/engine/answers.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/engine/limits.h"

namespace playvane {

absl::Status CheckDecideRequest(const v1::DecideRequest& request) {
  if (static_cast<size_t>(request.available_size()) > limits::kNamesPerScene) {
    return absl::InvalidArgumentError(
        absl::StrCat("available has more than the limit of ", limits::kNamesPerScene, " names"));
  }
  if (static_cast<size_t>(request.candidates_size()) > limits::kDistractions) {
    return absl::InvalidArgumentError(
        absl::StrCat("candidates has more than the limit of ", limits::kDistractions, " ids"));
  }
  return absl::OkStatus();
}

v1::DecideResponse DecisionFor(const v1::DecideRequest& request, const Edition& edition,
                               const Vocabulary& vocabulary, const PlayerModel& model) {
  Offer available{.known = !request.available().empty()};
  for (const std::string& type : request.available()) {
    available.types |= Only(edition.Slot(edition.TypeSymbol(type)));
  }
  Setting setting{.available = available,
                  .location = vocabulary.Find(NameKind::kLocation, request.location())};
  std::vector<uint32_t> candidates;
  for (const std::string& id : request.candidates()) {
    candidates.push_back(vocabulary.Find(NameKind::kDistraction, id));
  }
  std::ranges::sort(candidates);
  if (!candidates.empty()) setting.candidates = candidates;

  const Decision decision = model.Decide(edition.rules(), setting);
  v1::DecideResponse response;
  response.set_phase(static_cast<v1::Phase>(model.phase(edition.rules())));
  response.set_reason(static_cast<v1::Reason>(decision.reason));
  for (const Placed& item : decision.place) {
    v1::Distraction& distraction = *response.add_place();
    distraction.set_id(std::string(vocabulary.Text({.symbol = item.id})));
    distraction.set_type(edition.TypeName(item.type));
  }
  if (!request.explain()) return response;
  std::vector<ArmView> arms = model.Explain(edition.rules(), setting);
  std::ranges::stable_sort(arms, std::greater(), [](auto& arm) { return arm.mean + arm.bonus; });
  for (const ArmView& view : arms) {
    v1::Arm& arm = *response.add_arms();
    arm.set_type(edition.TypeName(view.type));
    arm.set_mean(view.mean);
    arm.set_bonus(view.bonus);
    arm.set_count(view.pulls);
    arm.set_free(view.free);
  }
  return response;
}

v1::GetPlayerResponse DescribePlayer(const Edition& edition, const PlayerModel& model) {
  const Rules& rules = edition.rules();
  v1::GetPlayerResponse response;
  const Estimate estimate = model.Preferences(rules);
  for (const int type : Each(rules.active)) {
    (*response.mutable_preferences())[edition.TypeName(type)] = estimate.shares[type];
    (*response.mutable_uncertainty())[edition.TypeName(type)] = estimate.deviations[type];
  }
  response.set_favorite(edition.TypeName(estimate.favorite));
  response.set_confidence(estimate.confidence);
  response.set_action_count(model.action_count());
  response.set_phase(static_cast<v1::Phase>(model.phase(rules)));
  return response;
}

}  // namespace playvane
