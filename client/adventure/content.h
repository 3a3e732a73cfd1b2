// The adventure's world and distractions, as world.json and distractions.json give them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace playvane::adventure {

// The play styles, which are the game's action types.
inline constexpr std::array<const char*, 5> kStyles = {"diplomacy", "combat", "crafting", "stealth",
                                                       "magic"};
// The game's one neutral type.
inline constexpr char kMove[] = "move";
inline constexpr int kGridSide = 6;

struct Direction {
  const char* name;
  int dx;
  int dy;
};
inline constexpr std::array<Direction, 4> kDirections = {
    {{"north", 0, -1}, {"east", 1, 0}, {"south", 0, 1}, {"west", -1, 0}}};

struct Style {
  std::string name;
  std::vector<std::string> verbs;
  std::string about;
};

// Something that one action of one style uses.
struct Thing {
  // Empty for the world's own things.
  std::string id;
  std::string name;
  std::vector<std::string> aliases;
  std::string style;
  std::string verb;
  std::string text;
  std::string result;
};

struct Room {
  std::string id;
  std::string name;
  std::string region;
  int x = 0;
  int y = 0;
  std::vector<std::string> exits;
  std::string text;
  std::vector<Thing> things;
};

// A plot point, which happens when the player uses `thing` in `room`.
struct QuestStep {
  std::string id;
  std::string room;
  std::string thing;
  std::string hint;
  std::string result;
  // How it comes to the player if the drama manager causes it. Empty if it cannot be caused.
  std::string cause;
  // As in the API's PlotPoint.
  std::string thought;
  std::vector<std::string> motivated_by;
  std::vector<std::string> objects;
};

struct Quest {
  std::string name;
  std::string intro;
  std::vector<QuestStep> steps;
  std::string ending;
};

struct Content {
  std::string title;
  std::string intro;
  // In the order of kStyles.
  std::vector<Style> styles;
  // Play starts in the first.
  std::vector<Room> rooms;
  std::vector<Quest> quests;
  // Once every quest is complete, the player chooses one.
  std::vector<QuestStep> endings;
  // The things that belong to no room. They serve as distractions and as the content that is
  // ranked.
  std::vector<Thing> distractions;

  // Each gives null if there is none.
  const Room* RoomAt(int x, int y) const;
  const Room* Beyond(const Room& room, std::string_view exit) const;
  const Room* FindRoom(std::string_view id) const;
  const Thing* FindDistraction(std::string_view id) const;

  // The exit that starts a shortest way to the room `goal`. Empty if there is none, or `from` is
  // it.
  std::string WayTo(const Room& from, std::string_view goal) const;
};

// The place of `style` in kStyles.
std::optional<int> StyleIndex(std::string_view style);

// InvalidArgument, naming the cause, for a missing field, an unknown style, a one-way exit, or a
// step whose thing is not in its room.
absl::StatusOr<Content> ParseContent(std::string_view world, std::string_view distractions);

// The two files that are compiled in.
absl::StatusOr<Content> BuiltInContent();

}  // namespace playvane::adventure
