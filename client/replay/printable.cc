#include "client/replay/printable.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "utf8cpp/utf8.h"

namespace playvane {

std::string Printable(std::string_view text) {
  const std::string valid = utf8::replace_invalid(text);
  std::string printable;
  for (auto next = valid.begin(); next != valid.end();) {
    const auto start = next;
    const char32_t code = utf8::next(next, valid.end());
    const std::string character(start, next);
    const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    printable += is_control ? absl::CEscape(character) : character;
  }
  return printable;
}

std::string Quoted(std::string_view value) {
  constexpr size_t kShownBytes = 60;
  return '"' + Printable(value.substr(0, kShownBytes)) +
         (value.size() > kShownBytes ? "...\"" : "\"");
}

std::string QuotedList(const std::vector<std::string>& values) {
  constexpr size_t kShownValues = 100;
  std::string list = values.empty() ? "none" : "";
  for (size_t i = 0; i < values.size(); ++i) {
    if (i == kShownValues) return absl::StrCat(list, " and ", values.size() - i, " more");
    absl::StrAppend(&list, i == 0 ? "" : ", ", Quoted(values[i]));
  }
  return list;
}

}  // namespace playvane
