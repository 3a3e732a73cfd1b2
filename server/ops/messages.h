// Turns stored records into the API's messages.
#pragma once

#include <cstdint>

#include "playvane/v1/ops_service.pb.h"
#include "server/engine/stored/history.h"
#include "server/games/vocabulary.h"
#include "storage/rows.h"

namespace playvane {

v1::Session ToMessage(const Listed<SessionRow>& listed);
v1::Shift ToMessage(const Listed<ShiftRow>& listed);
// Its score has only the features that were stored.
v1::ToldStory ToMessage(const Listed<StoryRow>& listed);
v1::Interval IntervalOf(double value, double low, double high);
google::protobuf::Timestamp ToTimestamp(int64_t ms);

}  // namespace playvane
