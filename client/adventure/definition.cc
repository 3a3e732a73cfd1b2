#include "client/adventure/definition.h"

#include <chrono>

#include "client/replay/game_setup.h"
#include "client/replay/ops_caller.h"

namespace playvane::adventure {
namespace {

// In actions. Short, so that a false alarm does not hide the study's switch.
constexpr int kStudyCoolDown = 5;
// The study wants a recovery within five turns of the switch. This is the server's limit.
constexpr double kStudyAlarmsPerThousand = 100;

// A rumour is easily taken for part of the world. A character who seeks the player out is not.
constexpr double kHintManipulativity = 0.1;
constexpr double kCauseManipulativity = 0.25;

// Adds the step, and the manager actions that the game can carry out for it.
v1::PlotPoint& AddPlotPoint(const Content& content, const QuestStep& step, v1::Story& story) {
  const auto add_action = [&](const char* prefix, v1::ManagerActionKind kind,
                              double manipulativity) {
    v1::ManagerAction& action = *story.add_manager_actions();
    action.set_id(prefix + step.id);
    action.set_kind(kind);
    action.set_plot_point(step.id);
    action.set_manipulativity(manipulativity);
  };
  add_action("hint-", v1::MANAGER_ACTION_KIND_HINT, kHintManipulativity);
  if (!step.cause.empty())
    add_action("cause-", v1::MANAGER_ACTION_KIND_CAUSE, kCauseManipulativity);

  v1::PlotPoint& point = *story.add_plot_points();
  point.set_id(step.id);
  // Hardly any two steps share a room, so only regions can show whether a story stays in one place.
  point.set_location(content.FindRoom(step.room)->region);
  point.set_thought(step.thought);
  point.add_characters(step.thing);
  point.mutable_motivated_by()->Add(step.motivated_by.begin(), step.motivated_by.end());
  point.mutable_objects()->Add(step.objects.begin(), step.objects.end());
  return point;
}

v1::Story DefineStory(const Content& content) {
  v1::Story story;
  for (const Quest& quest : content.quests) {
    for (size_t i = 0; i < quest.steps.size(); ++i) {
      v1::PlotPoint& point = AddPlotPoint(content, quest.steps[i], story);
      point.set_subplot(quest.name);
      if (i > 0) point.add_after_all(quest.steps[i - 1].id);
    }
  }
  for (const QuestStep& ending : content.endings) {
    v1::PlotPoint& point = AddPlotPoint(content, ending, story);
    point.set_ending(true);
    for (const Quest& quest : content.quests) point.add_after_all(quest.steps.back().id);
  }
  return story;
}

}  // namespace

std::string GameId(bool study) { return study ? "adventure-study" : "adventure"; }

v1::Game Definition(const Content& content, bool study) {
  v1::Game game;
  game.set_id(GameId(study));
  for (const char* style : kStyles) game.add_action_types(style);
  game.add_neutral_types(kMove);
  for (const Thing& thing : content.distractions) {
    v1::Distraction& distraction = *game.add_distractions();
    distraction.set_id(thing.id);
    distraction.set_type(thing.style);
    if (study) continue;
    v1::Content& item = *game.add_content();
    item.set_id(thing.id);
    (*item.mutable_types())[thing.style] = 1;
  }
  *game.mutable_story() = DefineStory(content);
  if (study) {
    game.mutable_detector()->set_false_alarms_per_thousand(kStudyAlarmsPerThousand);
    v1::BanditSettings& bandit = *game.mutable_bandit();
    bandit.set_cool_down(kStudyCoolDown);
    // Section 5.3.2: CUCB with two distractions a room, until the game ends.
    bandit.set_policy(v1::POLICY_KIND_CUCB);
    bandit.set_run_to_budget(true);
    bandit.set_per_recovery(content.distractions.size());
  }
  return game;
}

absl::Status DefineIfAbsent(const Content& content, bool study, const Endpoint& server) {
  OpsCaller ops(server, std::chrono::seconds(5));
  return DefineSampleGame(ops, Definition(content, study));
}

}  // namespace playvane::adventure
