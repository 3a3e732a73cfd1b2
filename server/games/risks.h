// Which changes to a definition deserve a second look, and why.
#pragma once

#include <cstdint>
#include <string>

#include "playvane/v1/game.pb.h"

namespace playvane {

// How much of the game a change endangers. Lists of changes are in this order.
enum class Reach : uint8_t { kWholeGame, kOneItem, kNothing };

struct Risk {
  Reach reach = Reach::kNothing;
  std::string sentence;
};

// The risk in giving `field`, of a definition or of its settings, the value that it has in `after`.
Risk RiskOfSetting(const google::protobuf::FieldDescriptor& field, const v1::Game& before,
                   const v1::Game& after);

// The risk in taking the entry called `key` out of `list`.
Risk RiskOfRemoval(const google::protobuf::FieldDescriptor& list, const std::string& key,
                   const v1::Game& before, const v1::Game& after);

}  // namespace playvane
