#include "client/adventure/typist.h"

#include <limits>

#include "client/bots/preferences.h"

namespace playvane::adventure {

std::string Typist::NextLine(const Adventure& game, int favorite) {
  const char* wanted = kStyles[bots::DrawType(bots::Favoring(kStyles.size(), favorite), random_)];
  for (size_t i = 0; i < game.in_view().size(); ++i) {
    const Thing* thing = game.in_view()[i];
    if (thing->style != wanted || !used_here_.insert(thing).second) continue;
    const std::string line = thing->verb + " " + thing->name;
    const Command meant = Parse(line, game.content().styles, game.in_view());
    // Two things in view can share a name.
    return meant.kind == Command::Kind::kUse ? line : std::to_string(i + 1);
  }

  used_here_.clear();
  std::string way;
  double least = std::numeric_limits<double>::infinity();
  for (const std::string& exit : game.room().exits) {
    const double seen = game.visits(*game.content().Beyond(game.room(), exit)) + random_.Uniform();
    if (seen < least) {
      least = seen;
      way = exit;
    }
  }
  return "go " + way;
}

}  // namespace playvane::adventure
