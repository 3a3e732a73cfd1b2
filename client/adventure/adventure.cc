#include "client/adventure/adventure.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace playvane::adventure {
namespace {

// As many as the study's CUCB places.
constexpr int kRotatedPerRoom = 2;
// With five styles, and two in many rooms already, more would leave little to choose.
constexpr uint32_t kRankedPerRoom = 1;

}  // namespace

Adventure::Adventure(const Content& content, ServiceLink& link, bool study)
    : content_(content), link_(link), study_(study), plotline_(content, link, !study) {
  Enter(content.rooms.front());
  link_.Refresh();
  // The drama manager cannot cause a quest's first step, so this has no text for the player.
  plotline_.Steer();
}

std::string Adventure::Act(const Command& command) {
  std::string story;
  switch (command.kind) {
    case Command::Kind::kGo: {
      const Room* next = content_.Beyond(*room_, command.text);
      if (next == nullptr) return absl::StrCat("There is no way ", command.text, " from here.");
      TakeTurn(kMove);
      Enter(*next);
      break;
    }
    case Command::Kind::kUse:
      story = Use(command.thing);
      break;
    case Command::Kind::kAttempt:
      // A vain attempt still shows what the player wants.
      TakeTurn(command.text);
      story = absl::StrCat("You look for a chance at ", command.text, ", and find none here.");
      break;
    default:
      return command.text;
  }
  link_.Refresh();
  return story + plotline_.Steer();
}

int Adventure::visits(const Room& room) const {
  const auto found = visits_.find(room.id);
  return found == visits_.end() ? 0 : found->second;
}

void Adventure::Enter(const Room& room) {
  room_ = &room;
  ++visits_[room.id];
  in_view_.clear();
  ranked_.clear();
  placed_.clear();
  std::set<std::string> offer = {kMove};
  for (const Thing& thing : room.things) {
    in_view_.push_back(&thing);
    offer.insert(thing.style);
  }
  sdk::Scene scene{.location = room.id, .available = {offer.begin(), offer.end()}};
  if (!study_) scene = FillRoom(scene);
  if (!study_ || turn() >= kStudyDistractionTurn) scene = PlaceDistractions(scene);
  link_.Track(scene);
}

sdk::Scene Adventure::FillRoom(const sdk::Scene& scene) {
  const sdk::Ranking ranking = link_.Rank(
      {.count = kRankedPerRoom, .location = scene.location, .available = scene.available});
  sdk::Scene filled = ranking.ToScene();
  // The server's definition may list things that this build of the game lacks.
  std::erase_if(filled.content,
                [&](const std::string& id) { return content_.FindDistraction(id) == nullptr; });
  for (const std::string& id : filled.content) ranked_.push_back(content_.FindDistraction(id));
  in_view_.insert(in_view_.end(), ranked_.begin(), ranked_.end());
  if (ranking.error.empty() || !ranked_.empty()) return filled;

  // With no ranking, the styles that the room lacks take turns. The server may know no content, so
  // it is told only the style.
  for (size_t i = 0; i < kStyles.size(); ++i) {
    const Thing* thing = NextInRotation();
    if (thing == nullptr || std::ranges::count(scene.available, thing->style) > 0) continue;
    in_view_.push_back(thing);
    filled.available.push_back(thing->style);
    break;
  }
  return filled;
}

sdk::Scene Adventure::PlaceDistractions(const sdk::Scene& scene) {
  const sdk::Decision decision = link_.Decide(scene);
  std::vector<const Thing*> things;
  for (const sdk::Distraction& wanted : decision.place)
    things.push_back(content_.FindDistraction(wanted.id));
  if (study_ && decision.phase != sdk::Phase::kRecovering) {
    // The protocol needs distractions now, and the API cannot force a recovery.
    for (int i = 0; i < kRotatedPerRoom; ++i) things.push_back(NextInRotation());
    ++rotated_rooms_;
  }
  sdk::Scene with_distractions = scene;
  for (const Thing* thing : things) {
    if (thing == nullptr || std::ranges::find(in_view_, thing) != in_view_.end()) continue;
    in_view_.push_back(thing);
    placed_.insert(thing->id);
    with_distractions.placed.push_back(thing->id);
  }
  return with_distractions;
}

const Thing* Adventure::NextInRotation() {
  const size_t round = rotation_ / kStyles.size();
  const char* style = kStyles[rotation_++ % kStyles.size()];
  std::vector<const Thing*> of_style;
  for (const Thing& thing : content_.distractions) {
    if (thing.style == style) of_style.push_back(&thing);
  }
  return of_style.empty() ? nullptr : of_style[round % of_style.size()];
}

std::string Adventure::Use(size_t place) {
  const Thing& thing = *in_view_[place];
  TakeTurn(thing.style, &thing);
  if (thing.id.empty()) return thing.result + plotline_.Use(*room_, thing);
  std::erase(in_view_, &thing);
  return thing.result;
}

void Adventure::TakeTurn(const std::string& type, const Thing* used) {
  sdk::Action action{.type = type};
  if (used != nullptr && placed_.contains(used->id)) action.distraction = used->id;
  if (used != nullptr && std::ranges::count(ranked_, used) > 0) action.content = used->id;
  turns_.push_back({type, room_->id, action.distraction});
  link_.Track(action);
}

}  // namespace playvane::adventure
