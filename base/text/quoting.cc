#include "base/text/quoting.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace playvane {

std::string PrintableLines(const std::string& text) {
  return absl::StrJoin(absl::StrSplit(text, '\n'), "\n",
                       [](std::string* out, absl::string_view line) { *out += Printable(line); });
}

std::string PrintableJson(const std::string& json) {
  return ReplaceControls(json, [](char32_t code, absl::string_view bytes) {
    // In valid JSON, these can only be the white space between values.
    if (code < 0x20) return std::string(bytes);
    return absl::StrCat("\\u", absl::Hex(static_cast<uint32_t>(code), absl::kZeroPad4));
  });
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

std::string Counted(uint64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace playvane
