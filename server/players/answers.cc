#include "server/players/answers.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "playvane/v1/ops_service.pb.h"
#include "server/games/limits.h"
#include "server/model/content/ranking.h"
#include "server/players/decision_token.h"
#include "server/players/setting.h"

namespace playvane {
namespace {

void SetTaste(const Edition& edition, const Estimate& estimate, v1::GetPlayerResponse& response) {
  const Rules& rules = edition.rules();
  for (const int type : Each(rules.active)) {
    (*response.mutable_preferences())[edition.TypeName(type)] = estimate.shares[type];
    (*response.mutable_uncertainty())[edition.TypeName(type)] = estimate.deviations[type];
  }
  response.set_favorite(edition.TypeName(estimate.favorite));
  response.set_confidence(estimate.confidence);
  response.clear_style();
  if (edition.profile().has_tastes() && estimate.favorite != kNeutral)
    response.set_style(NearestStyle(*rules.profile, rules.active, estimate.shares));
}

}  // namespace

std::string TokenFor(v1::Reason reason, const Distractions& asked, const Vocabulary& vocabulary) {
  SealedDecision decision{reason};
  for (const v1::Distraction& distraction : asked) {
    decision.asked.push_back(vocabulary.Find(NameKind::kDistraction, distraction.id()));
  }
  return SealDecision(decision);
}

absl::Status CheckDecideRequest(const v1::DecideRequest& request) {
  PV_TRY(CheckList("content", request.content_size(), limits::kNamesPerScene));
  return CheckSetting(request);
}

v1::DecideResponse DecisionFor(const v1::DecideRequest& request, const Edition& edition,
                               const Vocabulary& vocabulary, const PlayerModel& model) {
  Setting setting{.available = OfferOf(request.available(), edition),
                  .location = vocabulary.Find(NameKind::kLocation, request.location())};
  if (!request.content().empty() && edition.rules().content != nullptr) {
    const std::vector<uint32_t> shown =
        SymbolsOf(request.content(), NameKind::kContent, vocabulary);
    setting.available.types |= edition.rules().content->SlateOf(shown, 0).types;
  }
  const std::vector<uint32_t> candidates =
      SymbolsOf(request.candidates(), NameKind::kDistraction, vocabulary);
  if (!candidates.empty()) setting.candidates = candidates;

  const Decision decision = model.Decide(edition.rules(), setting);
  v1::DecideResponse response;
  response.set_phase(static_cast<v1::Phase>(model.phase(edition.rules())));
  response.set_reason(static_cast<v1::Reason>(decision.reason));
  response.set_distractions_so_far(model.distractions());
  for (const Placed& item : decision.place) {
    v1::Distraction& distraction = *response.add_place();
    distraction.set_id(std::string(vocabulary.Text({.symbol = item.id})));
    distraction.set_type(edition.TypeName(item.type));
    distraction.set_data(edition.DistractionOf(distraction.id()).data());
  }
  const bool shadow = edition.record().game().rollout().shadow();
  if (!decision.place.empty() && (shadow || edition.GroupOf(model.seed()) == v1::GROUP_HOLDOUT)) {
    response.mutable_would_place()->Swap(response.mutable_place());
    response.set_reason(shadow ? v1::REASON_SHADOW : v1::REASON_HOLDOUT);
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

v1::GetPlayerResponse DescribePlayer(const Edition& edition, Player& player) {
  const Rules& rules = edition.rules();
  v1::GetPlayerResponse response;
  player.Read(edition, [&](const PlayerModel& model) {
    SetTaste(edition, model.Preferences(rules), response);
    response.set_group(edition.GroupOf(model.seed()));
    response.set_phase(static_cast<v1::Phase>(model.phase(rules)));
    response.set_pace_interval_ms(model.pace_interval_ms(rules));
  });
  response.set_action_count(player.facts().all_actions());
  response.set_test_player(player.facts().test);
  response.set_linked(player.facts().linked());
  response.set_shared(player.facts().shared);
  return response;
}

v1::GetPlayerResponse ModelToServe(const Edition& edition, Player& player) {
  v1::GetPlayerResponse own = DescribePlayer(edition, player);
  if (!edition.HoldsOut(player.model().seed())) return own;
  const Leaning typical = PopulationLeaning(edition.rules());
  const auto top = std::ranges::max_element(typical.shares);
  // Before the first fit, the shares are equal.
  const bool has_favorite = std::ranges::count(typical.shares, *top) == 1;
  v1::GetPlayerResponse served = own;
  SetTaste(edition,
           {typical.shares, typical.deviations,
            has_favorite ? static_cast<int>(top - typical.shares.begin()) : kNeutral},
           served);
  *served.mutable_own() = std::move(own);
  return served;
}

std::string DescribeEvidence(const Edition& edition, uint64_t actions, const ShiftNews& news) {
  // A game may have 64 types, and most of them will hardly have moved.
  constexpr size_t kChanges = 8;
  if (news.kind != ShiftKind::kShift || news.outcome != Outcome::kOpen) return "";
  const ShiftEvidence& evidence = news.evidence;
  v1::Shift shift;
  if (news.forced) {
    shift.set_forced(true);
    shift.set_onset_index(std::max<uint64_t>(actions, 1) - 1);
    return shift.SerializeAsString();
  }
  shift.set_evidence(evidence.log_odds);
  shift.set_threshold(evidence.threshold);
  shift.set_onset_index(actions - std::min(std::max<uint64_t>(evidence.age, 1), actions));
  shift.mutable_neutral()->set_before(evidence.neutral_before);
  shift.mutable_neutral()->set_after(evidence.neutral_after);
  std::vector<int> types;
  for (const int type : Each(edition.rules().active)) types.push_back(type);
  std::ranges::stable_sort(types, std::greater(), [&](int type) {
    return std::abs(evidence.after[type] - evidence.before[type]);
  });
  types.resize(std::min(types.size(), kChanges));
  for (const int type : types) {
    v1::ShareChange& change = *shift.add_changes();
    change.set_type(edition.TypeName(type));
    change.set_before(evidence.before[type]);
    change.set_after(evidence.after[type]);
  }
  return shift.SerializeAsString();
}

}  // namespace playvane
