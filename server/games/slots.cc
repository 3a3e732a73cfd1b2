#include "server/games/slots.h"

#include <algorithm>

#include "server/model/choice.h"

namespace playvane {
namespace {

using Slots = google::protobuf::RepeatedPtrField<stored::v1::Slot>;

bool IsAliasOf(const v1::Game& game, const std::string& alias, const std::string& type) {
  const auto it = game.type_aliases().find(alias);
  return it != game.type_aliases().end() && it->second == type;
}

bool WasCalled(const stored::v1::Slot& slot, const std::string& type) {
  return std::ranges::find(slot.former_types(), type) != slot.former_types().end();
}

void DropName(const std::string& type, stored::v1::Slot& slot) {
  if (slot.type() == type) slot.clear_type();
  auto& former = *slot.mutable_former_types();
  former.erase(std::remove(former.begin(), former.end(), type), former.end());
}

// The slot of a type that `game` drops in order to call it `type`.
Slots::iterator RenamedSlot(const v1::Game& before, const v1::Game& game, const std::string& type,
                            Slots& slots) {
  return std::ranges::find_if(slots, [&](const stored::v1::Slot& slot) {
    return DefinesActionType(before, slot.type()) && !DefinesActionType(game, slot.type()) &&
           (IsAliasOf(game, slot.type(), type) || WasCalled(slot, type));
  });
}

}  // namespace

bool DefinesActionType(const v1::Game& game, const std::string& type) {
  return std::ranges::find(game.action_types(), type) != game.action_types().end();
}

void AssignSlots(const v1::Game& before, uint32_t number, stored::v1::Edition& record) {
  const v1::Game& game = record.game();
  Slots& slots = *record.mutable_slots();
  // Renames come first, or a new type could take a slot that one of them is about to keep.
  for (const std::string& type : game.action_types()) {
    if (DefinesActionType(before, type)) continue;
    const auto renamed = RenamedSlot(before, game, type, slots);
    if (renamed == slots.end()) continue;
    for (stored::v1::Slot& slot : slots) DropName(type, slot);
    renamed->add_former_types(renamed->type());
    renamed->set_type(type);
  }
  for (const std::string& type : game.action_types()) {
    if (std::ranges::find(slots, type, &stored::v1::Slot::type) != slots.end()) continue;
    for (stored::v1::Slot& slot : slots) DropName(type, slot);
    const auto dropped = [&](const auto& slot) { return !DefinesActionType(game, slot.type()); };
    stored::v1::Slot& slot =
        slots.size() < kMaxTypes ? *slots.Add() : *std::ranges::find_if(slots, dropped);
    slot.Clear();
    slot.set_type(type);
    slot.set_since_edition(number);
  }
}

}  // namespace playvane
