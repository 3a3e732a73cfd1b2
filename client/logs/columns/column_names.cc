#include "client/logs/columns/column_names.h"

#include <algorithm>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace playvane {
namespace {

// Each list of words is folded, and separated by spaces.
constexpr ByRole<const char*> kUsualNames = {{
    "player playerid user userid uid distinctid accountid",
    "session sessionid sid gasessionid",
    "action actiontype actionname event eventname eventtype type",
    ("seq seqno seqnum sequence sequencenumber order index eventindex actionindex "
     "eventsequenceindex"),
    "time timestamp ts datetime eventtime eventtimestamp clienttime clientts createdat",
    "location locationid room zone area scene",
    "available availability availabletypes availableactions offered",
    "deviceid anonymousid anonid guestid installid installationid userpseudoid",
    "insertid eventuuid",
}};

// Among an event's properties, these are more likely to describe an item than the event.
constexpr const char* kUsualOnlyAtTop = "type order index sequence area";
constexpr size_t kDeepestUsualName = 2;
// The keys under which MongoDB, DynamoDB, Firestore and Avro put a plain value.
constexpr const char* kValueWrappers =
    "date oid numberlong numberint s n value string long stringvalue integervalue timestampvalue "
    "seconds iso";

constexpr const char* kPeople =
    "player user account actor character gamer gamertag username nickname who subject participant "
    "student person steam steamid fab playfabid";

bool IsAmong(const std::string& word, const char* words) {
  for (const absl::string_view listed : absl::StrSplit(words, ' ')) {
    if (listed == word) return true;
  }
  return false;
}

// How deep in the path the usual name lies. "user.id" is one as a whole.
std::optional<size_t> DepthOfUsualName(const std::string& name, ColumnRole role) {
  size_t start = 0;
  for (size_t depth = 0; depth <= kDeepestUsualName; ++depth) {
    const std::string rest = FoldColumnName(name.substr(start));
    if (IsAmong(rest, kUsualNames[role]) && (depth == 0 || !IsAmong(rest, kUsualOnlyAtTop))) {
      return depth;
    }
    start = name.find('.', start);
    if (start++ == std::string::npos) break;
  }
  return std::nullopt;
}

// In lower case. "clientEvent_time" has three.
std::vector<std::string> WordsOfName(const std::string& name) {
  std::vector<std::string> words(1);
  for (size_t i = 0; i < name.size(); ++i) {
    const bool is_hump = i > 0 && absl::ascii_isupper(name[i]) && absl::ascii_islower(name[i - 1]);
    if (is_hump || !absl::ascii_isalpha(name[i])) words.emplace_back();
    if (absl::ascii_isalpha(name[i])) words.back() += absl::ascii_tolower(name[i]);
  }
  std::erase(words, "");
  return words;
}

}  // namespace

std::string FoldColumnName(const std::string& name) {
  std::string folded = absl::AsciiStrToLower(name);
  std::erase_if(folded, [](char c) { return absl::ascii_ispunct(c) || absl::ascii_isspace(c); });
  return folded;
}

bool StartsPath(const std::string& name, const std::string& path) {
  for (size_t dot = path.find('.'); dot != std::string::npos; dot = path.find('.', dot + 1)) {
    const std::string start = FoldColumnName(path.substr(0, dot));
    if (!start.empty() && start == FoldColumnName(name)) return true;
  }
  return false;
}

std::optional<size_t> RankAsUsual(const std::string& name, ColumnRole role) {
  // A level of nesting outweighs the choice among an object's parts.
  constexpr size_t kLevel = 4;
  constexpr size_t kMostParts = 2;
  std::string whole = name;
  size_t part_rank = 0;
  for (size_t parts = 0; parts <= kMostParts; ++parts) {
    if (const auto depth = DepthOfUsualName(whole, role)) return *depth * kLevel + part_rank;
    const size_t dot = whole.rfind('.');
    if (dot == std::string::npos) break;
    const std::string part = FoldColumnName(whole.substr(dot + 1));
    const bool is_named = role != ColumnRole::kTime && role != ColumnRole::kOrder;
    if (IsAmong(part, kValueWrappers)) {
      part_rank = std::max<size_t>(part_rank, 1);
    } else if (is_named && (part == "name" || part == "id")) {
      part_rank = part == "name" ? 2 : 3;
    } else {
      break;
    }
    whole.resize(dot);
  }
  return std::nullopt;
}

bool Hints(const std::string& name, NameHint hint) {
  const std::vector<std::string> words = WordsOfName(name);
  const auto any_word = [&](const char* list) {
    return absl::c_any_of(words, [&](const std::string& word) { return IsAmong(word, list); });
  };
  const auto last_word = [&](const char* list) {
    return !words.empty() && IsAmong(words.back(), list);
  };
  switch (hint) {
    case NameHint::kTime:
      return !last_word("id") &&
             any_word(
                 "time timestamp tstamp stamp ts t datetime date dt at when utc epoch unix clock "
                 "ticks elapsed playtime gametime millis");
    case NameHint::kDay:
      return IsAmong(FoldColumnName(name), "date day dt eventdate eventday eventdt logdate");
    case NameHint::kOtherTime:
      return any_word(
          "install installed birth birthday dob signup registered registration joined first last "
          "previous expires expiry cohort user player account session build");
    case NameHint::kCounter:
      return last_word("tick ticks frame step turn t elapsed counter");
    case NameHint::kAction:
      return last_word("name verb activity act command") || any_word("event action") ||
             IsAmong(FoldColumnName(name), "kind category subtype");
    case NameHint::kEnvelope:
      return last_word("type event");
    case NameHint::kPlayer:
      return last_word(kPeople) || (any_word(kPeople) && last_word("id uuid guid key name tag"));
    case NameHint::kMilliseconds:
      return last_word("ms msec millis milliseconds");
    case NameHint::kSeconds:
      return last_word("s sec secs seconds");
  }
  return false;
}

}  // namespace playvane
