#include "client/logs/log_builder.h"

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text/cell_values.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/logs/action_order.h"
#include "client/logs/actions/clock_times.h"
#include "client/logs/actions/merge_advice.h"
#include "client/logs/actions/play_time.h"
#include "client/logs/columns/advice.h"
#include "client/logs/columns/column_names.h"
#include "client/logs/formats/json_fields.h"
#include "client/logs/log_reader.h"

namespace playvane {
namespace {

constexpr size_t kBadRowExamples = 10;
// The API's limit on a name.
constexpr size_t kMaxActionBytes = 256;
constexpr uint64_t kMaxLogLines = std::numeric_limits<uint32_t>::max();

constexpr const char* kEmptyOrder =
    "the order is empty; fill it in, or ignore the column with --column order=";

}  // namespace

void LogBuilder::BadRows::Add(uint64_t line, const std::string& cause) {
  ++count;
  if (examples.size() == kBadRowExamples && line > examples.rbegin()->first) return;
  examples.emplace(line, cause);
  if (examples.size() > kBadRowExamples) examples.erase(std::prev(examples.end()));
}

void LogBuilder::BadRows::Add(const BadRows& others) {
  for (const auto& [line, cause] : others.examples) Add(line, cause);
  count += others.count - others.examples.size();
}

LogBuilder::LogBuilder(const LogOptions& options) : options_(options), types_(options.types) {}

absl::Status LogBuilder::Read(const std::string& name, const LogInput& input) {
  log_.files.push_back(name);
  log_.lines_before.push_back(last_line_);
  files_.emplace_back();
  const size_t exported = log_.exported.size();
  LogColumns columns(options_.columns, options_.markers, options_.command);
  PV_TRY(ReadLogRows(input, columns, [&](RowBatch& batch) { AddBatch(batch, columns.vendor()); }));
  if (last_line_ > kMaxLogLines) {
    return absl::InvalidArgumentError(absl::StrCat("the log has over ", kMaxLogLines, " lines"));
  }
  if (!log_.exported.empty() && !players_.empty()) {
    return absl::InvalidArgumentError("a Playvane export cannot be read together with other logs");
  }
  if (log_.exported.size() > exported || files_.back().kept.count == 0) return absl::OkStatus();

  NoteColumns(columns);
  return absl::OkStatus();
}

void LogBuilder::NoteColumns(const LogColumns& columns) {
  for (const std::string& note : columns.notes()) {
    if (!absl::c_linear_search(log_.notes, note)) log_.notes.push_back(note);
  }
  if (other_actions_.empty()) other_actions_ = columns.other_actions();
  ByRole<std::string>& taken = files_.back().columns;
  for (const ColumnRole role : kColumnRoles) {
    taken[role] = columns.Taken(role);
    files_.back().unfilled[role] = columns.Unfilled(role);
  }
  if (taken[ColumnRole::kPlayer].empty()) {
    std::swap(taken[ColumnRole::kPlayer], taken[ColumnRole::kDevice]);
  }
}

void LogBuilder::AddBatch(RowBatch& batch, const Vendor* vendor) {
  const auto in_log = [&](uint64_t line) {
    last_line_ = std::max(last_line_, log_.lines_before.back() + line);
    return log_.lines_before.back() + line;
  };
  for (const auto& [line, cause] : batch.bad) bad_.Add(in_log(line), cause);
  for (ExportedEvent& event : batch.exported) {
    event.line = in_log(event.line);
    log_.exported.push_back(std::move(event));
  }
  std::array<LogRow, NameNumbers::kWarmNames> group;
  std::array<std::string_view, group.size()> players;
  std::array<std::string_view, group.size()> sessions;
  for (size_t first = 0; first < batch.rows.size(); first += group.size()) {
    const size_t count = std::min(group.size(), batch.rows.size() - first);
    for (size_t i = 0; i < count; ++i) {
      group[i] = batch.Cells(batch.rows[first + i]);
      players[i] = group[i][ColumnRole::kPlayer];
      sessions[i] = group[i][ColumnRole::kSession];
    }
    players_.Warm({players.data(), count});
    sessions_.Warm({sessions.data(), count});
    for (size_t i = 0; i < count; ++i) {
      const uint64_t line = in_log(batch.rows[first + i].line);
      const std::string cause = AddRow(line, group[i], vendor);
      if (!cause.empty()) bad_.Add(line, cause);
    }
  }
}

std::string LogBuilder::AddRow(uint64_t line, LogRow& row, const Vendor* vendor) {
  using enum ColumnRole;
  if (row[kAction].empty()) {
    if (vendor == nullptr) return "the action is empty";
    ++actionless_rows_;
    return "";
  }
  const std::optional<uint32_t> type = types_.Type(row[kAction], vendor);
  if (!type) return "";
  if (row[kAction].size() > kMaxActionBytes &&
      options_.types.Apply(std::string(row[kAction])) == row[kAction]) {
    return absl::StrCat("the action ", Quoted(row[kAction]), " is longer than ", kMaxActionBytes,
                        " bytes");
  }
  ClearMarkedPlayer(line, row, vendor);
  const bool goes_by_session = row[kPlayer].empty() && row[kDevice].empty();
  if (goes_by_session && row[kSession].empty()) return "it has no player and no session";
  for (const ColumnRole role : {row[kPlayer].empty() ? kDevice : kPlayer, kSession}) {
    if (!IsRoundedId(row[role])) continue;
    return absl::StrCat("the id ", Quoted(row[role]), " was rounded by a spreadsheet; export the ",
                        RoleName(role), " column as text",
                        role == kSession ? ", or ignore it with " + ColumnFlag(role, "") : "");
  }
  const std::optional<int64_t> order = row[kOrder].empty() ? 0 : ParseLogOrder(row[kOrder]);
  if (!order) return absl::StrCat("the order ", Quoted(row[kOrder]), " is not a whole number");
  const std::optional<uint32_t> offer = types_.Offer(row[kAvailable]);
  if (!offer) {
    return absl::StrCat("the available types ", Quoted(row[kAvailable]),
                        " are not a JSON array of names");
  }
  if (!CheckOrderFilled(line, row)) return kEmptyOrder;
  if (IsRepeat(row)) return "";

  files_.back().kept.Add(line, "");
  if (goes_by_session) by_session_.Add(line, "");
  const uint32_t session = sessions_.Number(row[kSession]);
  actions_.Add(players_.Number(row[kPlayer], row[kDevice], row[kSession], session),
               {.session = session,
                .type = *type,
                .location = locations_.Number(row[kLocation]),
                .offer = *offer,
                .line = static_cast<uint32_t>(line),
                .order = *order,
                .time = ReadTime(line, row[kTime])});
  return "";
}

void LogBuilder::ClearMarkedPlayer(uint64_t line, LogRow& row, const Vendor* vendor) {
  const std::string_view id = row[ColumnRole::kPlayer];
  if (!options_.markers.Marks(id, ColumnRole::kPlayer)) return;
  row[ColumnRole::kPlayer] = {};
  if (vendor != nullptr || !row[ColumnRole::kDevice].empty() || options_.markers.IsDeclared(id)) {
    return;
  }
  MarkedPlayer& marked = marked_players_.try_emplace(std::string(id), line).first->second;
  ++marked.rows;
  marked.lacks_session = marked.lacks_session || row[ColumnRole::kSession].empty();
}

// A row is bad if it has no order and another row of its file has. That other row may come later,
// and then every row kept so far is bad.
bool LogBuilder::CheckOrderFilled(uint64_t line, const LogRow& row) {
  File& file = files_.back();
  if (row[ColumnRole::kOrder].empty()) return !file.has_order;
  if (!file.has_order) {
    for (auto& example : file.kept.examples) example.second = kEmptyOrder;
    bad_.Add(file.kept);
    file = {.has_order = true, .first_kept_line = line};
  }
  return true;
}

// Products deliver an event at least once, and pulls overlap.
bool LogBuilder::IsRepeat(const LogRow& row) {
  using enum ColumnRole;
  if (row[kId].empty()) return false;
  // Some products make ids that are unique only together with these.
  const auto event = std::tie(row[kId], row[kPlayer], row[kDevice], row[kAction], row[kTime]);
  const bool is_repeat = !event_hashes_.insert(absl::HashOf(event)).second;
  log_.repeated_rows += is_repeat;
  return is_repeat;
}

int64_t LogBuilder::ReadTime(uint64_t line, std::string_view text) {
  File& file = files_.back();
  const auto add_fault = [&](BadRows& rows, const char* fault) {
    // Most logs without times have none in any row, and wording each cause would be slow.
    if (rows.examples.size() == kBadRowExamples) {
      ++rows.count;
    } else {
      rows.Add(line, absl::StrCat("the time ", Quoted(text), fault));
    }
    return LoggedAction::kNoTime;
  };
  const std::optional<LogTime> time =
      text.empty() ? std::nullopt : ParseLogTime(text, /*allow_two_meanings=*/true);
  if (!time) {
    return add_fault(file.timeless, " is not a number, or a date such as 2024-01-31 18:05:00");
  }
  if (!file.times.Fits(*time)) {
    return add_fault(file.timeless, " is not of the same kind as those above it");
  }

  if (time->day_place == LogTime::DayPlace::kEither) {
    add_fault(file.ambiguous,
              " could have the day or the month first, unlike a date such as 2024-01-31");
  }
  return file.times.Add(*time);
}

// An export is exact, so nothing in it is guessed. Pulls that overlap repeat rows.
void LogBuilder::ArrangeExport() {
  std::vector<ExportedEvent>& events = log_.exported;
  const auto whole = [](const ExportedEvent& event) {
    return std::tie(event.player_id, event.order, event.session_id, event.seq, event.wire);
  };
  SortExport(events);
  const auto same = [&](const auto& a, const auto& b) {
    return a.order == b.order && whole(a) == whole(b);
  };
  events.erase(std::unique(events.begin(), events.end(), same), events.end());

  // For each session of the current player, what its scene gives the next action.
  absl::flat_hash_map<std::string, LoggedAction> scenes;
  for (size_t i = 0; i < events.size(); ++i) {
    const ExportedEvent& event = events[i];
    if (i > 0 && event.player_id != events[i - 1].player_id) scenes.clear();
    if (!event.wire.empty()) ++log_.rows;
    const std::optional<ExportedPlay> play = PlayIn(event);
    if (!play) continue;
    const uint32_t location = locations_.Number(play->location);
    if (play->type.empty()) {
      scenes[event.session_id] = {
          .location = location, .offer = types_.Offer(play->available), .starts_scene = true};
      continue;
    }
    const std::optional<uint32_t> type = types_.Type(play->type);
    if (!type) continue;
    LoggedAction& scene =
        scenes.try_emplace(event.session_id, LoggedAction{.location = location}).first->second;
    LoggedAction action = scene;
    scene.starts_scene = false;
    action.session = sessions_.Number(event.session_id);
    action.type = *type;
    if (!play->location.empty()) action.location = location;
    action.line = event.line;
    action.order = static_cast<int64_t>(event.order);
    actions_.Add(players_.Number(event.player_id), action);
  }
}

void LogBuilder::SettleColumns() {
  for (const ColumnRole role : kColumnRoles) {
    std::vector<std::string> names;
    std::string lacking;
    std::string unfilled;
    for (size_t i = 0; i < files_.size(); ++i) {
      if (!files_[i].unfilled[role].empty()) unfilled = files_[i].unfilled[role];
      const std::string& name = files_[i].columns[role];
      if (files_[i].kept.count == 0 || absl::c_linear_search(names, name)) continue;
      if (name.empty()) {
        lacking = Printable(log_.files[i]);
      } else {
        names.push_back(name);
      }
    }
    const bool is_missed = role != ColumnRole::kDevice && role != ColumnRole::kId;
    if (is_missed && !unfilled.empty() && !absl::c_linear_search(names, unfilled)) {
      log_.notes.push_back(absl::StrCat("The ", RoleName(role), " column, ", Quoted(unfilled),
                                        ", is empty in every row and is not used."));
    }
    if (names.empty()) continue;
    if (is_missed && !lacking.empty()) {
      // Rows cannot be sorted by what only some of them have.
      const bool drops = role == ColumnRole::kOrder || role == ColumnRole::kTime;
      log_.notes.push_back(absl::StrCat("There is no ", RoleName(role), " column in ", lacking,
                                        drops ? ", so that of the other files is not used." : "."));
      if (drops) continue;
    }
    log_.columns_taken[RoleName(role)] = absl::StrJoin(names, " or ");
  }
  uses_order_ = log_.columns_taken.contains(RoleName(ColumnRole::kOrder));
  uses_times_ = log_.columns_taken.contains(RoleName(ColumnRole::kTime));
}

std::string LogBuilder::TimeFault(size_t number) const {
  const File& file = files_[number];
  const auto first_of = [&](const BadRows& rows) {
    const auto& [line, cause] = *rows.examples.begin();
    return absl::StrCat(PlaceOfLine(log_, line), ": ", cause);
  };
  // A few rows without times are bad rows, unless the log can do without times.
  if (file.timeless.count > (uses_order_ ? 0 : file.kept.count / 2)) return first_of(file.timeless);
  if (file.times.may_start_with_year() && file.kept.count > 0) {
    return absl::StrCat(PlaceOfLine(log_, file.kept.examples.begin()->first),
                        ": the dates have years of two digits, and span over five years unless the "
                        "year comes first");
  }
  if (file.ambiguous.count > 0 && day_first_ == month_first_) return first_of(file.ambiguous);
  if (!file.times.empty() && file.times.scale() != time_scale_) {
    return absl::StrCat(PlaceOfLine(log_, file.kept.examples.begin()->first),
                        ": the times are not of the same kind as those of the other files");
  }
  return "";
}

absl::Status LogBuilder::SettleTimes() {
  if (!uses_times_) return absl::OkStatus();
  for (const File& file : files_) {
    time_scale_ = std::max(time_scale_, file.times.scale());
    day_first_ = day_first_ || file.times.shows_day_first();
    month_first_ = month_first_ || file.times.shows_month_first();
  }
  log_.has_dates = time_scale_ == TimeScale::kDate;
  for (size_t i = 0; i < files_.size(); ++i) {
    const std::string fault = TimeFault(i);
    if (fault.empty()) continue;
    if (!uses_order_) {
      return absl::InvalidArgumentError(
          absl::StrCat(fault, "; correct it, or keep the file's order with ",
                       Alternatives(options_.command, {ColumnFlag(ColumnRole::kTime, "")})));
    }
    log_.notes.push_back(absl::StrCat("The time column is not used. On ", fault, "."));
    log_.columns_taken.erase(RoleName(ColumnRole::kTime));
    log_.has_dates = uses_times_ = false;
    return absl::OkStatus();
  }
  for (const File& file : files_) bad_.Add(file.timeless);
  if (std::ranges::any_of(files_, [](const File& file) { return file.times.is_serial(); })) {
    log_.notes.emplace_back("The times are taken as a spreadsheet's dates, which count days.");
  }
  if (!log_.has_dates && !uses_order_) {
    log_.notes.emplace_back(
        "The times are not dates or Unix times, so they order the rows within each session, "
        "and a player's sessions follow the file.");
  }
  return absl::OkStatus();
}

bool LogBuilder::FinishAction(LoggedAction& action) const {
  const File& file = files_[FileOfLine(log_, action.line)];
  if (action.line < file.first_kept_line) return false;
  if (!uses_order_ && log_.exported.empty()) action.order = 0;
  if (!uses_times_) {
    action.time = LoggedAction::kNoTime;
    return true;
  }
  if (action.time == LoggedAction::kNoTime) return false;
  action.time = file.times.Micros(action.time, day_first_);
  return true;
}

absl::Status LogBuilder::CheckMarkedPlayers() const {
  for (const auto& [id, marked] : marked_players_) {
    // A column of nothing but markers is an empty one, if sessions can stand for the players.
    if (!players_.has_accounts() && !marked.lacks_session) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        PlaceOfLine(log_, marked.first_line), ": the player is ", Quoted(id), " in ",
        Counted(marked.rows, "row"), ", which looks like a marker for no player, and may be many ",
        "guests. If a column tells them apart, name it with --column device=NAME. Otherwise say ",
        "whether it is a marker or one player's id, with ",
        Alternatives(options_.command, {FlagWith("--missing", id), FlagWith("--literal", id)})));
  }
  return absl::OkStatus();
}

absl::Status LogBuilder::DealPlayers() {
  PV_TRY(CheckMarkedPlayers());
  event_hashes_ = {};
  log_.players = actions_.Deal(players_.TakeIds(log_.notes),
                               [this](LoggedAction& action) { return FinishAction(action); });
  JoinSamePlayers(log_.players);
  if (players_.shares_sessions()) {
    for (auto& example : by_session_.examples) {
      example.second = "it has no player, and sessions are shared by several players";
    }
    bad_.Add(by_session_);
  }
  return absl::OkStatus();
}

absl::Status LogBuilder::CheckTypes() {
  if (log_.types.size() == 1 && log_.rows >= ColumnSample::kTellingCells &&
      !other_actions_.empty() && options_.types.empty()) {
    std::vector<std::string> flags;
    other_actions_.push_back(files_.front().columns[ColumnRole::kAction]);
    for (const std::string& name : other_actions_) {
      flags.push_back(ColumnFlag(ColumnRole::kAction, name));
    }
    return absl::InvalidArgumentError(absl::StrCat(
        "the action is ", Quoted(log_.types[0]), " in every row, and the column ",
        Quoted(other_actions_[0]), " varies; choose with ", Alternatives(options_.command, flags)));
  }
  if (const std::string merges = SuggestMerges(log_.types); !merges.empty()) {
    log_.notes.push_back(absl::StrCat(
        "Many of the ", log_.types.size(), " types start alike. To read each group as one type, ",
        options_.command.empty() ? "add " : "run: " + options_.command + " ", merges));
  }
  return absl::OkStatus();
}

void LogBuilder::NoteRowsLeftOut() {
  const auto note = [&](uint64_t rows, const char* before, const char* after) {
    if (rows > 0) log_.notes.push_back(absl::StrCat(before, Counted(rows, "row"), after));
  };
  note(types_.ignored_rows(), "--ignore left out ", ".");
  note(actionless_rows_, "Left out ", " with no action.");
  note(log_.repeated_rows, "Left out ", " that repeated an earlier one.");
  if (std::string automatic = types_.DescribeAutomatic(); !automatic.empty()) {
    log_.notes.push_back(std::move(automatic));
  }
}

// A bare number is play time if its column's name gives the unit, or if it has fractions, as an
// engine's count of seconds does. Otherwise it may count frames or turns.
void LogBuilder::SettlePlayTime() {
  if (!uses_times_ || !options_.play_time) return;
  constexpr int64_t kMillion = 1'000'000;
  if (time_scale_ != TimeScale::kOrdinal) return SetPlayTimes(log_, /*per_ms=*/1'000);
  const std::string& column = log_.columns_taken[RoleName(ColumnRole::kTime)];
  if (Hints(column, NameHint::kMilliseconds)) return SetPlayTimes(log_, kMillion);
  if (Hints(column, NameHint::kSeconds)) return SetPlayTimes(log_, /*per_ms=*/1'000);
  const bool has_fractions = std::ranges::any_of(log_.players, [](const PlayerLog& player) {
    return std::ranges::any_of(
        player.actions, [](const LoggedAction& action) { return action.time % kMillion != 0; });
  });
  if (!has_fractions) return;
  SetPlayTimes(log_, /*per_ms=*/1'000);
  log_.notes.emplace_back(
      "The times are taken as seconds of play. If they are not, give --no-play-time.");
}

absl::StatusOr<ActionLog> LogBuilder::Finish() && {
  const bool is_export = !log_.exported.empty();
  ArrangeExport();
  SettleColumns();
  PV_TRY(SettleTimes());
  log_.sessions = sessions_.TakeNames();
  log_.locations = locations_.TakeNames();
  PV_TRY(DealPlayers());
  log_.bad_rows = bad_.count;
  for (const auto& [line, cause] : bad_.examples) {
    log_.bad_row_examples.push_back(absl::StrCat(PlaceOfLine(log_, line), ": ", cause));
  }
  if (log_.players.empty()) {
    NoteRowsLeftOut();
    return std::move(log_);
  }

  PV_TRY(types_.Finish(log_, /*fold_case=*/!is_export));
  if (!is_export) FoldLocations(log_);
  if (uses_times_ && time_scale_ == TimeScale::kClock) {
    if (absl::Status days = CountMidnights(log_); !days.ok() && !uses_order_) return days;
  }
  PV_TRY(OrderActions(log_, options_));
  NoteRowsLeftOut();
  if (!is_export) FillInSessions(log_);
  SettlePlayTime();
  if (log_.columns_taken.contains(RoleName(ColumnRole::kAvailable))) MarkScenes(log_);
  for (const PlayerLog& player : log_.players) {
    if (!is_export) log_.rows += player.actions.size();
    log_.scenes += std::ranges::count_if(
        player.actions, [](const LoggedAction& action) { return action.starts_scene; });
  }
  if (!is_export) PV_TRY(CheckTypes());
  return std::move(log_);
}

}  // namespace playvane
