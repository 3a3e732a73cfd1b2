// The rows of `playvane export events`, which `playvane replay` reads back.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace playvane {

// In the order in which they are written. `details` is the Protobuf JSON of an Event, less what the
// other fields hold. Older exports lack it.
inline constexpr std::array kEventFields = {
    "player_id",    "session_id",     "group",       "seq",      "order",     "receive_time",
    "kind",         "type",           "distraction", "location", "available", "placed",
    "play_time_ms", "client_time_ms", "rejected",    "lost",     "details"};

// As the API's StoredEvent.
struct ExportedEvent {
  std::string player_id;
  std::string session_id;
  uint64_t seq = 0;
  uint64_t order = 0;
  // The serialized Event. Empty if it was rejected or lost.
  std::string wire;
  // How many events were lost, from seq on.
  uint64_t lost = 0;
  // Where the row starts in the file.
  uint64_t line = 0;
};

// An action, or with no type a scene.
struct ExportedPlay {
  std::string type;
  std::string location;
  std::vector<std::string> available;
};

// Nothing if the event is neither.
std::optional<ExportedPlay> PlayIn(const ExportedEvent& event);

// Whether a CSV record names every field, with or without `details`, in any order.
bool IsExportHeader(std::span<const std::string> cells);
// Whether the text of a JSON object has an export's own fields.
bool IsExportObject(std::string_view text);

// Puts events in order of player, order, session, number and bytes.
void SortExport(std::vector<ExportedEvent>& events);

// Reads the records under a header.
class ExportColumns {
 public:
  explicit ExportColumns(std::span<const std::string> header);

  // InvalidArgument, naming the field, for a row that an export could not hold.
  absl::StatusOr<ExportedEvent> Parse(std::span<const std::string> cells) const;

 private:
  // For each column, its place in kEventFields, or one past the end.
  std::vector<size_t> places_;
};

// As ExportColumns::Parse, for a JSON object.
absl::StatusOr<ExportedEvent> ParseExportLine(std::string_view line);

}  // namespace playvane
