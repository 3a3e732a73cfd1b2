#include "tools/console/export_rows.h"

#include <array>
#include <map>
#include <span>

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

std::string KindOf(const v1::StoredEvent& stored) {
  if (!stored.has_event()) return stored.has_lost() ? "lost" : "rejected";
  const google::protobuf::FieldDescriptor* kind = KindField(stored.event());
  return kind == nullptr ? "unknown" : kind->name();
}

// Whatever has no column of its own, or null.
Field DetailsField(v1::Event event) {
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

std::array<Field, kEventFields.size()> EventFields(const v1::ExportedRun& run,
                                                   const v1::StoredEvent& stored) {
  const v1::Event& event = stored.event();
  const bool action = event.has_action();
  const bool scene = event.has_scene();
  return {run.player_id(),
          run.session_id(),
          Word(run.group()),
          stored.seq(),
          stored.order(),
          TimeField(stored.receive_time()),
          KindOf(stored),
          FieldIf(action, event.action().type()),
          FieldIf(action, event.action().distraction()),
          FieldIf(action || scene, action ? event.action().location() : event.scene().location()),
          FieldIf(scene, NamesField(event.scene().available())),
          FieldIf(scene, NamesField(event.scene().placed())),
          FieldIf(event.has_play_time_ms(), event.play_time_ms()),
          FieldIf(event.has_client_time_ms(), event.client_time_ms()),
          FieldIf(stored.has_rejected(), stored.rejected()),
          FieldIf(stored.has_lost(), stored.lost()),
          DetailsField(event)};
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

std::string CsvRow(std::span<const Field> fields, TextCell text_cell) {
  return absl::StrJoin(fields, ",", [text_cell](std::string* line, const Field& field) {
    if (field.is_null()) return;
    if (field.is_number() || field.is_boolean()) {
      line->append(field.dump());
    } else if (field.is_string()) {
      line->append(text_cell(field.get_ref<const std::string&>()));
    } else {
      line->append(CsvJsonCell(field.dump()));
    }
  });
}

// A list is for a spreadsheet, where an export is for programs and `replay`.
std::string ListRow(std::span<const Field> fields) { return CsvRow(fields, SheetTextCell); }

template <size_t kSize>
std::string RowText(const std::array<const char*, kSize>& names, std::array<Field, kSize> fields,
                    bool csv) {
  if (csv) return CsvRow(fields, CsvTextCell);
  Field row;
  for (size_t i = 0; i < kSize; ++i) row[names[i]] = std::move(fields[i]);
  return row.dump(-1, ' ', /*ensure_ascii=*/true);
}

}  // namespace

std::string ExportHeader(v1::ExportKind kind) {
  if (kind == v1::EXPORT_KIND_EVENTS) return absl::StrJoin(kEventFields, ",");
  return kind == v1::EXPORT_KIND_SHIFTS ? absl::StrJoin(kShiftFields, ",")
                                        : absl::StrJoin(kModelFields, ",");
}

std::vector<std::string> ExportRows(const v1::ExportResponse& page, bool csv) {
  std::vector<std::string> rows;
  for (const v1::ExportedRun& run : page.runs()) {
    for (const v1::StoredEvent& stored : run.events()) {
      rows.push_back(RowText(kEventFields, EventFields(run, stored), csv));
    }
  }
  for (const v1::Shift& shift : page.shifts())
    rows.push_back(RowText(kShiftFields, ShiftFields(shift), csv));
  for (const v1::PlayerEntry& player : page.players())
    rows.push_back(RowText(kModelFields, ModelFields(player), csv));
  return rows;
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
