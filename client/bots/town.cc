#include "client/bots/town.h"

namespace playvane::bots {

const World& Town() {
  static constexpr char kText[] =
#include "client/bots/town.inc"
      ;
  static const auto& town = *new World(World::Parse(kText).value());
  return town;
}

}  // namespace playvane::bots
