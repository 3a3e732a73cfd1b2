#include "tools/console/words.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text/near_name.h"
#include "base/text/quoting.h"
#include "nlohmann/json.hpp"
#include "server/api/http/json.h"

namespace playvane {

std::string Word(const google::protobuf::EnumDescriptor& type, int value) {
  if (value == 0) return &type == v1::Outcome_descriptor() ? "open" : "";
  const google::protobuf::EnumValueDescriptor* named = type.FindValueByNumber(value);
  if (named == nullptr) return absl::StrCat(value);
  // Every enum starts with PREFIX_UNSPECIFIED.
  return absl::AsciiStrToLower(named->name().substr(type.value(0)->name().rfind('_') + 1));
}

absl::Time TimeOf(const google::protobuf::Timestamp& time) {
  return absl::FromUnixSeconds(time.seconds()) + absl::Nanoseconds(time.nanos());
}

std::string TimeText(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", TimeOf(time), absl::UTCTimeZone());
}

std::string DateText(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%d", time, absl::UTCTimeZone());
}

std::string RetentionNotice(const google::protobuf::Timestamp& shortens) {
  return "A shorter retention takes effect at " + TimeText(shortens) +
         ". To undo that, `playvane game put` a definition with the longer one before then.\n";
}

std::string SharedIdWarning() {
  return "Warning: an id that many people share has nobody's model, and is left out of "
         "experiments.\n"
         "Have the game send an id for each person, such as a random one that is saved on the "
         "device.\n";
}

std::string DidYouMean(const std::string& typed, const std::vector<std::string>& names) {
  const std::optional<std::string> near = NearName(typed, names);
  return near ? absl::StrCat(" Did you mean ", Quoted(*near), "?") : "";
}

std::string Percent(double share) { return absl::StrFormat("%.1f%%", 100 * share); }

std::string AmountText(double amount) { return absl::StrFormat("%.11g", amount); }

std::string MessageJson(const google::protobuf::Message& message, int indent) {
  // JSON may leave DEL and the C1 controls as they are, and a terminal acts on those.
  return nlohmann::ordered_json::parse(
             WireToJson(*message.GetDescriptor(), message.SerializeAsString()))
             .dump(indent, ' ', /*ensure_ascii=*/true) +
         "\n";
}

TextGrid PrintableGrid(TextGrid grid) {
  for (std::vector<std::string>& row : grid) {
    for (std::string& cell : row) cell = cell.empty() ? "-" : Printable(cell);
  }
  return grid;
}

std::string TitledTable(const std::string& title, TextGrid grid) {
  if (grid.size() == 1) return Printable(title) + ": none\n";
  return absl::StrCat(Printable(title), "\n", Aligned(PrintableGrid(std::move(grid))));
}

std::string ListText(const char* title, TextGrid grid, const std::string& next_page_token) {
  return TitledTable(title, std::move(grid)) +
         (next_page_token.empty()
              ? ""
              : "There may be more. Raise --limit, or give --limit 0 for all.\n");
}

}  // namespace playvane
