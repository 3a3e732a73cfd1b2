#include "client/logs/columns/advice.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/text/quoting.h"

namespace playvane {

std::string ShellWord(const std::string& word) {
  const bool is_plain = !word.empty() && std::ranges::all_of(word, [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_.-/:,=+@", c);
  });
  return is_plain ? word : "'" + absl::StrReplaceAll(Printable(word), {{"'", "'\\''"}}) + "'";
}

std::string FlagWith(const std::string& flag, const std::string& value) {
  return absl::StrCat(flag, value.starts_with('-') ? "=" : " ", ShellWord(value));
}

std::string ColumnFlag(ColumnRole role, const std::string& name) {
  return absl::StrCat("--column ", RoleName(role), "=", name.empty() ? "" : ShellWord(name));
}

std::string Alternatives(const std::string& command, const std::vector<std::string>& flags) {
  std::string text = absl::StrJoin(flags, " or ");
  if (command.empty()) return text;
  text += ':';
  for (const std::string& flag : flags) absl::StrAppend(&text, "\n  ", command, " ", flag);
  return text;
}

}  // namespace playvane
