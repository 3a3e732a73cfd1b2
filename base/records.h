// The records that the fold makes and a Store keeps. Enumerations are numbered as in the API.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace playvane {

// Stands for a player or a session: its partition, above the number of its row in `names`.
using Id = uint64_t;
inline constexpr int kSerialBits = 48;
constexpr Id MakeId(uint32_t partition, uint64_t serial) {
  return uint64_t{partition} << kSerialBits | serial;
}
constexpr uint32_t PartitionOf(Id id) { return static_cast<uint32_t>(id >> kSerialBits); }
constexpr uint64_t SerialOf(Id id) { return id & ((uint64_t{1} << kSerialBits) - 1); }

// A keyed hash of a game and a player's id.
struct PlayerKey {
  uint64_t high = 0;
  uint64_t low = 0;

  bool operator==(const PlayerKey&) const = default;
  void Transfer(auto& archive) { archive(high, low); }
  uint32_t Partition(uint32_t partitions) const {
    return static_cast<uint32_t>((high >> 32) * partitions >> 32);
  }
};

// A type, location or distraction id, which events refer to by number.
struct SymbolRow {
  uint32_t game = 0;
  uint32_t number = 0;
  int kind = 0;
  std::string text;
};

// Writing a player's shift `number` again changes only the fields from `outcome` on.
struct ShiftRow {
  Id player = 0;
  uint32_t number = 0;
  uint32_t game = 0;
  Id session = 0;
  uint64_t seq = 0;
  uint64_t action_index = 0;
  int64_t alarm_ms = 0;
  std::string from_type;
  int kind = 0;
  uint32_t location = 0;  // A symbol.
  std::string evidence;   // A v1.Shift, with only the fields that explain the alarm.
  int outcome = 0;
  std::string to_type;
  uint32_t distractions = 0;
  int64_t end_ms = 0;
  // The player's actions before the event that ended it. Zero in records from before 0.1.3.
  uint64_t end_index = 0;
  int interruption = 0;
  bool test = false;
  // The player's, which decides their group. Zero in records from before 0.1.3.
  uint64_t seed = 0;
  // Its session's when it opened. Lists and tallies go by them, and they are not read back.
  std::vector<uint32_t> labels;
  // Takes the record back, so that another can have its number. Never in Commit::shifts.
  bool withdrawn = false;
};

// A story that a player finished.
struct StoryRow {
  Id player = 0;
  uint32_t number = 0;
  uint32_t game = 0;
  int64_t end_ms = 0;
  std::string data;  // A stored.v1.StoryRun.
  bool test = false;
};

}  // namespace playvane
