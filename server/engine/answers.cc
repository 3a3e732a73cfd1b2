#include "server/engine/answers.h"

#include "absl/strings/str_cat.h"
#include "server/engine/limits.h"

namespace playvane {

absl::Status CheckDecideRequest(const v1::DecideRequest& request) {
  if (static_cast<size_t>(request.available_size()) > limits::kNamesPerScene) {
    return absl::InvalidArgumentError(
        absl::StrCat("available has more than the limit of ", limits::kNamesPerScene, " names"));
  }
  return absl::OkStatus();
}

v1::DecideResponse DecisionFor(const v1::DecideRequest& request, const Edition& edition,
                               const Vocabulary& vocabulary, const PlayerModel& model) {
  Offer available{.known = !request.available().empty()};
  for (const std::string& type : request.available()) {
    available.types |= Only(edition.Slot(edition.TypeSymbol(type)));
  }
  const Decision decision = model.Decide(edition.rules(), available);
  v1::DecideResponse response;
  response.set_phase(static_cast<v1::Phase>(model.phase(edition.rules())));
  response.set_reason(static_cast<v1::Reason>(decision.reason));
  for (const CatalogItem& item : decision.place) {
    v1::Distraction& distraction = *response.add_place();
    distraction.set_id(std::string(vocabulary.Text({.symbol = item.id})));
    distraction.set_type(edition.TypeName(item.type));
  }
  return response;
}

v1::GetPlayerResponse DescribePlayer(const Edition& edition, const PlayerModel& model) {
  const Rules& rules = edition.rules();
  v1::GetPlayerResponse response;
  const std::vector<double> shares = model.Preferences(rules);
  for (const int type : Each(rules.active)) {
    (*response.mutable_preferences())[edition.TypeName(type)] = shares[type];
  }
  response.set_favorite(edition.TypeName(model.Favorite(rules)));
  response.set_action_count(model.action_count());
  response.set_phase(static_cast<v1::Phase>(model.phase(rules)));
  return response;
}

}  // namespace playvane
