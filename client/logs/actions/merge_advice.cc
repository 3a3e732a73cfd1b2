#include "client/logs/actions/merge_advice.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/logs/columns/advice.h"

namespace playvane {
namespace {

constexpr size_t kFewTypes = 12;
constexpr size_t kMostMerges = 64;

// How much all the types start with, up to a separator. "game:talk:smith" belongs with "game:talk".
size_t SharedStart(const std::vector<std::string>& types, const char* separators) {
  std::string shared = types[0];
  for (const std::string& type : types) {
    shared.resize(std::ranges::mismatch(shared, type).in1 - shared.begin());
  }
  return shared.find_last_of(separators) + 1;
}

std::vector<std::string> MergesAt(const std::vector<std::string>& types, const char* separators) {
  const size_t start = SharedStart(types, separators);
  // Each ends with its separator.
  std::map<std::string, size_t> prefixes;
  for (const std::string& type : types) {
    const size_t end = type.find_first_of(separators, start);
    if (end != std::string::npos && end > start) ++prefixes[type.substr(0, end + 1)];
  }
  std::vector<std::string> flags;
  size_t left = types.size();
  for (const auto& [prefix, count] : prefixes) {
    if (count < 2 || prefix.find_first_of(",=*") != std::string::npos) continue;
    left -= count - 1;
    const std::string name = prefix.substr(start, prefix.size() - start - 1);
    flags.push_back(FlagWith("--merge", absl::StrCat(name, "=", prefix, "*")));
  }
  if (left < 2 || left * 2 > types.size() || flags.size() > kMostMerges) return {};
  return flags;
}

}  // namespace

std::string SuggestMerges(const std::vector<std::string>& types) {
  if (types.size() <= kFewTypes) return "";
  // Those that make a hierarchy come before those that part words.
  for (const char* separators : {":/|", ".", "_- "}) {
    const std::vector<std::string> flags = MergesAt(types, separators);
    if (!flags.empty()) return absl::StrJoin(flags, " ");
  }
  return "";
}

}  // namespace playvane
