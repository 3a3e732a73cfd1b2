// Turns a decision or a ranking into the scenes that answer it.
#include <algorithm>
#include <utility>

#include "client/sdk/types.h"

namespace playvane::sdk {

void Scene::MarkFailed(std::string id) {
  if (std::erase(placed_for_others, id) > 0) return;
  std::erase(placed, id);
  failed.push_back(std::move(id));
}

Scene Decision::SceneFor(const std::string& member_id) const {
  Scene scene{.location = location,
              .available = available,
              .decision_timed_out = !error.empty(),
              .content = content,
              .rank_token = rank_token};
  const auto member = std::find_if(members.begin(), members.end(), [&](const Member& listed) {
    return listed.player_id == member_id;
  });
  if (member != members.end()) scene.decision_token = member->token;
  for (const Distraction& distraction : place) {
    const bool own =
        distraction.meant_for.empty()
            ? member_id == player_id
            : std::count(distraction.meant_for.begin(), distraction.meant_for.end(), member_id) > 0;
    (own ? scene.placed : scene.placed_for_others).push_back(distraction.id);
  }
  return scene;
}

Scene Ranking::ToScene() const {
  Scene scene{.location = location, .available = available, .rank_token = token};
  for (const RankedItem& item : items) scene.content.push_back(item.id);
  return scene;
}

}  // namespace playvane::sdk
