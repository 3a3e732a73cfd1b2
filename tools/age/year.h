// A game that is played on every day of a year, and the summaries that its charts are drawn from.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/age/cases.h"
#include "tools/speed/measured_server.h"

namespace playvane::age {

// One summary, asked of the latest week and of every day. A row is a day.
struct SpanCases {
  Case week;
  Case year;
};

// Restarts a new server for each day, with its clock set back. Below a `scale` of 0.1 the year has
// fewer days, down to 14.
absl::StatusOr<std::vector<SpanCases>> PlayYear(speed::MeasuredServer& server, double scale,
                                                uint64_t seed);

}  // namespace playvane::age
