// The rules of the adventure, and the state of one playthrough.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "client/adventure/content.h"
#include "client/adventure/parser.h"
#include "client/adventure/plotline.h"
#include "client/adventure/service_link.h"

namespace playvane::adventure {

// The protocol of Vinogradov (2024), section 5.3.1, in turns taken.
inline constexpr int kStudySwitchTurn = 20;
inline constexpr int kStudyDistractionTurn = 25;
inline constexpr int kStudyEndTurn = 75;

// One action. Looking and other commands that change nothing take no turn.
struct Turn {
  // A style, or kMove.
  std::string type;
  std::string room;
  // The id of the distraction used, if any.
  std::string distraction;
};

class Adventure {
 public:
  // Enters the first room. `content` and `link` must outlive the adventure. A `study` has
  // distractions from kStudyDistractionTurn on, and neither ranks its content nor has its story
  // managed.
  Adventure(const Content& content, ServiceLink& link, bool study = false);

  // Carries out kGo, kUse or kAttempt, and says what happened. Other commands give their text.
  std::string Act(const Command& command);

  const Content& content() const { return content_; }
  const ServiceLink& link() const { return link_; }
  const Room& room() const { return *room_; }
  const std::vector<const Thing*>& in_view() const { return in_view_; }
  const std::vector<Turn>& turns() const { return turns_; }
  int turn() const { return static_cast<int>(turns_.size()); }
  int visits(const Room& room) const;
  const Plotline& plotline() const { return plotline_; }
  // What the service's ranking put in this room, used or not.
  const std::vector<const Thing*>& ranked() const { return ranked_; }
  // How many rooms of a study had their distractions from the game and not from the service.
  int rotated_rooms() const { return rotated_rooms_; }

 private:
  void Enter(const Room& room);
  // Adds the player's ranked things to the room, and returns `scene` with them.
  sdk::Scene FillRoom(const sdk::Scene& scene);
  // Adds distractions to the room, and returns `scene` with them.
  sdk::Scene PlaceDistractions(const sdk::Scene& scene);
  // The next thing in a cycle through the styles, and through each style's things. Null if the
  // style whose turn it is has none.
  const Thing* NextInRotation();
  std::string Use(size_t place);
  void TakeTurn(const std::string& type, const Thing* used = nullptr);

  const Content& content_;
  ServiceLink& link_;
  const bool study_;
  Plotline plotline_;

  const Room* room_ = nullptr;
  std::vector<const Thing*> in_view_;
  std::vector<const Thing*> ranked_;
  // The ids of those in view that are distractions.
  std::set<std::string> placed_;
  std::map<std::string, int> visits_;
  std::vector<Turn> turns_;

  // How often NextInRotation has been called.
  size_t rotation_ = 0;
  int rotated_rooms_ = 0;
};

}  // namespace playvane::adventure
