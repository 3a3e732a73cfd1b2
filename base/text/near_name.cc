#include "base/text/near_name.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/text/name_match.h"

namespace playvane {
namespace {

std::string Letters(std::string_view name) {
  std::string key;
  icu::UnicodeString::fromUTF8(NameKey(name)).foldCase().toUTF8String(key);
  std::erase_if(key, [](char c) { return absl::ascii_isspace(c) || absl::ascii_ispunct(c); });
  return key;
}

std::string Digits(std::string text) {
  std::erase_if(text, [](char c) { return !absl::ascii_isdigit(c); });
  return text;
}

// The optimal string alignment distance: Levenshtein's, with a swap of neighbours as one edit.
size_t Edits(const std::string& from, const std::string& to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> last = row;
  std::vector<size_t> before_last = row;
  for (size_t i = 1; i <= from.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (from[i - 1] != to[j - 1] ? 1 : 0)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        row[j] = std::min(row[j], before_last[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> NearName(std::string_view typed, std::span<const std::string> names) {
  const std::string letters = Letters(typed);
  std::optional<std::string> nearest;
  size_t too_many = 3;
  for (const std::string& name : names) {
    const std::string other = Letters(name);
    const size_t longer = std::max(letters.size(), other.size());
    const size_t gap = longer - std::min(letters.size(), other.size());
    if (longer == 0 || gap >= too_many || Digits(letters) != Digits(other)) continue;
    const size_t edits = Edits(letters, other);
    if (edits >= too_many || edits > longer / 4) continue;
    too_many = edits;
    nearest = name;
  }
  return nearest;
}

}  // namespace playvane
