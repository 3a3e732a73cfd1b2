#include "client/logs/type_edits.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/text/name_match.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "utf8cpp/utf8/core.h"

namespace playvane {
namespace {

bool MatchesAny(const std::vector<std::string>& patterns, const std::string& key) {
  return std::ranges::any_of(
      patterns, [&](const std::string& pattern) { return MatchesWildcard(pattern, key); });
}

}  // namespace

absl::StatusOr<TypeEdits> TypeEdits::Parse(const std::vector<std::string>& ignored,
                                           const std::vector<std::string>& merges,
                                           const std::vector<std::string>& kept) {
  TypeEdits edits;
  for (const std::string& type : ignored) {
    edits.ignored_.push_back(NameKey(type));
    edits.named_.emplace(type, "--ignore");
  }
  for (const std::string& type : kept) edits.kept_.push_back(NameKey(type));
  for (const std::string& merge : merges) PV_TRY(edits.AddMerge(merge));
  for (const auto& [type, into] : edits.merged_into_) {
    const auto next = edits.merged_into_.find(NameKey(into));
    if (next != edits.merged_into_.end() && NameKey(next->second) != NameKey(into)) {
      return absl::InvalidArgumentError(
          absl::StrCat("--merge makes ", Quoted(into), " and also puts it into ",
                       Quoted(next->second), "; list all the types in one --merge"));
    }
  }
  // So that a type of the log with the new name takes the flag's spelling.
  for (const auto& [type, into] : std::map(edits.merged_into_)) {
    edits.merged_into_.emplace(NameKey(into), into);
  }
  return edits;
}

absl::Status TypeEdits::AddMerge(const std::string& merge) {
  const std::pair<std::string, std::string> sides = absl::StrSplit(merge, absl::MaxSplits('=', 1));
  const std::string into(absl::StripAsciiWhitespace(sides.first));
  for (const absl::string_view part : absl::StrSplit(sides.second, ',')) {
    const std::string type(absl::StripAsciiWhitespace(part));
    if (into.empty() || type.empty() || !utf8::is_valid(into.begin(), into.end())) {
      return absl::InvalidArgumentError(absl::StrCat("--merge ", Quoted(merge), " is not NEW=A,B"));
    }
    const std::string& kept = merged_into_.emplace(NameKey(type), into).first->second;
    if (NameKey(kept) != NameKey(into)) {
      return absl::InvalidArgumentError(absl::StrCat("--merge puts ", Quoted(type), " into both ",
                                                     Quoted(kept), " and ", Quoted(into)));
    }
    named_.emplace(type, "--merge");
  }
  return absl::OkStatus();
}

const std::string* TypeEdits::MergedInto(const std::string& key) const {
  if (const auto whole = merged_into_.find(key); whole != merged_into_.end()) return &whole->second;
  const std::string* best = nullptr;
  size_t longest = 0;
  for (const auto& [pattern, into] : merged_into_) {
    if (pattern.size() <= longest || !MatchesWildcard(pattern, key)) continue;
    longest = pattern.size();
    best = &into;
  }
  return best;
}

std::optional<std::string> TypeEdits::Apply(const std::string& type) const {
  if (empty()) return type;
  const std::string key = NameKey(type);
  const std::string* into = MergedInto(key);
  if (MatchesAny(ignored_, key) || (into != nullptr && MatchesAny(ignored_, NameKey(*into)))) {
    return std::nullopt;
  }
  return into == nullptr ? type : *into;
}

bool TypeEdits::Keeps(const std::string& type) const {
  const std::string key = NameKey(type);
  return MatchesAny(kept_, key) || merged_into_.contains(key);
}

absl::Status TypeEdits::Check(const std::vector<std::string>& types) const {
  if (empty()) return absl::OkStatus();
  std::vector<std::string> keys;
  keys.reserve(types.size());
  for (const std::string& type : types) keys.push_back(NameKey(type));
  for (const auto& [type, flag] : named_) {
    const std::string pattern = NameKey(type);
    const bool is_made = std::ranges::any_of(
        merged_into_, [&](const auto& merge) { return NameKey(merge.second) == pattern; });
    const auto matches = [&](const std::string& key) { return MatchesWildcard(pattern, key); };
    if (!is_made && std::ranges::none_of(keys, matches)) return UnknownType(flag, type, types);
  }
  return absl::OkStatus();
}

absl::Status UnknownType(const char* flag, const std::string& type,
                         const std::vector<std::string>& types) {
  return absl::InvalidArgumentError(absl::StrCat(
      flag, " ", Quoted(type), " is not in the log, whose types are ", QuotedList(types)));
}

}  // namespace playvane
