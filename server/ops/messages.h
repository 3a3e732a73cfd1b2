// Turns stored records into the API's messages.
#pragma once

#include <cstdint>

#include "playvane/v1/ops_service.pb.h"
#include "server/engine/event.h"
#include "server/engine/vocabulary.h"
#include "storage/rows.h"

namespace playvane {

v1::Session ToMessage(const Listed<SessionRow>& listed);
v1::Shift ToMessage(const Listed<ShiftRow>& listed);
v1::StoredEvent ToMessage(uint64_t seq, const Event& event, const Stamp& stamp,
                          const Vocabulary& vocabulary);

}  // namespace playvane
