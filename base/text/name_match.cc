#include "base/text/name_match.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include "absl/strings/ascii.h"

namespace playvane {

std::string NameKey(std::string_view name) {
  std::string key;
  icu::StringByteSink<std::string> sink(&key);
  UErrorCode error = U_ZERO_ERROR;
  icu::Normalizer2::getNFKCInstance(error)->normalizeUTF8(
      0, {name.data(), static_cast<int32_t>(name.size())}, sink, nullptr, error);
  absl::AsciiStrToLower(&key);
  return key;
}

// Unlike fnmatch, this gives no meaning to brackets, which names such as "[Amplitude] Click" have.
bool MatchesWildcard(std::string_view pattern, std::string_view name) {
  size_t at = 0;
  // After the latest star: where the pattern goes on, and where the star's text ends.
  size_t after_star = std::string_view::npos;
  size_t star_end = 0;
  for (size_t i = 0; i < name.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      star_end = i;
    } else if (at < pattern.size() &&
               absl::ascii_tolower(pattern[at]) == absl::ascii_tolower(name[i])) {
      ++at;
      ++i;
    } else if (after_star != std::string_view::npos) {
      at = after_star;
      i = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

}  // namespace playvane
