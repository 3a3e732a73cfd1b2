#include "client/adventure/service_link.h"

#include <chrono>
#include <utility>

namespace playvane::adventure {
namespace {

// The SDK answers every request by its own deadline, so this only paces the polling.
constexpr std::chrono::milliseconds kPollWait{100};

}  // namespace

ServiceLink::ServiceLink(sdk::Client& client, std::string player_id)
    : client_(client), session_(client.StartSession(std::move(player_id))) {}

ServiceLink::~ServiceLink() { client_.EndSession(session_); }

sdk::Ranking ServiceLink::Rank(sdk::RankOptions options) {
  if (!online_) {
    return {.error = "offline", .location = options.location, .available = options.available};
  }
  client_.Rank(session_, std::move(options));
  sdk::Updates updates;
  while (updates.rankings.empty()) updates = client_.Poll(kPollWait);
  const sdk::Ranking& ranking = updates.rankings.front();
  online_ = ranking.error.empty() || ranking.refused;
  rank_refusal_ = ranking.refused ? ranking.error : "";
  return ranking;
}

sdk::Decision ServiceLink::Decide(const sdk::Scene& scene) {
  if (!online_) return {};
  client_.DecideForScene(session_, scene);
  sdk::Updates updates;
  while (updates.decisions.empty()) updates = client_.Poll(kPollWait);
  online_ = updates.decisions.front().error.empty();
  return updates.decisions.front();
}

sdk::StoryDecision ServiceLink::ManageStory(bool restart) {
  if (!online_) return {};
  client_.ManageStory(session_, restart);
  sdk::Updates updates;
  while (updates.story_decisions.empty()) updates = client_.Poll(kPollWait);
  return updates.story_decisions.front();
}

void ServiceLink::Refresh() {
  if (!asking_) client_.GetPlayer(session_.player_id());
  asking_ = true;
  do {
    for (sdk::PlayerModel& model : client_.Poll(online_ ? kPollWait : 0 * kPollWait).players) {
      asking_ = false;
      online_ = model.error.empty();
      if (online_) belief_ = std::move(model);
    }
  } while (asking_ && online_);
}

}  // namespace playvane::adventure
