#include "server/ops/selection.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace playvane {

absl::StatusOr<ParsedOrder> ParseOrder(const std::string& text,
                                       const std::vector<std::string>& fields) {
  const auto joined = [](const std::string& name) {
    return absl::StrReplaceAll(name, {{"_", ""}});
  };
  std::vector<std::string> words = absl::StrSplit(text, ' ', absl::SkipEmpty());
  if (words.size() == 1) words.emplace_back("asc");
  for (size_t i = 0; words.size() == 2 && i < fields.size(); ++i) {
    const bool descending = absl::EqualsIgnoreCase(words[1], "desc");
    if (absl::EqualsIgnoreCase(joined(words[0]), joined(fields[i])) &&
        (descending || absl::EqualsIgnoreCase(words[1], "asc")))
      return ParsedOrder{i, descending};
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "orderBy must be one of ", absl::StrJoin(fields, ", "), ", and may end in \" desc\""));
}

}  // namespace playvane
