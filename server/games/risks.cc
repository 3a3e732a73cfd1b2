#include "server/games/risks.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/games/slots.h"

namespace playvane {
namespace {

using absl::StrCat;

Risk ToWholeGame(std::string sentence) { return {Reach::kWholeGame, std::move(sentence)}; }

// Zero keeps for good.
bool KeepsLess(uint32_t before, uint32_t after) {
  return after != 0 && (before == 0 || after < before);
}

std::string DayCount(uint32_t days) { return StrCat(days, days == 1 ? " day" : " days"); }

// The name that `type` had before it was renamed, if `after` gives that name back.
const std::string* NameGivenBack(const std::string& type, const v1::Game& before,
                                 const v1::Game& after) {
  for (const std::string& name : after.action_types()) {
    const auto alias = before.type_aliases().find(name);
    if (alias != before.type_aliases().end() && alias->second == type) return &name;
  }
  return nullptr;
}

bool IsNeutralType(const v1::Game& game, const std::string& type) {
  return std::ranges::find(game.neutral_types(), type) != game.neutral_types().end();
}

Risk RiskOfDroppingType(const std::string& type, const v1::Game& before, const v1::Game& after) {
  const std::string name = StrCat("\"", type, "\"");
  if (const auto alias = after.type_aliases().find(type); alias != after.type_aliases().end()) {
    const std::string& present = alias->second;
    const auto becomes_it = [&](const std::string& former) {
      const auto other = after.type_aliases().find(former);
      return other != after.type_aliases().end() && other->second == present;
    };
    if (DefinesActionType(after, present) && !DefinesActionType(before, present)) {
      if (std::ranges::count_if(before.action_types(), becomes_it) == 1) return {};
      return ToWholeGame(StrCat("Merges ", name, " and another type into \"", present,
                                "\", which keeps what was learned of only one of them."));
    }
    return ToWholeGame(StrCat("Merges ", name, " into \"", present,
                              "\". What was learned of players' taste for ", name,
                              " is no longer used."));
  }
  if (IsNeutralType(after, type))
    return ToWholeGame(StrCat(name, " becomes neutral, so it is no longer anybody's taste."));
  if (const std::string* former = NameGivenBack(type, before, after)) {
    return ToWholeGame(StrCat(name, " is called \"", *former, "\" again. Actions sent as ", name,
                              " stop counting, unless it is kept as another name in typeAliases."));
  }
  return ToWholeGame(StrCat("Players' taste for ", name,
                            " is no longer used, and its actions stop counting. To rename it "
                            "instead, keep it as another name for the new type, in typeAliases."));
}

}  // namespace

Risk RiskOfSetting(const google::protobuf::FieldDescriptor& field, const v1::Game& before,
                   const v1::Game& after) {
  const std::string& name = field.full_name();
  const v1::Retention& kept = after.retention();
  if (name == "playvane.v1.Rollout.shadow") {
    return ToWholeGame(after.rollout().shadow()
                           ? "Starts shadow mode: nothing more is placed, what is in a scene is "
                             "withdrawn, and the present experiment ends."
                           : "Leaves shadow mode: real players start to be given distractions.");
  }
  if (name == "playvane.v1.Rollout.holdout")
    return ToWholeGame(
        "Changes who is held out, so the present experiment ends and another begins.");
  if (name == "playvane.v1.Retention.event_days" &&
      KeepsLess(before.retention().event_days(), kept.event_days())) {
    return ToWholeGame(StrCat("Events older than ", DayCount(kept.event_days()),
                              " will be erased for good, from 72 hours after the change."));
  }
  if (name == "playvane.v1.Retention.model_days" &&
      KeepsLess(before.retention().model_days(), kept.model_days())) {
    return ToWholeGame(StrCat("Players who stay away for ", DayCount(kept.model_days()),
                              " will be erased for good, from 72 hours after the change."));
  }
  if (name == "playvane.v1.ProfileSettings.pinned" && !after.profile().pinned())
    return ToWholeGame("Unpins the profile, so the next fit replaces it.");
  return {};
}

Risk RiskOfRemoval(const google::protobuf::FieldDescriptor& list, const std::string& key,
                   const v1::Game& before, const v1::Game& after) {
  if (list.containing_type() != v1::Game::descriptor()) return {};
  switch (list.number()) {
    case v1::Game::kActionTypesFieldNumber:
      return RiskOfDroppingType(key, before, after);
    case v1::Game::kTypeAliasesFieldNumber:
      if (DefinesActionType(after, key) || IsNeutralType(after, key) ||
          !DefinesActionType(before, before.type_aliases().at(key)))
        return {};
      return ToWholeGame(
          StrCat("Actions that a build still sends as \"", key, "\" stop counting."));
    case v1::Game::kDistractionsFieldNumber:
      return {Reach::kOneItem, "It is no longer placed, and is withdrawn from live sessions."};
    case v1::Game::kContentFieldNumber:
      return {Reach::kOneItem, "It is no longer offered to anybody."};
    default:
      return {};
  }
}

}  // namespace playvane
