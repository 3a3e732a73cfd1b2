#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "client/logs/action_log.h"
#include "server/games/vocabulary.h"

namespace playvane {

// A log's types as an analysis names them, most used first. Spellings that the definition takes for
// one type are one. A type's place in this order is its rank.
class RankedTypes {
 public:
  // How many of them a mix lists. analysis.proto states it.
  static constexpr size_t kInAMix = 12;

  struct Type {
    std::string name;
    uint32_t symbol = 0;
    uint32_t actions = 0;
  };

  RankedTypes() = default;
  // `names` are those of the log's types in `vocabulary`.
  RankedTypes(const ActionLog& log, std::span<const Name> names, const Vocabulary& vocabulary);

  const std::vector<Type>& all() const { return types_; }
  const std::string& name(uint32_t rank) const { return types_[rank].name; }
  uint32_t RankOf(const LoggedAction& action) const { return ranks_[action.type]; }

 private:
  std::vector<Type> types_;
  std::vector<uint32_t> ranks_;  // Indexed as the log's types are.
};

}  // namespace playvane
