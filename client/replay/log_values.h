// Numbers and times as logs and spreadsheets spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace playvane {

// Reads a whole number, also when a spreadsheet made it "12.0", "1,200" or "1.2E+03".
std::optional<int64_t> ParseLogOrder(const std::string& text);

struct LogTime {
  // Since 1970 if `is_date`. Otherwise millionths of the log's own unit.
  int64_t micros = 0;
  // False for a number too small to be a Unix time, such as seconds of play.
  bool is_date = true;
};

// Reads a date and time that has one meaning, in UTC unless it names an offset, or a number. The
// size of a Unix time tells whether it is in seconds, milliseconds, microseconds or nanoseconds.
std::optional<LogTime> ParseLogTime(const std::string& text);

// Whether a spreadsheet has rounded a long id into something like "2.30002E+16".
bool IsRoundedId(const std::string& id);

}  // namespace playvane
