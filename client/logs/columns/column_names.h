// What the name of a column, or a dotted path, says about its role.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "client/logs/columns/column_role.h"

namespace playvane {

// Without what does not count in a name: letter case, spaces and punctuation.
std::string FoldColumnName(const std::string& name);

// Whether `name` starts the dotted `path`, as "data" does "data.verb".
bool StartsPath(const std::string& name, const std::string& path);

// Nothing if the name is not a usual one for the role. A lower rank is a plainer name: "user_id"
// comes before "user.name", and that before "properties.user_id".
std::optional<size_t> RankAsUsual(const std::string& name, ColumnRole role);

// What the words of a name suggest. This is never enough without the column's contents.
enum class NameHint : uint8_t {
  // "logged_at", "derived_tstamp"
  kTime,
  // "event_date"
  kDay,
  // The time of something other than the row's action: "install_time", "session_start"
  kOtherTime,
  // "frame", "turn"
  kCounter,
  // "name", "verb"
  kAction,
  // Says what kind of row it is, as often as what was done: "type", "event_type"
  kEnvelope,
  // "gamertag", "character_id"
  kPlayer,
  // "play_time_ms"
  kMilliseconds,
  // "elapsed_seconds"
  kSeconds,
};
bool Hints(const std::string& name, NameHint hint);

}  // namespace playvane
