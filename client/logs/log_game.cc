#include "client/logs/log_game.h"

#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/text/name_match.h"

namespace playvane {
namespace {

// The API's limit on a game.
constexpr int kMaxActionTypes = 64;

// The types that `pattern` names, of those that the log uses or offers.
std::set<std::string> SpellingsIn(const ActionLog& log, const std::string& pattern) {
  std::set<std::string> names(log.types.begin(), log.types.end());
  for (const std::vector<std::string>& offer : log.offers) names.insert(offer.begin(), offer.end());
  const std::string key = NameKey(pattern);
  std::erase_if(names,
                [&](const std::string& name) { return !MatchesWildcard(key, NameKey(name)); });
  return names;
}

}  // namespace

absl::StatusOr<v1::Game> GameOfLog(const ActionLog& log, const std::vector<std::string>& neutral) {
  const std::vector<std::string> types = TypesByUse(log);
  v1::Game game;
  game.set_id("log");
  for (const std::string& type : neutral) {
    const std::set<std::string> spellings = SpellingsIn(log, type);
    if (spellings.empty()) return UnknownType("--neutral", type, types);
    for (const std::string& spelling : spellings) {
      if (!absl::c_linear_search(game.neutral_types(), spelling)) game.add_neutral_types(spelling);
    }
  }
  for (const std::string& type : types) {
    if (game.action_types_size() == kMaxActionTypes) break;
    if (absl::c_linear_search(game.neutral_types(), type)) continue;
    game.add_action_types(type);
    v1::Distraction& distraction = *game.add_distractions();
    distraction.set_id(absl::StrCat("distraction-", game.distractions_size()));
    distraction.set_type(type);
  }
  if (types.empty()) return absl::InvalidArgumentError("the log has no actions");
  if (game.action_types().empty()) {
    return absl::InvalidArgumentError("every type in the log is neutral");
  }
  return game;
}

}  // namespace playvane
