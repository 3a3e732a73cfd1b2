#include "client/logs/exported_event.h"

#include <simdjson.h>

#include <algorithm>
#include <forward_list>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/text/csv_cell.h"
#include "base/text/quoting.h"
#include "client/logs/name_numbers.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/util/json_util.h"
#include "playvane/v1/event.pb.h"

namespace playvane {
namespace {

constexpr std::array<std::string_view, kEventFields.size()> kEventFieldNames = [] {
  std::array<std::string_view, kEventFields.size()> names;
  std::copy(kEventFields.begin(), kEventFields.end(), names.begin());
  return names;
}();

// One past the end for a name that is not a field's.
constexpr size_t PlaceOfField(std::string_view name) {
  return std::find(kEventFieldNames.begin(), kEventFieldNames.end(), name) -
         kEventFieldNames.begin();
}

// A field, found by its name when the program is compiled.
struct ExportField {
  consteval ExportField(const char* name) : place(PlaceOfField(name)) {}
  size_t place;
};

// A row's fields as text, and the first fault in them. Numbers and lists are JSON, as in CSV.
class ExportFields {
 public:
  // `text` must outlive this.
  void Set(size_t place, std::string_view text) { texts_[place] = {text.data(), text.size()}; }
  void SetOwned(size_t place, std::string text, bool is_text) {
    texts_[place] = owned_.emplace_front(std::move(text));
    not_text_[place] = !is_text;
  }

  const absl::Status& status() const { return status_; }
  void Fail(ExportField field, const std::string& fault) {
    status_.Update(
        absl::InvalidArgumentError(absl::StrCat("the ", kEventFields[field.place], " ", fault)));
  }

  bool Has(ExportField field) const { return !texts_[field.place].empty(); }

  std::string Text(ExportField field) {
    if (not_text_[field.place]) Fail(field, "is not text");
    return std::string(texts_[field.place]);
  }

  template <typename Integer>
  Integer Number(ExportField field) {
    Integer value = 0;
    const absl::string_view text = texts_[field.place];
    // Data frames add ".0" in a column with blanks. An exponent may have lost digits, and fails.
    if (Has(field) && !absl::SimpleAtoi(absl::StripSuffix(text, ".0"), &value)) {
      Fail(field, Quoted(std::string(text)) + " is not a whole number");
    }
    return value;
  }

  void List(ExportField field, google::protobuf::RepeatedPtrField<std::string>& into) {
    const absl::string_view text = texts_[field.place];
    if (text.empty() || text == "[]") return;
    thread_local simdjson::dom::parser parser;
    simdjson::dom::array list;
    if (parser.parse(text.data(), text.size()).get(list) != simdjson::SUCCESS) {
      return Fail(field, "is not a JSON list of strings");
    }
    for (const simdjson::dom::element item : list) {
      if (!item.is_string()) return Fail(field, "is not a JSON list of strings");
      into.Add()->assign(item.get_string().value_unsafe());
    }
  }

  void Message(ExportField field, google::protobuf::Message& into) {
    if (!Has(field)) return;
    const auto parsed =
        google::protobuf::util::JsonStringToMessage(std::string(texts_[field.place]), &into);
    if (!parsed.ok()) Fail(field, "cannot be read: " + Printable(std::string(parsed.message())));
  }

 private:
  // The last is for fields that are not known.
  std::array<absl::string_view, kEventFields.size() + 1> texts_;
  std::array<bool, kEventFields.size() + 1> not_text_{};
  std::forward_list<std::string> owned_;
  absl::Status status_;
};

// Rows that pulls repeat are found by their bytes, so a map's order must not vary.
std::string DeterministicWire(const v1::Event& event) {
  if (event.has_action() || event.has_scene()) return event.SerializeAsString();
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
  // Nearly every row is one of these, and reflection is slow.
  if (event.kind_case() == v1::Event::KIND_NOT_SET && (kind == "action" || kind == "scene")) {
    if (kind == "action") event.mutable_action();
    if (kind == "scene") event.mutable_scene();
    return;
  }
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
    if (fields.Has("distraction"))
      event.mutable_action()->set_distraction(fields.Text("distraction"));
    if (fields.Has("location")) event.mutable_action()->set_location(fields.Text("location"));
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

absl::StatusOr<ExportedEvent> ParseExportRow(ExportFields& fields) {
  constexpr std::array<ExportField, 4> kRequired = {"player_id", "session_id", "seq", "order"};
  for (const ExportField field : kRequired) {
    if (!fields.Has(field)) fields.Fail(field, "is empty");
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

bool IsExportObject(std::string_view text) {
  return text.starts_with('{') &&
         std::ranges::all_of(
             std::array{"\"receive_time\"", "\"order\"", "\"kind\""},
             [&](const char* key) { return text.find(key) != std::string_view::npos; });
}

void SortExport(std::vector<ExportedEvent>& events) {
  // Dealing the events to their players first spares comparing ids and moving events many times.
  NameNumbers players;
  std::vector<std::vector<size_t>> by_player;
  for (size_t i = 0; i < events.size(); ++i) {
    const uint32_t player = players.Number(events[i].player_id);
    if (player == by_player.size()) by_player.emplace_back();
    by_player[player].push_back(i);
  }
  std::ranges::sort(by_player, [&](const auto& a, const auto& b) {
    return events[a.front()].player_id < events[b.front()].player_id;
  });
  const auto key = [&](size_t i) {
    return std::tie(events[i].order, events[i].session_id, events[i].seq, events[i].wire);
  };
  std::vector<size_t> sources;
  sources.reserve(events.size());
  for (std::vector<size_t>& places : by_player) {
    if (!std::ranges::is_sorted(places, {}, key)) std::ranges::sort(places, {}, key);
    sources.insert(sources.end(), places.begin(), places.end());
  }
  // Each cycle of the permutation is followed once, in place.
  for (size_t start = 0; start < events.size(); ++start) {
    if (sources[start] == start) continue;
    ExportedEvent first = std::move(events[start]);
    size_t to = start;
    for (; sources[to] != start; to = std::exchange(sources[to], to)) {
      events[to] = std::move(events[sources[to]]);
    }
    sources[to] = to;
    events[to] = std::move(first);
  }
}

ExportColumns::ExportColumns(std::span<const std::string> header) {
  for (const std::string& name : header)
    places_.push_back(PlaceOfField(absl::AsciiStrToLower(name)));
}

absl::StatusOr<ExportedEvent> ExportColumns::Parse(std::span<const std::string> cells) const {
  ExportFields fields;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].empty()) continue;
    if (i >= places_.size()) {
      return absl::InvalidArgumentError(
          absl::StrCat("it has ", cells.size(), " cells, and the header has ", places_.size()));
    }
    if (cells[i].front() != '\'' || places_[i] == kEventFields.size()) {
      fields.Set(places_[i], cells[i]);
    } else if (std::optional<std::string> text = CsvCellText(cells[i])) {
      fields.SetOwned(places_[i], *std::move(text), /*is_text=*/true);
    } else {
      return absl::InvalidArgumentError(absl::StrCat("the ", Quoted(kEventFields[places_[i]]),
                                                     " cell has no JSON string after 'json:"));
    }
  }
  return ParseExportRow(fields);
}

absl::StatusOr<ExportedEvent> ParseExportLine(std::string_view line) {
  thread_local simdjson::dom::parser parser;
  simdjson::dom::object row;
  if (parser.parse(line.data(), line.size()).get(row) != simdjson::SUCCESS) {
    return absl::InvalidArgumentError("it is not a JSON object");
  }
  ExportFields fields;
  for (const simdjson::dom::key_value_pair member : row) {
    if (member.value.is_string()) {
      fields.Set(PlaceOfField(member.key), member.value.get_string().value_unsafe());
    } else if (!member.value.is_null()) {
      fields.SetOwned(PlaceOfField(member.key), simdjson::minify(member.value), /*is_text=*/false);
    }
  }
  return ParseExportRow(fields);
}

}  // namespace playvane
