#include "client/bots/game_definition.h"

namespace playvane::bots {

playvane::v1::Game DefineGame(const World& world, const std::string& id) {
  playvane::v1::Game game;
  game.set_id(id);
  for (const std::string& type : world.types()) game.add_action_types(type);
  game.add_neutral_types(world.TypeName(kMove));
  for (const int index : world.distractions()) {
    const Object& object = world.objects()[index];
    playvane::v1::Distraction& distraction = *game.add_distractions();
    distraction.set_id(object.name);
    distraction.set_type(world.TypeName(object.type));
  }
  return game;
}

}  // namespace playvane::bots
