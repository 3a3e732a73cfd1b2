// Which action type has which place in players' models, as definitions come and go.
#pragma once

#include <cstdint>
#include <string>

#include "playvane/stored/v1/stored.pb.h"

namespace playvane {

bool DefinesActionType(const v1::Game& game, const std::string& type);

// Gives a slot to each action type of `record`, which is edition `number` and still has the slots
// of the definition `before`. A renamed type keeps its slot, also when the rename is rolled back.
void AssignSlots(const v1::Game& before, uint32_t number, stored::v1::Edition& record);

}  // namespace playvane
