#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "playvane/v1/game.pb.h"
#include "playvane/v1/profile.pb.h"
#include "server/games/vocabulary.h"
#include "server/model/content/catalogue.h"

namespace playvane {

// The symbols of these locations, in order.
std::vector<uint32_t> SortedLocations(const google::protobuf::RepeatedPtrField<std::string>& names,
                                      Vocabulary& vocabulary);

// The names in a definition's content, and their numbers in its Catalogue.
class ContentNames {
 public:
  // Numbers the content of a game that has passed CheckDefinition. Null if it has none.
  std::shared_ptr<const Catalogue> Compile(const v1::Game& game, const v1::ContentProfile& profile,
                                           absl::FunctionRef<int(const std::string&)> slot_of,
                                           Vocabulary& vocabulary);

  // Zero for an id or a pool that the definition lacks.
  uint32_t Symbol(const std::string& id) const { return NumberIn(symbols_, id); }
  uint32_t Pool(const std::string& name) const { return NumberIn(pools_, name); }
  // Leaves out items that the definition lacks.
  v1::ContentProfile Describe(const Appeals& appeals) const;

 private:
  using Numbers = absl::flat_hash_map<std::string, uint32_t>;

  static uint32_t NumberIn(const Numbers& numbers, const std::string& name) {
    const auto it = numbers.find(name);
    return it == numbers.end() ? 0 : it->second;
  }

  Numbers symbols_;
  Numbers pools_;
};

}  // namespace playvane
