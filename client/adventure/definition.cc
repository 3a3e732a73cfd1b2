#include "client/adventure/definition.h"

#include <chrono>

#include "client/replay/ops_caller.h"
#include "playvane/v1/ops_service.pb.h"

namespace playvane::adventure {
namespace {

// A sitting lasts a hundred turns or so, and a false alarm costs only a few distractions. Half of a
// contented player's turns are moves here, so wandering is weak evidence, and needs a low
// threshold.
constexpr double kPlayAlarmsPerThousand = 70;
// In actions. Short, so that a false alarm does not hide a real shift that follows it.
constexpr int kCoolDown = 5;
// The study wants a recovery within five turns of the switch. This is the server's limit.
constexpr double kStudyAlarmsPerThousand = 100;

}  // namespace

std::string GameId(bool study) { return study ? "adventure-study" : "adventure"; }

absl::Status PutDefinition(const Content& content, bool study, const std::string& server) {
  v1::PutGameRequest request;
  v1::Game& game = *request.mutable_game();
  game.set_id(GameId(study));
  for (const char* style : kStyles) game.add_action_types(style);
  game.add_neutral_types(kMove);
  for (const Thing& thing : content.distractions) {
    v1::Distraction& distraction = *game.add_distractions();
    distraction.set_id(thing.id);
    distraction.set_type(thing.style);
  }
  game.mutable_detector()->set_false_alarms_per_thousand(study ? kStudyAlarmsPerThousand
                                                               : kPlayAlarmsPerThousand);
  game.mutable_bandit()->set_cool_down(kCoolDown);
  if (study) {
    // Section 5.3.2: CUCB with two distractions a room, until the game ends.
    v1::BanditSettings& bandit = *game.mutable_bandit();
    bandit.set_policy(v1::POLICY_KIND_CUCB);
    bandit.set_run_to_budget(true);
    bandit.set_per_recovery(content.distractions.size());
  }
  v1::PutGameResponse response;
  return OpsCaller(server, std::chrono::seconds(5)).Call("PutGame", request, response);
}

}  // namespace playvane::adventure
