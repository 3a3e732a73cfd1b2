// The API's values as operators read and type them.
#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/terminal/aligned.h"
#include "playvane/v1/ops_service.pb.h"

namespace playvane {

// The value's name without its prefix, in lower case. Empty if unspecified, except that an
// unspecified outcome is "open".
std::string Word(const google::protobuf::EnumDescriptor& type, int value);
template <typename Enum>
std::string Word(Enum value) {
  return Word(*google::protobuf::GetEnumDescriptor<Enum>(), value);
}

// The value with this Word, or else the unspecified one.
template <typename Enum>
Enum FromWord(const std::string& word) {
  const google::protobuf::EnumDescriptor& type = *google::protobuf::GetEnumDescriptor<Enum>();
  for (int i = 0; i < type.value_count(); ++i) {
    const int number = type.value(i)->number();
    if (Word(type, number) == word) return static_cast<Enum>(number);
  }
  return {};
}

absl::Time TimeOf(const google::protobuf::Timestamp& time);
// In UTC, to the second.
std::string TimeText(const google::protobuf::Timestamp& time);
// In UTC, as in "2026-05-31".
std::string DateText(absl::Time time);
// A line about a shorter retention that is not yet in effect.
std::string RetentionNotice(const google::protobuf::Timestamp& shortens);
// What to do about a player id that many people share.
std::string SharedIdWarning();
// " Did you mean ...?" if one of `names` is near, and otherwise nothing.
std::string DidYouMean(const std::string& typed, const std::vector<std::string>& names);
std::string Percent(double share);
// A sum of a game's metric, without the digits that rounding errors leave.
std::string AmountText(double amount);

// The message's canonical JSON in ASCII, with a line break. An `indent` of -1 gives one line.
std::string MessageJson(const google::protobuf::Message& message, int indent = 2);

// Every cell made safe for a terminal, with "-" for an empty one.
TextGrid PrintableGrid(TextGrid grid);
// A title and a table whose first row is its headings, or "none" if that is its only row.
std::string TitledTable(const std::string& title, TextGrid grid);
// The same for the start of a paged list, with a hint if there may be more.
std::string ListText(const char* title, TextGrid grid, const std::string& next_page_token);

}  // namespace playvane
