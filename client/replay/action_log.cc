#include "client/replay/action_log.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/replay/action_order.h"
#include "client/replay/log_reader.h"
#include "client/replay/log_values.h"
#include "client/replay/printable.h"

namespace playvane {
namespace {

constexpr size_t kBadRowExamples = 10;

// Numbers names in order of first appearance.
class NameNumbers {
 public:
  uint32_t Number(const std::string& name) {
    const auto [found, is_new] = numbers_.try_emplace(name, names_.size());
    if (is_new) names_.push_back(name);
    return found->second;
  }

  std::vector<std::string> TakeNames() { return std::move(names_); }

 private:
  absl::flat_hash_map<std::string, uint32_t> numbers_;
  std::vector<std::string> names_;
};

// Counts bad rows, and describes the first few.
struct BadRows {
  void Add(uint64_t line, const std::string& cause) {
    if (++count <= kBadRowExamples) examples.emplace(line, cause);
  }

  uint64_t count = 0;
  std::map<uint64_t, std::string> examples;
};

// Gives types that differ only in letter case their most used spelling.
void MergeSpellings(ActionLog& log) {
  absl::flat_hash_map<std::string, std::string> spelling;
  std::string example;
  for (const std::string& type : TypesByUse(log)) {
    const auto [kept, is_new] = spelling.try_emplace(absl::AsciiStrToLower(type), type);
    if (!is_new && example.empty())
      example = absl::StrCat(Quoted(type), " is read as ", Quoted(kept->second));
  }
  if (example.empty()) return;

  NameNumbers types;
  std::vector<uint32_t> numbers;
  for (const std::string& type : log.types) {
    numbers.push_back(
        types.Number(spelling.try_emplace(absl::AsciiStrToLower(type), type).first->second));
  }
  for (PlayerLog& player : log.players) {
    for (LoggedAction& action : player.actions) action.type = numbers[action.type];
  }
  log.types = types.TakeNames();
  log.notes.push_back(
      absl::StrCat("Actions that differ only in letter case are one type: ", example, "."));
}

class ActionLogBuilder final : public LogRowSink {
 public:
  void OnColumns(const LogColumns& columns) override { log_.columns = columns; }

  void OnBadRow(uint64_t line, const std::string& cause) override { bad_.Add(line, cause); }

  void OnRow(const LogRow& row) override {
    LoggedAction action{.line = static_cast<uint32_t>(row.line)};
    if (const std::string cause = Check(row, action); !cause.empty()) {
      bad_.Add(row.line, cause);
      return;
    }
    const Filled filled = {!row.player.empty(), !row.session.empty(), !row.order.empty()};
    if (!KeepIfFullest(filled, row.line)) return;

    ReadTime(row, action);
    action.session = sessions_.Number(row.session);
    action.type = types_.Number(row.action);
    action.location = locations_.Number(row.location);
    ActionsOf(row.player.empty() ? row.session : row.player).push_back(action);
    ++log_.rows;
  }

  void OnExported(uint64_t line, ExportedEvent event) override {
    event.line = line;
    log_.exported.push_back(std::move(event));
  }

  absl::StatusOr<ActionLog> Finish() && {
    ArrangeExport();
    log_.sessions = sessions_.TakeNames();
    log_.types = types_.TakeNames();
    log_.locations = locations_.TakeNames();
    log_.bad_rows = bad_.count;
    for (const auto& [line, cause] : bad_.examples) {
      log_.bad_row_examples.push_back(absl::StrCat("line ", line, ": ", cause));
    }
    if (log_.rows == 0 || !log_.exported.empty()) return std::move(log_);

    ForgetIfEmpty(ColumnRole::kPlayer, filled_.player);
    ForgetIfEmpty(ColumnRole::kSession, filled_.session);
    ForgetIfEmpty(ColumnRole::kOrder, filled_.order);
    ForgetIfEmpty(ColumnRole::kTime, has_times_);
    if (absl::Status status = SettleTimes(); !status.ok()) return status;
    MergeSpellings(log_);
    std::ranges::sort(log_.players, {}, &PlayerLog::id);
    if (absl::Status status = OrderActions(log_); !status.ok()) return status;
    return std::move(log_);
  }

 private:
  // The cells that a log must fill in every row or in none.
  struct Filled {
    bool player = false;
    bool session = false;
    bool order = false;
  };

  std::vector<LoggedAction>& ActionsOf(const std::string& player) {
    const auto [found, is_new] = players_.try_emplace(player, log_.players.size());
    if (is_new) log_.players.push_back({.id = player});
    return log_.players[found->second].actions;
  }

  // An export is exact, so nothing in it is merged or guessed. Pulls that overlap repeat rows.
  void ArrangeExport() {
    std::vector<ExportedEvent>& events = log_.exported;
    const auto whole = [](const ExportedEvent& event) {
      return std::tie(event.player_id, event.order, event.session_id, event.seq, event.wire);
    };
    std::ranges::sort(events, {}, whole);
    const auto same = [&](const auto& a, const auto& b) { return whole(a) == whole(b); };
    events.erase(std::unique(events.begin(), events.end(), same), events.end());
    for (const ExportedEvent& event : events) {
      if (!event.wire.empty()) ++log_.rows;
      std::optional<ExportedAction> action = ActionIn(event);
      if (!action) continue;
      ActionsOf(event.player_id)
          .push_back({.session = sessions_.Number(event.session_id),
                      .type = types_.Number(action->type),
                      .location = locations_.Number(action->location),
                      .line = static_cast<uint32_t>(event.line),
                      .order = static_cast<int64_t>(event.order)});
    }
  }

  // Returns why the row is bad, or nothing.
  static std::string Check(const LogRow& row, LoggedAction& action) {
    if (row.action.empty()) return "the action is empty";
    if (row.player.empty() && row.session.empty()) return "it has no player and no session";
    for (const std::string* id : {&row.player, &row.session}) {
      if (IsRoundedId(*id)) {
        return absl::StrCat("the id ", Quoted(*id),
                            " was rounded by a spreadsheet; export the column as text");
      }
    }
    if (!row.order.empty()) {
      const std::optional<int64_t> order = ParseLogOrder(row.order);
      if (!order) return absl::StrCat("the order ", Quoted(row.order), " is not a whole number");
      action.order = *order;
    }
    return "";
  }

  // A row is bad if it leaves empty one of the cells that another row fills. That other row may
  // come later, and then every row kept so far is bad.
  bool KeepIfFullest(Filled row, uint64_t line) {
    const auto fill = [&](ColumnRole role, bool in_row, bool& in_log) {
      if (in_row && !in_log) DiscardRows(role);
      in_log = in_log || in_row;
      return in_row == in_log ? std::nullopt : std::optional(role);
    };
    for (const std::optional<ColumnRole> empty :
         {fill(ColumnRole::kPlayer, row.player, filled_.player),
          fill(ColumnRole::kSession, row.session, filled_.session),
          fill(ColumnRole::kOrder, row.order, filled_.order)}) {
      if (empty) {
        bad_.Add(line, EmptyCellCause(*empty));
        return false;
      }
    }
    return true;
  }

  static std::string EmptyCellCause(ColumnRole role) {
    return absl::StrCat("the ", RoleName(role), " is empty; fill it in, or ignore the column with ",
                        "--column ", RoleName(role), "=");
  }

  void DiscardRows(ColumnRole empty) {
    for (const PlayerLog& player : log_.players) {
      for (const LoggedAction& action : player.actions)
        bad_.Add(action.line, EmptyCellCause(empty));
    }
    log_.players.clear();
    players_.clear();
    log_.rows = 0;
  }

  // A bad time spoils the column and not the row, since a log with an order column does without.
  void ReadTime(const LogRow& row, LoggedAction& action) {
    has_times_ = has_times_ || !row.time.empty();
    if (!time_problem_.empty()) return;
    const std::optional<LogTime> time = row.time.empty() ? std::nullopt : ParseLogTime(row.time);
    if (!time) {
      time_problem_ =
          absl::StrCat("line ", row.line, ": the time ", Quoted(row.time),
                       " is not a number, or a date with one meaning such as 2024-01-31 18:05:00");
    } else if (log_.rows > 0 && time->is_date != log_.has_dates) {
      time_problem_ = absl::StrCat("line ", row.line, ": the time ", Quoted(row.time),
                                   " is not of the same kind as those above it");
    } else {
      action.time = time->micros;
      log_.has_dates = time->is_date;
    }
  }

  absl::Status SettleTimes() {
    if (!has_times_) return absl::OkStatus();
    if (time_problem_.empty()) {
      if (!log_.has_dates && !filled_.order) {
        log_.notes.emplace_back(
            "The times are not dates or Unix times, so they order the rows within each session, "
            "and a player's sessions follow the file.");
      }
      return absl::OkStatus();
    }
    if (!filled_.order) {
      return absl::InvalidArgumentError(absl::StrCat(
          time_problem_, "; correct it, or keep the file's order with --column time="));
    }
    log_.notes.push_back(absl::StrCat("The time column is not used. On ", time_problem_, "."));
    log_.columns.Forget(ColumnRole::kTime);
    log_.has_dates = false;
    for (PlayerLog& player : log_.players) {
      for (LoggedAction& action : player.actions) action.time = LoggedAction::kNoTime;
    }
    return absl::OkStatus();
  }

  void ForgetIfEmpty(ColumnRole role, bool filled) {
    if (filled || !log_.columns.index(role)) return;
    log_.notes.push_back(absl::StrCat("The ", RoleName(role), " column, ",
                                      Quoted(log_.columns.name(role)),
                                      ", is empty in every row and is not used."));
    log_.columns.Forget(role);
  }

  ActionLog log_;
  absl::flat_hash_map<std::string, size_t> players_;
  NameNumbers sessions_;
  NameNumbers types_;
  NameNumbers locations_;
  BadRows bad_;
  Filled filled_;
  bool has_times_ = false;
  std::string time_problem_;
};

}  // namespace

absl::StatusOr<ActionLog> ReadActionLog(std::istream& input, const ColumnChoices& choices) {
  ActionLogBuilder builder;
  if (absl::Status status = ReadLogRows(input, choices, builder); !status.ok()) return status;
  return std::move(builder).Finish();
}

std::vector<std::string> TypesByUse(const ActionLog& log) {
  std::vector<int64_t> uses(log.types.size());
  for (const PlayerLog& player : log.players) {
    for (const LoggedAction& action : player.actions) ++uses[action.type];
  }
  std::vector<std::pair<int64_t, std::string>> ranked;
  for (size_t i = 0; i < uses.size(); ++i) {
    if (uses[i] > 0) ranked.emplace_back(uses[i], log.types[i]);
  }
  std::ranges::sort(ranked, std::greater());
  std::vector<std::string> types;
  types.reserve(ranked.size());
  for (auto& [rank, type] : ranked) types.push_back(std::move(type));
  return types;
}

}  // namespace playvane
