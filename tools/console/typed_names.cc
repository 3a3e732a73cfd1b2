#include "tools/console/typed_names.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/text/cell_values.h"
#include "base/text/quoting.h"
#include "playvane/v1/ops_service.pb.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

// The ids that are looked through for one with stray spaces, and those that an error names.
constexpr int kSimilarIdsRead = 100;
constexpr size_t kSimilarIdsNamed = 5;

absl::StatusOr<bool> AnyShiftNames(Console& console, const std::string& type) {
  v1::ListShiftsRequest request;
  request.set_type(type);
  request.set_include_unmet(true);
  request.set_include_test(true);
  PV_ASSIGN(const auto found,
            console.List("ListShifts", request, /*limit=*/1, &v1::ListShiftsResponse::shifts_size));
  return !found.shifts().empty();
}

absl::StatusOr<bool> HasPlayer(Console& console, const std::string& id) {
  v1::GetPlayerRequest request;
  request.set_player_id(id);
  const absl::Status status =
      console.Call<v1::GetPlayerResponse>("GetPlayer", request, "GameService").status();
  if (status.ok() || (absl::IsNotFound(status) && !IsUnknownGame(status))) return status.ok();
  return status;
}

absl::StatusOr<std::vector<std::string>> IdsThatHold(Console& console, const std::string& text) {
  v1::ListPlayersRequest request;
  request.mutable_segment()->set_id_contains(text);
  request.set_include_test(true);
  request.set_page_size(kSimilarIdsRead);
  PV_ASSIGN(const auto found, console.Call<v1::ListPlayersResponse>("ListPlayers", request));
  std::vector<std::string> ids;
  for (const v1::PlayerEntry& player : found.players()) ids.push_back(player.player_id());
  return ids;
}

}  // namespace

absl::StatusOr<std::string> FindType(Console& console, const char* flag, const std::string& typed) {
  if (typed.empty()) return typed;
  v1::GetGameRequest request;
  PV_ASSIGN(const auto stored, console.Call<v1::GetGameResponse>("GetGame", request));
  const v1::Game& game = stored.game();
  const auto alias = game.type_aliases().find(typed);
  const std::string& name = alias == game.type_aliases().end() ? typed : alias->second;
  const std::vector<std::string> types(game.action_types().begin(), game.action_types().end());
  if (absl::c_linear_search(types, name)) return name;
  PV_ASSIGN(const bool in_history, AnyShiftNames(console, name));
  if (in_history) return name;

  const std::string start = absl::StrCat(flag, " ", Quoted(typed));
  if (absl::c_linear_search(game.neutral_types(), name)) {
    return absl::InvalidArgumentError(start + " is a neutral type, which is never a preference");
  }
  return absl::InvalidArgumentError(absl::StrCat(start, " is not an action type of game ",
                                                 Quoted(game.id()), ".", DidYouMean(typed, types),
                                                 " Its types are ", QuotedList(types)));
}

absl::StatusOr<std::string> FindPlayer(Console& console, const std::string& typed) {
  PV_ASSIGN(const bool exact, HasPlayer(console, typed));
  if (exact) return typed;
  const std::string trimmed(TrimCell(typed));
  std::vector<std::string> similar;
  if (!trimmed.empty()) {
    // Unlike the list, this knows a player who has only just arrived.
    PV_ASSIGN(const bool found, HasPlayer(console, trimmed));
    if (found) return trimmed;
    PV_ASSIGN(similar, IdsThatHold(console, trimmed));
  }
  const auto is_meant = [&](const std::string& id) { return TrimCell(id) == trimmed; };
  if (absl::c_count_if(similar, is_meant) == 1) return *absl::c_find_if(similar, is_meant);

  std::string message = absl::StrCat("no event of player ", Quoted(typed), " has arrived. ");
  if (similar.empty()) return absl::NotFoundError(message + "`playvane players` lists the players");
  similar.resize(std::min(similar.size(), kSimilarIdsNamed));
  return absl::NotFoundError(absl::StrCat(message, "Similar ids: ", QuotedList(similar)));
}

std::string LabelHint(Console& console, const std::string& typed) {
  if (typed.empty()) return "";
  v1::GetSummaryRequest request;
  const auto summary = console.Call<v1::GetSummaryResponse>("GetSummary", request);
  if (!summary.ok()) return "";
  std::vector<std::string> labels;
  for (const v1::NameCount& label : summary->labels()) labels.push_back(label.name());
  const std::string question = DidYouMean(typed, labels);
  if (question.empty() || absl::c_linear_search(labels, typed)) return "";
  return absl::StrCat("Nothing matches --label ", Quoted(typed), ".", question, "\n");
}

}  // namespace playvane
