#include "tools/analyze/ranked_types.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

namespace playvane {

RankedTypes::RankedTypes(const ActionLog& log, std::span<const Name> names,
                         const Vocabulary& vocabulary)
    : ranks_(log.types.size()) {
  std::vector<uint32_t> uses(log.types.size());
  for (const PlayerLog& player : log.players) {
    for (const LoggedAction& action : player.actions) ++uses[action.type];
  }
  std::map<std::string, std::vector<uint32_t>> spellings;
  for (uint32_t type = 0; type < uses.size(); ++type) {
    if (uses[type] == 0) continue;
    const uint32_t symbol = names[type].symbol;
    const std::string name(symbol != 0 ? vocabulary.Text({.symbol = symbol}) : log.types[type]);
    spellings[name].push_back(type);
  }
  for (const auto& [name, types] : spellings) {
    types_.push_back({name, names[types[0]].symbol});
    for (const uint32_t type : types) types_.back().actions += uses[type];
  }
  std::ranges::stable_sort(types_, std::greater(), &Type::actions);
  for (uint32_t rank = 0; rank < types_.size(); ++rank) {
    for (const uint32_t type : spellings[types_[rank].name]) ranks_[type] = rank;
  }
}

}  // namespace playvane
