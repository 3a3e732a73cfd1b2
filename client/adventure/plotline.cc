#include "client/adventure/plotline.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

namespace playvane::adventure {

Plotline::Plotline(const Content& content, ServiceLink& link, bool managed)
    : content_(content), link_(link), managed_(managed), steps_done_(content.quests.size()) {}

std::string Plotline::Use(const Room& room, const Thing& thing) {
  for (const QuestStep* step : Open()) {
    if (step->room == room.id && step->thing == thing.name) return Take(*step);
  }
  return "";
}

std::string Plotline::Steer() {
  std::string story;
  // A plot point that the manager causes gives it another turn.
  while (managed_ && ending_ == nullptr && !std::exchange(asked_, true)) {
    const std::optional<sdk::ManagerAction> action = link_.ManageStory(next_.restart).action;
    if (!action) break;
    const std::vector<const QuestStep*> open = Open();
    const auto step = std::ranges::find(open, action->plot_point, &QuestStep::id);
    if (action->kind == sdk::ManagerAction::Kind::kHint) {
      next_.manager_action = action->id;
      hinted_.insert(action->plot_point);
    } else if (action->kind == sdk::ManagerAction::Kind::kCause && step != open.end() &&
               !(*step)->cause.empty()) {
      next_.manager_action = action->id;
      absl::StrAppend(&story, "\n", (*step)->cause, Take(**step));
    }
  }
  return story;
}

std::vector<const QuestStep*> Plotline::Open() const {
  std::vector<const QuestStep*> open;
  for (size_t i = 0; i < steps_done_.size(); ++i) {
    const std::vector<QuestStep>& steps = content_.quests[i].steps;
    if (steps_done_[i] < steps.size()) open.push_back(&steps[steps_done_[i]]);
  }
  if (open.empty() && ending_ == nullptr) {
    for (const QuestStep& ending : content_.endings) open.push_back(&ending);
  }
  return open;
}

bool Plotline::QuestsComplete() const {
  return std::ranges::equal(steps_done_, content_.quests, {}, {},
                            [](const Quest& quest) { return quest.steps.size(); });
}

std::string Plotline::Take(const QuestStep& step) {
  next_.id = step.id;
  link_.Track(std::exchange(next_, {}));
  asked_ = false;

  std::string story = " " + step.result;
  if (QuestsComplete()) {
    ending_ = &step;
    return story + "\n* The story is over. Wander for as long as you like.";
  }
  for (size_t i = 0; i < steps_done_.size(); ++i) {
    const Quest& quest = content_.quests[i];
    size_t& done = steps_done_[i];
    if (done == quest.steps.size() || &quest.steps[done] != &step) continue;
    ++done;
    absl::StrAppend(&story, "\n* ", quest.name,
                    done == quest.steps.size() ? " is complete. " + quest.ending
                                               : ": " + quest.steps[done].hint);
  }
  if (QuestsComplete()) {
    for (const QuestStep& ending : content_.endings) absl::StrAppend(&story, "\n* ", ending.hint);
  }
  return story;
}

}  // namespace playvane::adventure
