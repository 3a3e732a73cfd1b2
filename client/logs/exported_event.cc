#include "client/logs/exported_event.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/logs/formats/csv_cell.h"
#include "client/terminal/printable.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/util/json_util.h"
#include "nlohmann/json.hpp"
#include "playvane/v1/event.pb.h"
#include "utf8cpp/utf8/core.h"

namespace playvane {
namespace {

// Far deeper than any Event.
constexpr int kMaxExportDepth = 32;

// Reads a row's fields, and keeps the first fault. In CSV, numbers and lists come as text.
class ExportFields {
 public:
  explicit ExportFields(const nlohmann::json& row) : row_(row) {}

  const absl::Status& status() const { return status_; }
  void Fail(const char* name, const std::string& fault) {
    status_.Update(absl::InvalidArgumentError(absl::StrCat("the ", name, " ", fault)));
  }

  bool Has(const char* name) const {
    const auto found = row_.find(name);
    return found != row_.end() && !found->is_null() &&
           !(found->is_string() && found->get_ref<const std::string&>().empty());
  }

  std::string Text(const char* name) {
    if (!Has(name)) return "";
    if (row_[name].is_string()) return row_[name];
    Fail(name, "is not text");
    return "";
  }

  template <typename Integer>
  Integer Number(const char* name) {
    Integer value = 0;
    if (!Has(name)) return value;
    const std::string text = row_[name].is_number() ? row_[name].dump() : Text(name);
    // Data frames add ".0" in a column with blanks. An exponent may have lost digits, and fails.
    if (!absl::SimpleAtoi(absl::StripSuffix(text, ".0"), &value))
      Fail(name, Quoted(text) + " is not a whole number");
    return value;
  }

  void List(const char* name, google::protobuf::RepeatedPtrField<std::string>& into) {
    if (!Has(name)) return;
    const nlohmann::json list =
        row_[name].is_string() ? nlohmann::json::parse(Text(name), nullptr, false) : row_[name];
    if (!list.is_array() || !absl::c_all_of(list, [](const auto& x) { return x.is_string(); })) {
      Fail(name, "is not a JSON list of strings");
      return;
    }
    for (const nlohmann::json& item : list) into.Add(item.get<std::string>());
  }

  void Message(const char* name, google::protobuf::Message& into) {
    if (!Has(name)) return;
    const auto parsed = google::protobuf::util::JsonStringToMessage(
        row_[name].is_string() ? Text(name) : row_[name].dump(), &into);
    if (!parsed.ok()) Fail(name, "cannot be read: " + Printable(std::string(parsed.message())));
  }

 private:
  const nlohmann::json& row_;
  absl::Status status_;
};

// Rows that pulls repeat are found by their bytes, so a map's order must not vary.
std::string DeterministicWire(const v1::Event& event) {
  std::string wire;
  {
    google::protobuf::io::StringOutputStream bytes(&wire);
    google::protobuf::io::CodedOutputStream out(&bytes);
    out.SetSerializationDeterministic(true);
    event.SerializeToCodedStream(&out);
  }
  return wire;
}

void SetExportedKind(const std::string& kind, ExportFields& fields, v1::Event& event) {
  const google::protobuf::OneofDescriptor* kinds = v1::Event::descriptor()->FindOneofByName("kind");
  const google::protobuf::FieldDescriptor* field = v1::Event::descriptor()->FindFieldByName(kind);
  if (field == nullptr || field->containing_oneof() != kinds) {
    std::string known;
    for (int i = 0; i < kinds->field_count(); ++i)
      absl::StrAppend(&known, kinds->field(i)->name(), ", ");
    fields.Fail("kind", absl::StrCat(Quoted(kind), " is not ", known, "rejected or lost"));
  } else if (event.kind_case() != v1::Event::KIND_NOT_SET && event.kind_case() != field->number()) {
    fields.Fail("details", "are not those of the kind " + Quoted(kind));
  } else if (event.kind_case() == v1::Event::KIND_NOT_SET) {
    v1::Event::GetReflection()->MutableMessage(&event, field);
  }
}

std::string ExportedWire(const std::string& kind, ExportFields& fields) {
  v1::Event event;
  fields.Message("details", event);
  SetExportedKind(kind, fields, event);
  if (event.has_action()) {
    if (!fields.Has("type")) fields.Fail("type", "is empty");
    event.mutable_action()->set_type(fields.Text("type"));
    event.mutable_action()->set_distraction(fields.Text("distraction"));
    event.mutable_action()->set_location(fields.Text("location"));
  } else if (event.has_scene()) {
    event.mutable_scene()->set_location(fields.Text("location"));
    fields.List("available", *event.mutable_scene()->mutable_available());
    fields.List("placed", *event.mutable_scene()->mutable_placed());
  } else if (event.has_plot() && event.plot().id().empty()) {
    fields.Fail("details", "name no plot point");
  } else if (event.has_metric() && event.metric().name().empty()) {
    fields.Fail("details", "name no metric");
  }
  if (fields.Has("play_time_ms")) event.set_play_time_ms(fields.Number<uint64_t>("play_time_ms"));
  if (fields.Has("client_time_ms")) {
    event.set_client_time_ms(fields.Number<int64_t>("client_time_ms"));
  }
  return DeterministicWire(event);
}

absl::StatusOr<ExportedEvent> ParseExportRow(const nlohmann::json& row) {
  ExportFields fields(row);
  for (const char* name : {"player_id", "session_id", "seq", "order"}) {
    if (!fields.Has(name)) fields.Fail(name, "is empty");
  }
  ExportedEvent event{.player_id = fields.Text("player_id"),
                      .session_id = fields.Text("session_id"),
                      .seq = fields.Number<uint64_t>("seq"),
                      .order = fields.Number<uint64_t>("order")};
  const std::string kind = fields.Text("kind");
  if (kind == "lost") {
    event.lost = fields.Number<uint64_t>("lost");
    if (event.lost == 0) fields.Fail("lost", "count is empty");
  } else if (kind != "rejected") {
    event.wire = ExportedWire(kind, fields);
  }
  if (!fields.status().ok()) return fields.status();
  return event;
}

}  // namespace

std::optional<ExportedPlay> PlayIn(const ExportedEvent& event) {
  v1::Event parsed;
  if (!parsed.ParseFromString(event.wire)) return std::nullopt;
  if (parsed.has_action()) return ExportedPlay{parsed.action().type(), parsed.action().location()};
  if (!parsed.has_scene()) return std::nullopt;
  const auto& available = parsed.scene().available();
  return ExportedPlay{"", parsed.scene().location(), {available.begin(), available.end()}};
}

bool IsExportHeader(std::span<const std::string> cells) {
  return std::ranges::all_of(kEventFields, [&](const char* name) {
    return std::string_view(name) == "details" ||
           std::ranges::any_of(
               cells, [&](const std::string& cell) { return absl::EqualsIgnoreCase(cell, name); });
  });
}

bool StartsExportLines(std::string_view text) {
  const absl::string_view start = absl::StripLeadingAsciiWhitespace({text.data(), text.size()});
  const absl::string_view line = start.substr(0, start.find('\n'));
  return absl::StartsWith(line, "{") &&
         std::ranges::all_of(std::array{"receive_time", "order", "kind"}, [&](const char* name) {
           return absl::StrContains(line, absl::StrCat("\"", name, "\""));
         });
}

absl::StatusOr<ExportedEvent> ParseExportCells(std::span<const std::string> header,
                                               std::span<const std::string> cells) {
  nlohmann::json row;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].empty()) continue;
    if (i >= header.size()) {
      return absl::InvalidArgumentError(
          absl::StrCat("it has ", cells.size(), " cells, and the header has ", header.size()));
    }
    if (!utf8::is_valid(cells[i].begin(), cells[i].end())) {
      return absl::InvalidArgumentError("the text is not UTF-8");
    }
    std::optional<std::string> text = CsvCellText(cells[i]);
    if (!text) {
      return absl::InvalidArgumentError(
          absl::StrCat("the ", Quoted(header[i]), " cell has no JSON string after 'json:"));
    }
    row[absl::AsciiStrToLower(header[i])] = *std::move(text);
  }
  return ParseExportRow(row);
}

absl::StatusOr<ExportedEvent> ParseExportLine(const std::string& line) {
  // Deeper nesting is dropped unread, as copying it would recurse.
  const nlohmann::json row = nlohmann::json::parse(
      line, [](int depth, auto /*event*/, auto& /*value*/) { return depth <= kMaxExportDepth; },
      false);
  if (!row.is_object()) return absl::InvalidArgumentError("it is not a JSON object");
  return ParseExportRow(row);
}

}  // namespace playvane
