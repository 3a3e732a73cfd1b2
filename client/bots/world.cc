#include "client/bots/world.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/text_format.h"
#include "playvane/bots/v1/world.pb.h"

namespace playvane::bots {
namespace {

std::string Quoted(const std::string& name) {
  return absl::StrCat("\"", absl::Utf8SafeCEscape(name), "\"");
}

class FirstParseError : public google::protobuf::io::ErrorCollector {
 public:
  void AddError(int line, int /*column*/, const std::string& message) override {
    status.Update(absl::InvalidArgumentError(absl::StrCat("line ", line + 1, ": ", message)));
  }

  absl::Status status;
};

}  // namespace

// Keeps the first fault that it meets. An index that could not be resolved is never followed.
class World::Builder {
 public:
  absl::StatusOr<World> Build(const v1::World& description) && {
    for (const std::string& type : description.action_types()) AddType(type);
    Require(!world_.types_.empty() && world_.types_.size() <= kMaxTypes,
            absl::StrCat("a world needs 1 to ", kMaxTypes, " action types"));
    for (const v1::Room& room : description.rooms()) AddRoom(room);
    for (const v1::Path& path : description.paths()) AddPath(path);
    for (const v1::QuestStep& step : description.quest()) AddStep(step);
    for (const v1::Distraction& item : description.distractions()) AddDistraction(item);
    // Paths run both ways, so a player who can leave the first room can leave every other.
    Require(!world_.rooms_.empty() &&
                std::ranges::count(world_.rooms_[0].exits, kNone, &Exit::lock) > 0,
            "a world needs a first room with a path that is not locked");
    if (!status_.ok()) return status_;
    return std::move(world_);
  }

 private:
  bool Require(bool condition, const std::string& fault) {
    if (!condition) status_.Update(absl::InvalidArgumentError(fault));
    return condition;
  }

  int Resolve(const absl::StatusOr<int>& index) {
    return Require(index.ok(), std::string(index.status().message())) ? *index : kNone;
  }

  int ResolveObject(const std::string& room_name, const std::string& name) {
    const int room = Resolve(world_.FindRoom(room_name));
    return room == kNone ? kNone : Resolve(world_.FindObject(room, name));
  }

  void RequireNew(const char* kind, const std::string& name, const absl::StatusOr<int>& existing) {
    Require(!name.empty(), absl::StrCat("every ", kind, " needs a name"));
    Require(!existing.ok(), absl::StrCat(kind, " ", Quoted(name), " is defined twice"));
  }

  int AddObject(Object object) {
    world_.objects_.push_back(std::move(object));
    return static_cast<int>(world_.objects_.size()) - 1;
  }

  void AddType(const std::string& name) {
    RequireNew("action type", name, world_.FindType(name));
    Require(name != world_.TypeName(kMove), Quoted(name) + " is reserved for walking");
    world_.types_.push_back(name);
  }

  void AddRoom(const v1::Room& room) {
    RequireNew("room", room.name(), world_.FindRoom(room.name()));
    const int index = static_cast<int>(world_.rooms_.size());
    world_.rooms_.push_back({.name = room.name()});
    for (const v1::Object& object : room.objects()) {
      RequireNew("object", object.name(), world_.FindObject(index, object.name()));
      world_.rooms_[index].objects.push_back(
          AddObject({.name = object.name(),
                     .type = Resolve(world_.FindType(object.type())),
                     .room = index,
                     .portable = object.portable(),
                     .quest_only = object.quest_only()}));
    }
  }

  void AddPath(const v1::Path& path) {
    const int from = Resolve(world_.FindRoom(path.from()));
    const int to = Resolve(world_.FindRoom(path.to()));
    if (from == kNone || to == kNone) return;
    const std::string name =
        absl::StrCat("the path from ", Quoted(path.from()), " to ", Quoted(path.to()));
    Require(from != to, name + " leads nowhere");
    Require(std::ranges::count(world_.rooms_[from].exits, to, &Exit::destination) == 0,
            name + " is defined twice");
    const int lock = path.has_lock() ? AddLock(path.lock(), from, to) : kNone;
    world_.rooms_[from].exits.push_back({.destination = to, .lock = lock});
    world_.rooms_[to].exits.push_back({.destination = from, .lock = lock});
  }

  int AddLock(const v1::Lock& lock, int from, int to) {
    const int index = static_cast<int>(world_.locks_.size());
    const int key = ResolveObject(lock.key_room(), lock.key());
    Require(key == kNone || world_.objects_[key].portable,
            absl::StrCat("the key ", Quoted(lock.key()), " is not portable"));
    world_.locks_.push_back({.key = key});
    bool has_door = false;
    for (const int room : {from, to}) {
      const absl::StatusOr<int> door = world_.FindObject(room, lock.door());
      if (door.ok()) world_.objects_[*door].locks.push_back(index);
      has_door |= door.ok();
    }
    Require(has_door, absl::StrCat("the door ", Quoted(lock.door()), " is not beside its path"));
    return index;
  }

  void AddStep(const v1::QuestStep& step) {
    const int object = ResolveObject(step.room(), step.object());
    if (object == kNone) return;
    const Object& target = world_.objects_[object];
    // Otherwise a player could carry it off too early, and the quest could never be finished.
    Require(!target.portable || (target.quest_only &&
                                 std::ranges::count(world_.quest_, object, &Action::object) == 0),
            absl::StrCat("the portable object ", Quoted(step.object()),
                         " could be taken before its quest step; make it quest_only and use it "
                         "in one step"));
    const int type = step.type().empty() ? target.type : Resolve(world_.FindType(step.type()));
    world_.quest_.push_back({.type = type, .object = object});
  }

  void AddDistraction(const v1::Distraction& item) {
    RequireNew("distraction", item.id(), world_.FindDistraction(item.id()));
    world_.distractions_.push_back(
        AddObject({.name = item.id(), .type = Resolve(world_.FindType(item.type()))}));
  }

  World world_;
  absl::Status status_;
};

absl::StatusOr<World> World::Create(const v1::World& description) {
  return Builder().Build(description);
}

absl::StatusOr<World> World::Parse(const std::string& text) {
  FirstParseError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  v1::World description;
  if (!parser.ParseFromString(text, &description)) return error.status;
  return Create(description);
}

const std::string& World::TypeName(int type) const {
  static const auto& move = *new std::string("move");
  return type == kMove ? move : types_[type];
}

absl::StatusOr<int> World::FindType(const std::string& name) const {
  const auto found = std::ranges::find(types_, name);
  if (found == types_.end()) return absl::NotFoundError("no action type " + Quoted(name));
  return static_cast<int>(found - types_.begin());
}

absl::StatusOr<int> World::FindRoom(const std::string& name) const {
  const auto found = std::ranges::find(rooms_, name, &Room::name);
  if (found == rooms_.end()) return absl::NotFoundError("no room " + Quoted(name));
  return static_cast<int>(found - rooms_.begin());
}

absl::StatusOr<int> World::FindObject(int room, const std::string& name) const {
  for (const int object : rooms_[room].objects) {
    if (objects_[object].name == name) return object;
  }
  return absl::NotFoundError(
      absl::StrCat("no object ", Quoted(name), " in ", Quoted(rooms_[room].name)));
}

absl::StatusOr<int> World::FindDistraction(const std::string& id) const {
  for (const int object : distractions_) {
    if (objects_[object].name == id) return object;
  }
  return absl::NotFoundError("no distraction " + Quoted(id));
}

}  // namespace playvane::bots
