#include "server/games/definition.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/games/ids.h"
#include "server/games/left_out.h"
#include "server/games/limits.h"
#include "server/games/story_definition.h"

namespace playvane {
namespace {

using NameSet = absl::flat_hash_set<absl::string_view>;

absl::Status AddUnique(absl::string_view field, absl::string_view name, NameSet& names) {
  PV_TRY(CheckName(field, name));
  if (names.insert(name).second) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(field, " repeats \"", absl::Utf8SafeCEscape(name), "\""));
}

// The values that Vinogradov (2024) tuned, in sections 3.2.2 and 5.3.3.
DetectorRules Tuned(DetectorKind kind, bool people) {
  switch (kind) {
    case DetectorKind::kShiftScore:
      return {.kind = kind, .test_window = people ? 16U : 10U, .threshold = people ? 0.1 : 0.4};
    case DetectorKind::kEllipticEnvelope:
      return {.kind = kind, .test_window = people ? 20U : 10U, .threshold = 0.9};
    case DetectorKind::kLocalOutlierFactor:
      return {.kind = kind,
              .test_window = people ? 20U : 10U,
              .threshold = people ? 0.7 : 0.2,
              .neighbors = people ? 26U : 30U};
    case DetectorKind::kOneClassSvm:
      return {.kind = kind,
              .test_window = people ? 16U : 13U,
              .threshold = people ? 0.95 : 0.9,
              .kernel = people ? Kernel::kSigmoid : Kernel::kPolynomial};
    case DetectorKind::kStyleFilter:
      break;
  }
  return {.kind = kind};
}

absl::Status CheckLocations(absl::string_view field,
                            const google::protobuf::RepeatedPtrField<std::string>& locations) {
  PV_TRY(CheckRange(absl::StrCat("the number of ", field), locations.size(), 0,
                    limits::kLocationsPerDistraction));
  for (const std::string& location : locations) PV_TRY(CheckName(field, location));
  return absl::OkStatus();
}

// For a distraction or an item of content, which `list` holds.
template <typename Item>
absl::Status CheckPlaceable(const std::string& list, const Item& item, NameSet& ids) {
  PV_TRY(AddUnique(list + ".id", item.id(), ids));
  PV_TRY(CheckLocations(list + ".onlyIn", item.only_in()));
  PV_TRY(CheckLocations(list + ".neverIn", item.never_in()));
  if (item.data().size() <= limits::kDataBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(list, ".data of \"", absl::Utf8SafeCEscape(item.id()),
                   "\" is longer than the limit of ", limits::kDataBytes, " bytes"));
}

absl::Status CheckType(absl::string_view kind, const std::string& id, const std::string& type,
                       const NameSet& types) {
  if (types.contains(type)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(kind, " \"", absl::Utf8SafeCEscape(id), "\" has the type \"",
                   absl::Utf8SafeCEscape(type.substr(0, limits::kNameBytes)),
                   "\", which is not in actionTypes"));
}

absl::Status CheckContent(const v1::Game& game, const NameSet& types) {
  PV_TRY(CheckRange("the number of content items", game.content_size(), 0, limits::kContent));
  NameSet ids;
  for (const v1::Content& item : game.content()) {
    PV_TRY(CheckPlaceable("content", item, ids));
    if (!item.pool().empty()) PV_TRY(CheckName("content.pool", item.pool()));
    const std::string name = absl::StrCat("content \"", absl::Utf8SafeCEscape(item.id()), "\"");
    double total = 0;
    for (const auto& [type, weight] : item.types()) {
      PV_TRY(CheckType("content", item.id(), type, types));
      PV_TRY(CheckRange("a weight of " + name, weight, 0, kMostContentWeight));
      total += weight;
    }
    if (total == 0)
      return absl::InvalidArgumentError(name + " needs a type with a weight above zero in `types`");
  }
  return absl::OkStatus();
}

absl::Status CheckAliases(const v1::Game& game, const NameSet& types) {
  PV_TRY(CheckRange("the number of typeAliases", static_cast<double>(game.type_aliases().size()), 0,
                    limits::kTypeAliases));
  for (const auto& [alias, type] : game.type_aliases()) {
    PV_TRY(CheckName("a key of typeAliases", alias));
    const std::string name = absl::StrCat("typeAliases[\"", absl::Utf8SafeCEscape(alias), "\"]");
    PV_TRY(CheckName(name, type));
    if (types.contains(alias)) {
      return absl::InvalidArgumentError(
          name + " is a type of its own: take it out of actionTypes or neutralTypes");
    }
    if (!types.contains(type)) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " stands for \"", absl::Utf8SafeCEscape(type),
                       "\", which is in neither actionTypes nor neutralTypes"));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckChoice(absl::string_view field, bool valid) {
  return valid
             ? absl::OkStatus()
             : absl::InvalidArgumentError(absl::StrCat(field, " is not one of its enum's values"));
}

absl::Status CheckPacing(const v1::Game& game) {
  PV_TRY(CheckChoice("pace.mode", v1::PaceMode_IsValid(game.pace().mode())));
  PV_TRY(CheckRange("pace.intervalMs", PaceRulesOf(game).interval_ms, 1'000, 600'000));
  const v1::DetectorSettings& detector = game.detector();
  if (!detector.has_false_alarms_per_hour()) {
    return CheckRange("detector.falseAlarmsPerThousand", FalseAlarmBudget(game), 0.001, 100);
  }
  if (detector.has_false_alarms_per_thousand() || game.pace().mode() == v1::PACE_MODE_BY_ACTION) {
    return absl::InvalidArgumentError(
        "detector.falseAlarmsPerHour goes with neither falseAlarmsPerThousand nor "
        "PACE_MODE_BY_ACTION");
  }
  return CheckRange("detector.falseAlarmsPerHour, for 1,000 intervals,", FalseAlarmBudget(game),
                    0.001, 100);
}

absl::Status CheckSettings(const v1::Game& game) {
  PV_TRY(CheckChoice("detector.kind", v1::DetectorKind_IsValid(game.detector().kind())));
  PV_TRY(CheckChoice("detector.tuning", v1::Tuning_IsValid(game.detector().tuning())));
  PV_TRY(CheckChoice("detector.kernel", v1::Kernel_IsValid(game.detector().kernel())));
  PV_TRY(CheckChoice("bandit.policy", v1::PolicyKind_IsValid(game.bandit().policy())));
  PV_TRY(CheckChoice("bandit.round", v1::Round_IsValid(game.bandit().round())));
  PV_TRY(CheckPacing(game));
  const DetectorRules detector = DetectorRulesOf(game);
  PV_TRY(CheckRange("detector.trainWindow", detector.train_window, 2, limits::kWindowActions));
  PV_TRY(CheckRange("detector.gapWindow", detector.gap_window, 1, limits::kWindowActions));
  PV_TRY(CheckRange("detector.testWindow", detector.test_window, 1, limits::kWindowActions));
  PV_TRY(CheckRange("detector.threshold", detector.threshold, 0.001, 1));
  PV_TRY(CheckRange("detector.supportFraction", detector.support_fraction, 0.1, 1));
  PV_TRY(CheckRange("detector.neighbors", detector.neighbors, 1, limits::kWindowActions));
  PV_TRY(CheckRange("rollout.holdout", game.rollout().holdout(), 0, 1));
  PV_TRY(CheckRange("retention.eventDays", game.retention().event_days(), 0, 36'500));
  PV_TRY(CheckRange("retention.modelDays", game.retention().model_days(), 0, 36'500));
  if (game.rollout().has_max_probed_share()) {
    PV_TRY(CheckRange("rollout.maxProbedShare", game.rollout().max_probed_share(), 0, 1));
  }
  const BanditRules bandit = BanditRulesOf(game.bandit());
  PV_TRY(CheckRange("bandit.epsilon", bandit.epsilon, 0, 1));
  PV_TRY(CheckRange("bandit.perScene", bandit.per_scene, 1, kMaxTypes));
  PV_TRY(CheckRange("bandit.coolDown", bandit.cool_down, 0, 1'000'000));
  return CheckRange("bandit.maxActions", bandit.max_actions, 1, 1'000'000);
}

}  // namespace

absl::Status CheckRange(absl::string_view field, double value, double least, double most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(field, " is ", value, ", and must be from ", least, " to the limit of ", most));
}

absl::Status CheckDefinition(const v1::Game& game) {
  PV_TRY(CheckName("game.id", game.id()));
  PV_TRY(CheckRange("the number of actionTypes", game.action_types_size(), 1, kMaxTypes));
  PV_TRY(CheckRange("the number of neutralTypes", game.neutral_types_size(), 0,
                    limits::kNeutralTypes));
  PV_TRY(
      CheckRange("the number of distractions", game.distractions_size(), 0, limits::kDistractions));
  NameSet types;
  for (const std::string& type : game.action_types()) PV_TRY(AddUnique("actionTypes", type, types));
  NameSet ids;
  for (const v1::Distraction& distraction : game.distractions()) {
    PV_TRY(CheckPlaceable("distractions", distraction, ids));
    PV_TRY(CheckType("distraction", distraction.id(), distraction.type(), types));
  }
  PV_TRY(CheckContent(game, types));
  for (const std::string& type : game.neutral_types()) {
    PV_TRY(AddUnique("actionTypes with neutralTypes", type, types));
  }
  PV_TRY(CheckAliases(game, types));
  if (game.has_story()) PV_TRY(CompileStory(game.story()).status());
  PV_TRY(LeftOut::Of(game.profile()).status());
  return CheckSettings(game);
}

PaceRules PaceRulesOf(const v1::Game& game) {
  PaceRules rules{.mode = static_cast<PaceMode>(game.pace().mode())};
  if (game.pace().has_interval_ms()) rules.interval_ms = game.pace().interval_ms();
  if (game.detector().has_false_alarms_per_hour()) rules.mode = PaceMode::kByTime;
  return rules;
}

double FalseAlarmBudget(const v1::Game& game) {
  const v1::DetectorSettings& settings = game.detector();
  if (settings.has_false_alarms_per_hour()) {
    const double choices_per_hour = 3.6e6 / PaceRulesOf(game).interval_ms;
    return 1000 * settings.false_alarms_per_hour() / choices_per_hour;
  }
  return settings.has_false_alarms_per_thousand() ? settings.false_alarms_per_thousand() : 1;
}

DetectorRules DetectorRulesOf(const v1::Game& game, const Profile& profile) {
  const v1::DetectorSettings& settings = game.detector();
  DetectorRules rules = Tuned(
      settings.kind() != 0 ? static_cast<DetectorKind>(settings.kind()) : DetectorRules().kind,
      settings.tuning() == v1::TUNING_PEOPLE);
  if (settings.kernel() != 0) rules.kernel = static_cast<Kernel>(settings.kernel());
  if (settings.has_support_fraction()) rules.support_fraction = settings.support_fraction();
  if (settings.has_neighbors()) rules.neighbors = settings.neighbors();
  if (settings.has_train_window()) rules.train_window = settings.train_window();
  if (settings.has_gap_window()) rules.gap_window = settings.gap_window();
  if (settings.has_test_window()) rules.test_window = settings.test_window();
  if (settings.has_threshold()) rules.threshold = settings.threshold();
  if (settings.has_find_unmet()) rules.find_unmet = settings.find_unmet();
  rules.alarm_odds = AlarmOdds(profile, FalseAlarmBudget(game));
  return rules;
}

BanditRules BanditRulesOf(const v1::BanditSettings& settings) {
  BanditRules rules;
  if (settings.policy() != 0) rules.policy = static_cast<PolicyKind>(settings.policy());
  if (rules.policy == PolicyKind::kOneOfEach) rules.per_scene = kMaxTypes;
  rules.one_turn_rounds = settings.round() == v1::ROUND_TURN;
  rules.run_to_budget = settings.run_to_budget();
  if (settings.has_epsilon()) rules.epsilon = settings.epsilon();
  if (settings.has_per_scene()) rules.per_scene = settings.per_scene();
  if (settings.has_per_recovery()) rules.per_recovery = settings.per_recovery();
  if (settings.has_max_actions()) rules.max_actions = settings.max_actions();
  if (settings.has_cool_down()) rules.cool_down = settings.cool_down();
  if (settings.has_cool_down_ms()) rules.cool_down_ms = settings.cool_down_ms();
  return rules;
}

}  // namespace playvane
