#include "tools/console/export_rows.h"

#include <array>
#include <map>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/check.h"
#include "base/text/csv_cell.h"
#include "client/logs/exported_event.h"
#include "google/protobuf/util/json_util.h"
#include "nlohmann/json.hpp"
#include "tools/console/words.h"

namespace playvane {
namespace {

using Field = nlohmann::ordered_json;

constexpr std::array kShiftFields = {"player_id", "number",       "group",        "session_id",
                                     "seq",       "kind",         "outcome",      "from_type",
                                     "to_type",   "action_index", "onset_index",  "evidence",
                                     "threshold", "location",     "distractions", "alarm_time",
                                     "end_time",  "changes",      "neutral"};
constexpr std::array kModelFields = {"player_id",   "group",        "phase",         "favorite",
                                     "confidence",  "action_count", "session_count", "first_time",
                                     "preferences", "uncertainty"};
constexpr std::array kMorePlayerFields = {"last_time", "style", "shifted", "losing_interest"};
constexpr std::array kSessionFields = {"player_id",  "session_id",      "status",
                                       "phase",      "event_count",     "action_count",
                                       "start_time", "last_event_time", "labels"};

Field TimeField(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", TimeOf(time), absl::UTCTimeZone());
}

Field FieldIf(bool present, Field value) { return present ? std::move(value) : Field(); }

Field NamesField(const google::protobuf::RepeatedPtrField<std::string>& names) {
  return std::vector<std::string>(names.begin(), names.end());
}

Field SharesField(const google::protobuf::Map<std::string, double>& shares) {
  return std::map<std::string, double>(shares.begin(), shares.end());
}

// Null for a kind that is newer than this program.
const google::protobuf::FieldDescriptor* KindField(const v1::Event& event) {
  return v1::Event::descriptor()->FindFieldByNumber(event.kind_case());
}

absl::string_view KindOf(const v1::StoredEvent& stored) {
  if (stored.event().has_action()) return "action";
  if (!stored.has_event()) return stored.has_lost() ? "lost" : "rejected";
  const google::protobuf::FieldDescriptor* kind = KindField(stored.event());
  if (kind == nullptr) return "unknown";
  return kind->name();
}

// Leaves whatever has no column of its own.
void KeepDetails(v1::Event& event) {
  event.clear_play_time_ms();
  event.clear_client_time_ms();
  if (event.has_action()) {
    event.mutable_action()->clear_type();
    event.mutable_action()->clear_distraction();
    event.mutable_action()->clear_location();
  } else if (event.has_scene()) {
    event.mutable_scene()->clear_location();
    event.mutable_scene()->clear_available();
    event.mutable_scene()->clear_placed();
  }
  const google::protobuf::FieldDescriptor* kind = KindField(event);
  if (kind != nullptr && v1::Event::GetReflection()->GetMessage(event, kind).ByteSizeLong() == 0) {
    event.clear_kind();
  }
}

// Null if there are none.
Field DetailsField(const v1::Event& event) {
  if (event.ByteSizeLong() == 0) return {};

  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string text;
  const auto printed = google::protobuf::util::MessageToJsonString(event, &text, options);
  // A message that was parsed can be printed, so this is a bug and not bad input.
  PV_CHECK(printed.ok());
  // Sorts the keys, so that an event is the same text in every export.
  return nlohmann::json::parse(text);
}

std::array<Field, kShiftFields.size()> ShiftFields(const v1::Shift& shift) {
  Field changes = Field::array();
  for (const v1::ShareChange& change : shift.changes()) {
    changes.push_back(
        {{"type", change.type()}, {"before", change.before()}, {"after", change.after()}});
  }
  const bool alarm = shift.kind() == v1::SHIFT_KIND_SHIFT;
  return {shift.player_id(),
          shift.number(),
          Word(shift.group()),
          shift.session_id(),
          shift.seq(),
          Word(shift.kind()),
          Word(shift.outcome()),
          shift.from_type(),
          shift.to_type(),
          shift.action_index(),
          FieldIf(alarm, shift.onset_index()),
          FieldIf(alarm, shift.evidence()),
          FieldIf(alarm, shift.threshold()),
          shift.location(),
          FieldIf(shift.has_end_time(), shift.distractions()),
          TimeField(shift.alarm_time()),
          FieldIf(shift.has_end_time(), TimeField(shift.end_time())),
          changes,
          FieldIf(shift.has_neutral(),
                  {{"before", shift.neutral().before()}, {"after", shift.neutral().after()}})};
}

std::array<Field, kModelFields.size()> ModelFields(const v1::PlayerEntry& player) {
  const v1::GetPlayerResponse& model = player.model();
  return {player.player_id(),
          Word(model.group()),
          Word(model.phase()),
          model.favorite(),
          model.confidence(),
          model.action_count(),
          player.session_count(),
          TimeField(player.first_time()),
          SharesField(model.preferences()),
          SharesField(model.uncertainty())};
}

std::array<Field, kMorePlayerFields.size()> MorePlayerFields(const v1::PlayerEntry& player) {
  return {FieldIf(player.has_last_time(), TimeField(player.last_time())),
          FieldIf(player.model().has_style(), player.model().style()), player.shifted(),
          player.losing_interest()};
}

std::array<Field, kSessionFields.size()> SessionFields(const v1::Session& session) {
  return {session.player_id(),
          session.session_id(),
          Word(session.status()),
          Word(session.phase()),
          session.event_count(),
          session.action_count(),
          TimeField(session.start_time()),
          TimeField(session.last_event_time()),
          std::map<std::string, std::string>(session.labels().begin(), session.labels().end())};
}

using TextCell = std::string (*)(std::string_view text);

std::string CsvCell(const Field& field, TextCell text_cell) {
  if (field.is_null()) return "";
  if (field.is_number() || field.is_boolean()) return field.dump();
  return field.is_string() ? text_cell(field.get_ref<const std::string&>())
                           : CsvJsonCell(field.dump());
}

// A list is for a spreadsheet, where an export is for programs and `replay`.
std::string ListRow(std::span<const Field> fields) {
  return absl::StrJoin(fields, ",", [](std::string* line, const Field& field) {
    *line += CsvCell(field, SheetTextCell);
  });
}

// Appends the lines of an export, a cell at a time.
class LineWriter {
 public:
  LineWriter(std::span<const char* const> names, bool csv, std::string& out)
      : csv_(csv), out_(out) {
    for (const char* name : names) {
      const bool first = openings_.empty();
      openings_.push_back(csv ? (first ? "" : ",")
                              : absl::StrCat(first ? "{" : ",", "\"", name, "\":"));
    }
  }

  // The field, as Add takes it.
  std::string Cell(const Field& field) const {
    return csv_ ? CsvCell(field, CsvTextCell) : field.dump(-1, ' ', /*ensure_ascii=*/true);
  }

  void Add(const absl::AlphaNum& cell) {
    out_.append(openings_[column_]).append(cell.data(), cell.size());
    if (++column_ < openings_.size()) return;
    column_ = 0;
    out_ += csv_ ? "\n" : "}\n";
  }

  void AddAll(std::span<const Field> fields) {
    for (const Field& field : fields) Add(Cell(field));
  }

 private:
  const bool csv_;
  std::string& out_;
  std::vector<std::string> openings_;
  size_t column_ = 0;
};

// Events are many and repeat themselves, so each distinct value is made into a cell once a page.
class EventLineWriter {
 public:
  EventLineWriter(bool csv, std::string& out) : line_(kEventFields, csv, out) {}

  void Add(const v1::ExportedRun& run) {
    const std::array head = {line_.Cell(run.player_id()), line_.Cell(run.session_id()),
                             line_.Cell(Word(run.group()))};
    for (const v1::StoredEvent& stored : run.events()) {
      for (const std::string& cell : head) line_.Add(cell);
      AddRest(stored);
    }
  }

 private:
  using Names = google::protobuf::RepeatedPtrField<std::string>;

  void AddRest(const v1::StoredEvent& stored) {
    const v1::Event& event = stored.event();
    const bool action = event.has_action();
    const bool scene = event.has_scene();
    line_.Add(stored.seq());
    line_.Add(stored.order());
    AddTime(stored.receive_time());
    AddText(true, KindOf(stored));
    AddText(action, event.action().type());
    AddText(action, event.action().distraction());
    AddText(action || scene, action ? event.action().location() : event.scene().location());
    AddNames(scene, event.scene().available());
    AddNames(scene, event.scene().placed());
    AddNumber(event.has_play_time_ms(), event.play_time_ms());
    AddNumber(event.has_client_time_ms(), event.client_time_ms());
    AddText(stored.has_rejected(), stored.rejected());
    AddNumber(stored.has_lost(), stored.lost());
    AddDetails(event);
  }

  void AddNumber(bool present, const absl::AlphaNum& number) {
    present ? line_.Add(number) : line_.Add(null_);
  }

  void AddText(bool present, absl::string_view text) {
    present ? AddOnce(texts_, text, [&] { return Field(std::string(text)); }) : line_.Add(null_);
  }

  void AddNames(bool present, const Names& names) {
    if (!present) return line_.Add(null_);
    key_.clear();
    // No UTF-8 has this byte.
    for (const std::string& name : names) key_.append(name).push_back('\xff');
    AddOnce(lists_, key_, [&] { return NamesField(names); });
  }

  void AddTime(const google::protobuf::Timestamp& time) {
    const auto [known, added] = seconds_.try_emplace(time.seconds());
    if (added) known->second = line_.Cell(TimeField(time));
    // The cell ends with six digits of the fraction, and then Z and a quote.
    std::string& cell = known->second;
    int micros = time.nanos() / 1'000;
    for (size_t at = cell.size() - 3; at >= cell.size() - 8; --at, micros /= 10)
      cell[at] = static_cast<char>('0' + micros % 10);
    line_.Add(cell);
  }

  void AddDetails(const v1::Event& event) {
    if (event.has_action() && !event.restored() && !event.action().forced() &&
        event.action().content().empty())
      return line_.Add(null_);
    rest_ = event;
    KeepDetails(rest_);
    rest_.SerializeToString(&key_);
    AddOnce(details_, key_, [&] { return DetailsField(rest_); });
  }

  using Cells = absl::flat_hash_map<std::string, std::string>;

  template <typename Make>
  void AddOnce(Cells& cells, absl::string_view key, Make make) {
    const auto [known, added] = cells.try_emplace(key);
    if (added) known->second = line_.Cell(make());
    line_.Add(known->second);
  }

  LineWriter line_;
  const std::string null_ = line_.Cell({});
  Cells texts_;
  Cells lists_;
  Cells details_;
  absl::flat_hash_map<int64_t, std::string> seconds_;
  // These two are kept for their memory.
  std::string key_;
  v1::Event rest_;
};

}  // namespace

std::string ExportHeader(v1::ExportKind kind) {
  if (kind == v1::EXPORT_KIND_EVENTS) return absl::StrJoin(kEventFields, ",");
  return kind == v1::EXPORT_KIND_SHIFTS ? absl::StrJoin(kShiftFields, ",")
                                        : absl::StrJoin(kModelFields, ",");
}

std::string ExportLines(const v1::ExportResponse& page, bool csv) {
  std::string lines;
  EventLineWriter events(csv, lines);
  for (const v1::ExportedRun& run : page.runs()) events.Add(run);
  LineWriter shifts(kShiftFields, csv, lines);
  for (const v1::Shift& shift : page.shifts()) shifts.AddAll(ShiftFields(shift));
  LineWriter models(kModelFields, csv, lines);
  for (const v1::PlayerEntry& player : page.players()) models.AddAll(ModelFields(player));
  return lines;
}

std::vector<std::string> CsvRows(const v1::ListPlayersResponse& page, bool with_header) {
  std::vector<std::string> rows;
  if (with_header) {
    rows.push_back(absl::StrJoin(kModelFields, ",") + "," + absl::StrJoin(kMorePlayerFields, ","));
  }
  for (const v1::PlayerEntry& player : page.players()) {
    rows.push_back(ListRow(ModelFields(player)) + "," + ListRow(MorePlayerFields(player)));
  }
  return rows;
}

std::vector<std::string> CsvRows(const v1::ListSessionsResponse& page, bool with_header) {
  std::vector<std::string> rows;
  if (with_header) rows.push_back(absl::StrJoin(kSessionFields, ","));
  for (const v1::Session& session : page.sessions())
    rows.push_back(ListRow(SessionFields(session)));
  return rows;
}

std::vector<std::string> CsvRows(const v1::ListShiftsResponse& page, bool with_header) {
  std::vector<std::string> rows;
  if (with_header) rows.push_back(absl::StrJoin(kShiftFields, ","));
  for (const v1::Shift& shift : page.shifts()) rows.push_back(ListRow(ShiftFields(shift)));
  return rows;
}

}  // namespace playvane
