#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace playvane::bots {

namespace v1 {
class World;
}

// Types, rooms, objects and locks are named by their index in the World.
inline constexpr int kNone = -1;
// The type of walking to another room, which is never a preference.
inline constexpr int kMove = -1;

// Bit i stands for type i.
using TypeSet = uint64_t;
inline constexpr int kMaxTypes = 64;

// What a player does in one turn: use an object, or move.
struct Action {
  int type = kMove;
  int object = kNone;
  int destination = kNone;

  bool operator==(const Action&) const = default;
};

struct Object {
  // For a distraction, its id.
  std::string name;
  int type = 0;
  // Where it is when play begins. kNone for a distraction.
  int room = kNone;
  bool portable = false;
  bool quest_only = false;
  // The locks that it is a door of.
  std::vector<int> locks;

  bool is_distraction() const { return room == kNone; }
};

struct Exit {
  int destination = 0;
  int lock = kNone;
};

struct Room {
  std::string name;
  std::vector<int> objects;
  std::vector<Exit> exits;
};

struct Lock {
  int key = 0;
};

// The checked form of a v1::World, which world.proto describes. It never changes, so any number of
// players and threads can share one.
class World {
 public:
  // InvalidArgument names the part that is wrong.
  static absl::StatusOr<World> Create(const v1::World& description);
  // As Create, from Protobuf's text format.
  static absl::StatusOr<World> Parse(const std::string& text);

  // In the description's order.
  const std::vector<std::string>& types() const { return types_; }
  // Play begins in room 0.
  const std::vector<Room>& rooms() const { return rooms_; }
  // The rooms' objects, then the distractions.
  const std::vector<Object>& objects() const { return objects_; }
  const std::vector<Lock>& locks() const { return locks_; }
  const std::vector<Action>& quest() const { return quest_; }
  // The objects that are distractions, in the description's order.
  const std::vector<int>& distractions() const { return distractions_; }

  // Takes kMove too.
  const std::string& TypeName(int type) const;

  // Each is NotFound for a name that the world lacks.
  absl::StatusOr<int> FindType(const std::string& name) const;
  absl::StatusOr<int> FindRoom(const std::string& name) const;
  absl::StatusOr<int> FindObject(int room, const std::string& name) const;
  absl::StatusOr<int> FindDistraction(const std::string& id) const;

 private:
  class Builder;
  World() = default;

  std::vector<std::string> types_;
  std::vector<Room> rooms_;
  std::vector<Object> objects_;
  std::vector<Lock> locks_;
  std::vector<Action> quest_;
  std::vector<int> distractions_;
};

}  // namespace playvane::bots
