// Valid messages for the fuzz targets to start from.
#pragma once

#include <cstddef>

#include "playvane/v1/game_service.pb.h"
#include "playvane/v1/ops_service.pb.h"

namespace playvane::fuzz {

// The variants of the sample game cover every detector and every policy.
inline constexpr size_t kGameVariants = 11;

// A definition with a story and a profile.
v1::PutGameRequest SampleGame(size_t variant);

// One session of that game with every kind of event, whose player changes favorite half way.
v1::IngestRequest SamplePlay(int actions);

}  // namespace playvane::fuzz
