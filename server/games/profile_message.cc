#include "server/games/profile_message.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/games/definition.h"
#include "server/games/ids.h"
#include "server/games/limits.h"
#include "server/model/content/history.h"
#include "server/model/preferences/profile_fit.h"

namespace playvane {
namespace {

using TypeNames = std::span<const std::string>;

// The filter multiplies several lifts in single precision, and divides by the chance that a run
// ends.
constexpr float kLeastLift = 1e-3F;
constexpr float kMostLift = 1e3F;
constexpr float kMostRunChance = 0.99F;
constexpr float kLeastChance = 1e-8F;

// Checks a map's size and keys, and each value with `check`.
template <typename Map, typename Check>
absl::Status CheckMap(const std::string& field, const Map& map, size_t limit, Check check) {
  PV_TRY(CheckRange("the size of " + field, static_cast<double>(map.size()), 0,
                    static_cast<double>(limit)));
  for (const auto& [name, value] : map) {
    PV_TRY(CheckName("a key of " + field, name));
    PV_TRY(check(absl::StrCat(field, "[\"", absl::Utf8SafeCEscape(name), "\"]"), value));
  }
  return absl::OkStatus();
}

absl::Status CheckLifts(const std::string& field, const v1::Lifts& lifts) {
  return CheckMap(field + ".types", lifts.types(), kMaxTypes,
                  [](const std::string& at, float lift) {
                    return CheckRange(at, lift, kLeastLift, kMostLift);
                  });
}

absl::Status CheckLength(absl::string_view field, int length, int full) {
  if (length == 0 || length == full) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(field, " has ", length, " values, and must have ", full, " or none"));
}

absl::Status CheckPersistence(const std::string& field, const v1::Persistence& persistence) {
  const std::string list = field + ".byRunLength";
  PV_TRY(CheckLength(list, persistence.by_run_length_size(), kRunClasses));
  for (const float chance : persistence.by_run_length()) {
    PV_TRY(CheckRange(list, chance, 0, kMostRunChance));
  }
  return absl::OkStatus();
}

absl::Status CheckStyle(const std::string& field, const v1::Style& style) {
  PV_TRY(CheckRange(field + ".share", style.share(), kLeastChance, 1));
  PV_TRY(CheckLifts(field + ".weights", style.weights()));
  PV_TRY(CheckLifts(field + ".strengths", style.strengths()));
  PV_TRY(CheckRange(field + ".idleness", style.idleness(), kLeastLift, 0.95));
  return CheckRange(field + ".idleStrength", style.idle_strength(), kLeastLift, kMostLift);
}

absl::Status CheckTastes(const v1::Tastes& tastes) {
  const std::string field = "profile.tastes.";
  PV_TRY(CheckRange("the number of " + field + "styles", tastes.styles_size(), 1, limits::kStyles));
  PV_TRY(CheckStyle(field + "plain", tastes.plain()));
  PV_TRY(CheckRange(field + "plain.share", tastes.plain().share(), 0, 0.99));
  double shares = tastes.plain().share();
  for (const v1::Style& style : tastes.styles()) {
    PV_TRY(CheckStyle(field + "styles", style));
    shares += style.share();
  }
  PV_TRY(CheckRange("the sum of the styles' shares", shares, 0.99, 1.01));
  PV_TRY(CheckRange(field + "favoriteShare", tastes.favorite_share(), 0.01, 0.999));
  PV_TRY(CheckRange(field + "favoriteStrength", tastes.favorite_strength(), kLeastLift, kMostLift));
  PV_TRY(CheckRange(field + "shiftChance", tastes.shift_chance(), kLeastChance, 0.2));
  PV_TRY(CheckRange(field + "slipChance", tastes.slip_chance(), kLeastChance, 0.5));
  PV_TRY(CheckLifts(field + "spread", tastes.spread()));
  PV_TRY(CheckRange(field + "recentMemory", tastes.recent_memory(), 0.1, 0.999));
  PV_TRY(CheckRange(field + "tasteStrength", tastes.taste_strength(), 0.1, 1e6));
  PV_TRY(CheckRange(field + "restlessShare", tastes.restless_share(), 0.001, 0.999));
  PV_TRY(CheckRange(field + "curiosity", tastes.curiosity(), 0.01, 100));
  PV_TRY(CheckLifts(field + "typical", tastes.typical()));
  PV_TRY(CheckRange(field + "noise", tastes.noise(), 0, 1));
  return CheckRange(field + "memory", tastes.memory(), 0.5, 0.99999);
}

absl::Status CheckAlarmRates(const google::protobuf::RepeatedPtrField<v1::AlarmRate>& rates) {
  PV_TRY(CheckRange("the number of profile.alarmRates", rates.size(), 0, limits::kAlarmRates));
  for (const v1::AlarmRate& rate : rates) {
    PV_TRY(CheckRange("profile.alarmRates.perThousand", rate.per_thousand(), 1e-6, 1000));
    PV_TRY(CheckRange("profile.alarmRates.logOdds", rate.log_odds(), 0, 100));
  }
  if (std::ranges::is_sorted(rates, std::greater(), &v1::AlarmRate::per_thousand) &&
      std::ranges::is_sorted(rates, {}, &v1::AlarmRate::log_odds)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "profile.alarmRates must go from most alarms to fewest, with rising logOdds");
}

absl::Status CheckAppeals(const v1::ContentProfile& content) {
  const std::string field = "profile.content.";
  PV_TRY(CheckRange(field + "strength", content.strength(), 0.1, 1e6));
  PV_TRY(CheckLength(field + "wear", content.wear_size(), Wear::kLevels));
  for (const float wear : content.wear()) PV_TRY(CheckRange(field + "wear", wear, 0.001, 100));
  return CheckMap(field + "items", content.items(), limits::kContent,
                  [](const std::string& at, const v1::Appeal& appeal) {
                    PV_TRY(CheckRange(at + ".taken", appeal.taken(), 0, 1e9));
                    return CheckRange(at + ".expected", appeal.expected(), 0, 1e9);
                  });
}

// Writes a list that is indexed by slot into a map by type.
template <typename List, typename Map, typename Convert>
void NameSlots(const List& list, TypeNames types, Map& map, Convert convert) {
  for (size_t slot = 0; slot < std::min(list.size(), types.size()); ++slot) {
    if (!types[slot].empty()) map[types[slot]] = convert(list[slot]);
  }
}

// The reverse. A slot that the map lacks is `blank`.
template <typename Map, typename Value, typename Convert>
std::vector<Value> NumberSlots(const Map& map, TypeNames types, const Value& blank,
                               Convert convert) {
  std::vector<Value> list(map.empty() ? 0 : types.size(), blank);
  for (size_t slot = 0; slot < list.size(); ++slot) {
    if (const auto it = map.find(types[slot]); it != map.end()) list[slot] = convert(it->second);
  }
  return list;
}

v1::Tastes TastesToMessage(const Profile& profile, TypeNames types) {
  const auto describe = [&](const Profile::Style& style, v1::Style& named) {
    const auto bounded = [](float value) { return std::clamp(value, kLeastLift, kMostLift); };
    named.set_share(style.share);
    for (int slot = 0; slot < std::ssize(types); ++slot) {
      if (types[slot].empty()) continue;
      (*named.mutable_weights()->mutable_types())[types[slot]] = bounded(style.weight(slot));
      (*named.mutable_strengths()->mutable_types())[types[slot]] =
          bounded(style.strengths.at(slot));
    }
    named.set_idleness(bounded(style.weight(kNeutral)));
    named.set_idle_strength(style.strengths[kNeutral]);
  };
  v1::Tastes tastes;
  for (const Profile::Style& style : profile.styles) describe(style, *tastes.add_styles());
  describe(profile.plain, *tastes.mutable_plain());
  tastes.set_favorite_share(profile.favorite_share);
  tastes.set_favorite_strength(profile.favorite_strength);
  tastes.set_shift_chance(profile.shift_chance);
  tastes.set_slip_chance(profile.slip_chance);
  tastes.set_memory(profile.memory);
  NameSlots(profile.spread, types, *tastes.mutable_spread()->mutable_types(), std::identity());
  tastes.set_recent_memory(profile.recent_memory);
  tastes.set_taste_strength(profile.taste_strength);
  tastes.set_restless_share(profile.restless_share);
  tastes.set_curiosity(profile.curiosity);
  NameSlots(profile.typical, types, *tastes.mutable_typical()->mutable_types(), std::identity());
  tastes.set_noise(profile.noise);
  return tastes;
}

void ReadTastes(const v1::Tastes& tastes, TypeNames types, Profile& profile) {
  // A type that was added since the fit is taken to be a minor one, about which little is known.
  const float minor = 1 - tastes.favorite_share();
  const auto read = [&](const v1::Style& named) {
    Profile::Style style(named.share(), minor, 1, named.idleness(), named.idle_strength());
    const auto weights = NumberSlots(named.weights().types(), types, minor, std::identity());
    const auto strengths = NumberSlots(named.strengths().types(), types, 1.0F, std::identity());
    for (int slot = 0; slot < std::ssize(weights); ++slot)
      style.Set(slot, weights[slot], strengths.empty() ? 1 : strengths[slot]);
    return style;
  };
  profile.styles.clear();
  std::ranges::transform(tastes.styles(), std::back_inserter(profile.styles), read);
  profile.plain = read(tastes.plain());
  profile.favorite_share = tastes.favorite_share();
  profile.favorite_strength = tastes.favorite_strength();
  profile.shift_chance = tastes.shift_chance();
  profile.slip_chance = tastes.slip_chance();
  profile.memory = tastes.memory();
  profile.spread = NumberSlots(tastes.spread().types(), types, 1.0F, std::identity());
  profile.recent_memory = tastes.recent_memory();
  profile.taste_strength = tastes.taste_strength();
  profile.restless_share = tastes.restless_share();
  profile.curiosity = tastes.curiosity();
  profile.typical = NumberSlots(tastes.typical().types(), types, minor, std::identity());
  profile.noise = tastes.noise();
}

}  // namespace

absl::Status CheckProfile(const v1::Profile& message) {
  PV_TRY(CheckLifts("profile.popularity", message.popularity()));
  PV_TRY(CheckMap("profile.atLocation", message.at_location(), kFitLocations, CheckLifts));
  PV_TRY(CheckMap("profile.afterType", message.after_type(), kMaxTypes, CheckLifts));
  PV_TRY(CheckLifts("profile.afterNeutral", message.after_neutral()));
  PV_TRY(CheckMap("profile.persistence", message.persistence(), kMaxTypes, CheckPersistence));
  PV_TRY(CheckPersistence("profile.neutralPersistence", message.neutral_persistence()));
  if (message.has_tastes()) PV_TRY(CheckTastes(message.tastes()));
  if (message.has_content()) PV_TRY(CheckAppeals(message.content()));
  return CheckAlarmRates(message.alarm_rates());
}

v1::Profile ProfileToMessage(const Profile& profile, TypeNames types,
                             absl::FunctionRef<std::string(uint32_t)> location_name) {
  const auto lifts = [types](const Profile::Lifts& list) {
    v1::Lifts named;
    NameSlots(list, types, *named.mutable_types(), std::identity());
    return named;
  };
  const auto persistence = [](const Profile::Persistence& chances) {
    v1::Persistence listed;
    listed.mutable_by_run_length()->Add(chances.begin(), chances.end());
    return listed;
  };
  v1::Profile message;
  message.set_version(profile.version);
  message.set_players(profile.players);
  message.set_actions(profile.actions);
  *message.mutable_popularity() = lifts(profile.popularity);
  for (const auto& [location, list] : profile.at_location) {
    (*message.mutable_at_location())[location_name(location)] = lifts(list);
  }
  NameSlots(profile.after_type, types, *message.mutable_after_type(), lifts);
  *message.mutable_after_neutral() = lifts(profile.after_neutral);
  NameSlots(profile.persistence, types, *message.mutable_persistence(), persistence);
  *message.mutable_neutral_persistence() = persistence(profile.neutral_persistence);
  *message.mutable_tastes() = TastesToMessage(profile, types);
  for (const Profile::AlarmRate& rate : profile.alarm_rates) {
    v1::AlarmRate& added = *message.add_alarm_rates();
    added.set_per_thousand(rate.per_thousand);
    added.set_log_odds(rate.log_odds);
  }
  return message;
}

Profile ProfileFromMessage(const v1::Profile& message, TypeNames types,
                           absl::FunctionRef<uint32_t(const std::string&)> location_number) {
  const auto lifts = [types](const v1::Lifts& named) {
    return NumberSlots(named.types(), types, 1.0F, std::identity());
  };
  const auto persistence = [](const v1::Persistence& listed) {
    Profile::Persistence chances{};
    std::copy_n(listed.by_run_length().begin(), std::min(listed.by_run_length_size(), kRunClasses),
                chances.begin());
    return chances;
  };
  Profile profile;
  profile.version = message.version();
  profile.players = message.players();
  profile.actions = message.actions();
  profile.popularity = lifts(message.popularity());
  for (const auto& [location, named] : message.at_location()) {
    profile.at_location[location_number(location)] = lifts(named);
  }
  profile.after_type = NumberSlots(message.after_type(), types, Profile::Lifts(), lifts);
  profile.after_neutral = lifts(message.after_neutral());
  profile.persistence =
      NumberSlots(message.persistence(), types, Profile::Persistence{}, persistence);
  profile.neutral_persistence = persistence(message.neutral_persistence());
  if (!message.has_tastes()) return profile;
  ReadTastes(message.tastes(), types, profile);
  for (const v1::AlarmRate& rate : message.alarm_rates()) {
    profile.alarm_rates.push_back({rate.per_thousand(), rate.log_odds()});
  }
  return profile;
}

}  // namespace playvane
