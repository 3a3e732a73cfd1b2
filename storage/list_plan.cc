#include "storage/list_plan.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "storage/sql_rows.h"

namespace playvane {
namespace {

constexpr const char* kOfGame = "game = $1 AND test = $12";

// Those of `all` that a filter lets through.
std::vector<int> Allowed(const std::vector<int>& wanted, std::vector<int> all) {
  if (wanted.empty()) return all;
  std::erase_if(all, [&](int value) { return std::ranges::count(wanted, value) == 0; });
  return all;
}

std::vector<int> PhasesOf(const Page& page) { return Allowed(page.phases, {2, 1, 3}); }

std::vector<int> TestsOf(const Page& page) {
  return page.include_test && page.player == 0 ? std::vector{0, 1} : std::vector{0};
}

}  // namespace

std::string ListPlan::Selected(absl::string_view raw_id) const {
  return absl::StrCat(time, ", ", id, ", ", absl::Substitute(raw_id, player), ", ",
                      session != nullptr ? absl::Substitute(raw_id, session) : "NULL", ", ",
                      columns);
}

std::string ListPlan::Range(const std::string& condition, bool newest_first) const {
  const char* key = label_table != nullptr ? label_id : id;
  const char* direction = newest_first ? " DESC" : "";
  const std::string place = absl::StrCat("(", time, ", ", key, ")");
  // SQLite does not seek by a pair of columns whose second is the row's id, and so needs BETWEEN.
  return absl::StrCat("FROM ", label_table != nullptr ? label_table : table, " r WHERE ", condition,
                      " AND ", time, " BETWEEN $2 AND $4 AND ", place, " > ($2, $3) AND ", place,
                      " < ($4, $5) ORDER BY ", time, direction, ", ", key, direction, " LIMIT $6");
}

ListPlan PlayerListPlan(const Page& page) {
  if (page.shuffled) {
    // The sum keeps the database from choosing an index that begins with the game. The hash breaks
    // its own ties, since PostgreSQL would sort the whole table by a column that the index lacks.
    return {.table = "player_rows",
            .time = "key_high",
            .id = "key_high",
            .columns = PLAYER_COLUMNS,
            .player = "id",
            .conditions = {"game + 0 = $1 AND test = $12 AND phase != 0"}};
  }
  return {.table = "player_rows",
          .time = "first_ms",
          .id = "id",
          .columns = PLAYER_COLUMNS,
          .player = "id",
          .conditions = {absl::StrCat(kOfGame, " AND phase = $7",
                                      page.type.empty() ? "" : " AND favorite = $10")},
          .ones = PhasesOf(page),
          .tests = TestsOf(page)};
}

ListPlan SessionListPlan(const Page& page) {
  ListPlan plan{.table = "session_rows",
                .time = "start_ms",
                .id = "id",
                .columns = SESSION_COLUMNS,
                .session = "id",
                .of_label = "id = l.session",
                .ones = Allowed(page.statuses, {1, 2, 3}),
                .twos = Allowed(page.phases, {2, 1, 3, 0}),
                .tests = TestsOf(page)};
  std::string condition =
      absl::StrCat(page.player == 0 ? kOfGame : "player = $9", " AND status = $7 AND phase = $8");
  if (page.label != 0 && page.player != 0) {
    condition += " AND EXISTS (SELECT 1 FROM session_labels WHERE session = r.id AND label = $11)";
  } else if (page.label != 0) {
    condition += " AND label = $11";
    plan.label_table = "session_labels";
    plan.label_id = "session";
  }
  plan.conditions = {condition};
  return plan;
}

ListPlan ShiftListPlan(const Page& page) {
  ListPlan plan{.table = "shift_rows",
                .time = "alarm_ms",
                .id = "cursor",
                .columns = SHIFT_COLUMNS,
                .session = "session",
                .of_label = "(partition, player, number) = (l.partition, l.player, l.number)",
                .ones = Allowed(page.kinds, {1, 2}),
                .twos = Allowed(page.outcomes, {1, 2, 3, 0}),
                .tests = TestsOf(page)};
  std::string condition =
      absl::StrCat(page.player == 0 ? kOfGame : "player = $9", " AND kind = $7 AND outcome = $8");
  if (page.label != 0 && page.player != 0) {
    condition +=
        " AND EXISTS (SELECT 1 FROM shift_labels WHERE player = r.player AND number = r.number"
        " AND label = $11)";
  } else if (page.label != 0) {
    condition += " AND label = $11";
    plan.label_table = "shift_labels";
    plan.label_id = "cursor";
  }
  plan.conditions = {condition};
  if (!page.type.empty()) {
    plan.conditions = {condition + " AND from_type = $10", condition + " AND to_type = $10"};
  }
  return plan;
}

ListPlan StoryListPlan(const Page& page) {
  return {.table = "story_rows",
          .time = "end_ms",
          .id = "cursor",
          .columns = STORY_COLUMNS,
          .conditions = {page.player == 0 ? kOfGame : "player = $9"},
          .tests = TestsOf(page)};
}

}  // namespace playvane
