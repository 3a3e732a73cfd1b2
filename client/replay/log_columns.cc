#include "client/replay/log_columns.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/replay/printable.h"

namespace playvane {
namespace {

struct RoleNames {
  const char* role;
  // Folded, and separated by spaces.
  const char* usual;
};

// In the order of ColumnRole.
constexpr std::array<RoleNames, kColumnRoles.size()> kRoleNames = {{
    {"player", "player playerid user userid uid distinctid accountid userpseudoid"},
    {"session", "session sessionid sid"},
    {"action", "action actiontype actionname event eventname eventtype type"},
    {"order", "seq seqno seqnum sequence sequencenumber order index eventindex actionindex"},
    {"time", "time timestamp ts datetime eventtime eventtimestamp clienttime clientts createdat"},
    {"location", "location locationid room zone area scene"},
}};

std::string FoldColumnName(const std::string& name) {
  std::string folded = absl::AsciiStrToLower(name);
  std::erase_if(folded, [](char c) { return absl::ascii_ispunct(c) || absl::ascii_isspace(c); });
  return folded;
}

std::vector<size_t> ColumnsNamed(std::span<const std::string> header,
                                 const std::vector<std::string>& folded_names) {
  std::vector<size_t> columns;
  for (size_t i = 0; i < header.size(); ++i) {
    if (absl::c_linear_search(folded_names, FoldColumnName(header[i]))) columns.push_back(i);
  }
  return columns;
}

std::vector<size_t> ChosenColumns(std::span<const std::string> header, const std::string& name) {
  if (name.empty()) return {};
  // The exact spelling tells apart names that fold to the same.
  if (std::ranges::count(header, name) == 1) {
    return {static_cast<size_t>(std::ranges::find(header, name) - header.begin())};
  }
  return ColumnsNamed(header, {FoldColumnName(name)});
}

}  // namespace

const char* RoleName(ColumnRole role) { return kRoleNames[static_cast<size_t>(role)].role; }

absl::StatusOr<ColumnChoices> ParseColumnChoices(const std::vector<std::string>& flags) {
  ColumnChoices choices;
  for (const std::string& flag : flags) {
    const auto role = std::ranges::find_if(kColumnRoles, [&](ColumnRole candidate) {
      return absl::StartsWith(flag, absl::StrCat(RoleName(candidate), "="));
    });
    if (role == kColumnRoles.end()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--column ", Quoted(flag),
          " is not ROLE=NAME, where ROLE is player, session, action, order, time or location"));
    }
    choices[*role] = flag.substr(flag.find('=') + 1);
  }
  return choices;
}

absl::StatusOr<LogColumns> LogColumns::Find(std::span<const std::string> header,
                                            const ColumnChoices& choices) {
  std::map<ColumnRole, std::vector<size_t>> candidates;
  std::vector<size_t> taken;
  for (const auto& [role, name] : choices) {
    candidates[role] = ChosenColumns(header, name);
    if (!name.empty() && candidates[role].empty()) {
      return absl::NotFoundError(absl::StrCat("no column is named ", Quoted(name)));
    }
    taken.insert(taken.end(), candidates[role].begin(), candidates[role].end());
  }
  for (const ColumnRole role : kColumnRoles) {
    if (choices.contains(role)) continue;
    candidates[role] =
        ColumnsNamed(header, absl::StrSplit(kRoleNames[static_cast<size_t>(role)].usual, ' '));
    std::erase_if(candidates[role], [&](size_t i) { return absl::c_linear_search(taken, i); });
  }

  if (candidates[ColumnRole::kAction].empty()) {
    return absl::NotFoundError(
        "no column has a usual name for the action, such as action or event_name; name it with "
        "--column action=NAME");
  }
  if (candidates[ColumnRole::kPlayer].empty() && candidates[ColumnRole::kSession].empty()) {
    return absl::NotFoundError(
        "no column has a usual name for the player or the session, such as player_id or "
        "session_id; name it with --column player=NAME");
  }

  LogColumns columns;
  columns.header_.assign(header.begin(), header.end());
  for (const auto& [role, indexes] : candidates) {
    if (indexes.size() > 1) {
      const std::string& first = header[indexes[0]];
      const std::string& second = header[indexes[1]];
      return absl::InvalidArgumentError(absl::StrCat(
          "columns ", Quoted(first), " and ", Quoted(second), " could both be the ", RoleName(role),
          first == second ? "; rename one"
                          : absl::StrCat("; choose with --column ", RoleName(role), "=NAME")));
    }
    if (!indexes.empty()) columns.indexes_[static_cast<size_t>(role)] = indexes[0];
  }
  return columns;
}

}  // namespace playvane
