#include "tools/analyze/comparison.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"

namespace playvane {
namespace {

// analysis.proto states it.
constexpr int64_t kSameShiftActions = 50;

std::set<std::string> TypesNamedBy(const v1::Game& game) {
  std::set<std::string> types(game.action_types().begin(), game.action_types().end());
  types.insert(game.neutral_types().begin(), game.neutral_types().end());
  return types;
}

// Gives one definition's types the spellings of another's.
class Respelling {
 public:
  Respelling(const v1::Game& from, const v1::Game& to) {
    const std::set<std::string> own = TypesNamedBy(from);
    const std::set<std::string> wanted = TypesNamedBy(to);
    std::map<std::string, std::string> unclaimed;
    for (const std::string& type : wanted) {
      if (!own.contains(type)) unclaimed.try_emplace(absl::AsciiStrToLower(type), type);
    }
    for (const std::string& type : own) {
      if (wanted.contains(type)) continue;
      if (auto match = unclaimed.extract(absl::AsciiStrToLower(type)))
        names_[type] = match.mapped();
    }
  }

  void Apply(v1::Game& game) const {
    for (std::string& type : *game.mutable_action_types()) Apply(type);
    for (std::string& type : *game.mutable_neutral_types()) Apply(type);
    for (v1::Distraction& item : *game.mutable_distractions()) Apply(*item.mutable_type());
    for (v1::Content& item : *game.mutable_content()) ApplyToKeys(*item.mutable_types());
  }

  void Apply(v1::Profile& profile) const {
    ApplyToKeys(*profile.mutable_after_type());
    ApplyToKeys(*profile.mutable_persistence());
    for (auto& [type, lifts] : *profile.mutable_after_type()) Apply(lifts);
    for (auto& [location, lifts] : *profile.mutable_at_location()) Apply(lifts);
    if (profile.has_popularity()) Apply(*profile.mutable_popularity());
    if (profile.has_after_neutral()) Apply(*profile.mutable_after_neutral());
    if (!profile.has_tastes()) return;
    v1::Tastes& tastes = *profile.mutable_tastes();
    if (tastes.has_spread()) Apply(*tastes.mutable_spread());
    if (tastes.has_typical()) Apply(*tastes.mutable_typical());
    if (tastes.has_plain()) Apply(*tastes.mutable_plain());
    for (v1::Style& style : *tastes.mutable_styles()) Apply(style);
  }

 private:
  void Apply(std::string& type) const {
    if (const auto it = names_.find(type); it != names_.end()) type = it->second;
  }
  void Apply(v1::Lifts& lifts) const { ApplyToKeys(*lifts.mutable_types()); }
  void Apply(v1::Style& style) const {
    Apply(*style.mutable_weights());
    Apply(*style.mutable_strengths());
  }
  template <typename Value>
  void ApplyToKeys(google::protobuf::Map<std::string, Value>& map) const {
    for (const auto& [from, to] : names_) {
      if (!map.contains(from)) continue;
      const Value value = map.at(from);
      map.erase(from);
      map[to] = value;
    }
  }

  std::map<std::string, std::string> names_;
};

struct AlarmPair {
  int64_t delay = 0;
  int first = 0;
  int second = 0;
};

// Every two alarms that could be one shift, nearest first.
std::vector<AlarmPair> NearAlarms(const Findings& first, const Findings& second) {
  using Place = std::pair<absl::string_view, int64_t>;
  const auto place = [](const analysis::v1::Finding& alarm, int64_t offset = 0) {
    return Place(alarm.player_id(), alarm.action_index() + offset);
  };
  std::vector<AlarmPair> pairs;
  for (int b = 0, start = 0; b < second.size(); ++b) {
    while (start < first.size() && place(first[start], kSameShiftActions) < place(second[b]))
      ++start;
    for (int a = start; a < first.size() && place(first[a]) <= place(second[b], kSameShiftActions);
         ++a)
      pairs.push_back({int64_t{second[b].action_index()} - first[a].action_index(), a, b});
  }
  std::ranges::stable_sort(pairs, {}, [](const AlarmPair& pair) { return std::abs(pair.delay); });
  return pairs;
}

}  // namespace

v1::PutGameRequest InTermsOf(const v1::PutGameRequest& first, v1::PutGameRequest second) {
  const Respelling respelling(second.game(), first.game());
  respelling.Apply(*second.mutable_game());
  if (second.has_profile()) {
    respelling.Apply(*second.mutable_profile());
  } else if (first.has_profile()) {
    *second.mutable_profile() = first.profile();
  }
  return second;
}

analysis::v1::Comparison PairAlarms(const Findings& first, const Findings& second) {
  std::vector<bool> first_paired(first.size());
  std::vector<bool> second_paired(second.size());
  std::vector<int64_t> delays;
  for (const AlarmPair& pair : NearAlarms(first, second)) {
    if (first_paired[pair.first] || second_paired[pair.second]) continue;
    first_paired[pair.first] = second_paired[pair.second] = true;
    delays.push_back(pair.delay);
  }
  analysis::v1::Comparison comparison;
  for (int i = 0; i < first.size(); ++i) {
    if (!first_paired[i]) *comparison.add_lost() = first[i];
  }
  for (int i = 0; i < second.size(); ++i) {
    if (!second_paired[i]) *comparison.add_gained() = second[i];
  }
  comparison.set_alarms(second.size());
  comparison.set_shared(delays.size());
  const auto confirmed = [](const Findings& alarms) {
    return std::ranges::count(alarms, v1::OUTCOME_CONFIRMED, &analysis::v1::Finding::outcome);
  };
  comparison.set_confirmed_gained(confirmed(comparison.gained()));
  comparison.set_confirmed_lost(confirmed(comparison.lost()));
  std::ranges::sort(delays);
  if (!delays.empty()) comparison.set_median_delay(static_cast<int>(delays[delays.size() / 2]));
  return comparison;
}

analysis::v1::Comparison Compare(const LogModel& first, const Verdicts& first_verdicts,
                                 const LogModel& second, const Verdicts& second_verdicts) {
  analysis::v1::Comparison comparison = PairAlarms(first_verdicts.alarms, second_verdicts.alarms);
  uint32_t changed = 0;
  for (size_t i = 0; i < first_verdicts.favorites.size(); ++i) {
    changed += first.edition().TypeName(first_verdicts.favorites[i]) !=
               second.edition().TypeName(second_verdicts.favorites[i]);
  }
  comparison.set_changed_favorites(changed);
  return comparison;
}

}  // namespace playvane
