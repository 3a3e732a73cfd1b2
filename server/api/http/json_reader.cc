#include <google/protobuf/io/strtod.h>
#include <google/protobuf/util/time_util.h>
#include <simdjson.h>

#include <cmath>
#include <limits>
#include <optional>
#include <protozero/pbf_writer.hpp>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "playvane/v1/event.pb.h"
#include "server/api/http/json.h"
#include "server/api/limits.h"
#include "server/games/limits.h"
#include "server/players/wire_event.h"

namespace playvane {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using protozero::pbf_writer;
using JsonValue = simdjson::dom::element;

// What is wrong, and where. The path is built on the way out, so good input pays nothing for it.
struct JsonMistake {
  std::string cause;
  std::string path;

  std::string ToString() const { return path.empty() ? cause : path.substr(1) + ": " + cause; }
};
using MaybeMistake = std::optional<JsonMistake>;

std::string Quoted(std::string_view text) {
  return absl::StrCat("\"", std::string(text.substr(0, limits::kNameBytes)), "\"");
}

// A number, or a string that holds one.
bool ReadDouble(JsonValue json, double& value) {
  std::string_view text;
  if (json.get(text) != simdjson::SUCCESS) return json.get(value) == simdjson::SUCCESS;
  return absl::SimpleAtod({text.data(), text.size()}, &value);
}

// Also in a string, and in forms such as 5.0 and 1e3 where those are exact.
template <typename Integer>
MaybeMistake WriteInteger(JsonValue json, int number, pbf_writer& out) {
  std::conditional_t<std::is_signed_v<Integer>, int64_t, uint64_t> value = 0;
  std::string_view text;
  bool ok =
      json.get(value) == simdjson::SUCCESS ||
      (json.get(text) == simdjson::SUCCESS && absl::SimpleAtoi({text.data(), text.size()}, &value));
  if (double real = 0; !ok && ReadDouble(json, real) && real == std::trunc(real) &&
                       std::abs(real) <= 0x1p53 && (std::is_signed_v<Integer> || real >= 0)) {
    value = static_cast<decltype(value)>(real);
    ok = true;
  }
  if (!ok || !std::in_range<Integer>(value)) {
    return JsonMistake{absl::StrCat("expected a whole number from ",
                                    std::numeric_limits<Integer>::min(), " to ",
                                    std::numeric_limits<Integer>::max())};
  }
  out.add_uint64(number, static_cast<uint64_t>(value));
  return std::nullopt;
}

// Protobuf's mapping takes either alphabet, with or without padding.
bool ReadBase64(absl::string_view text, std::string& bytes) {
  return absl::Base64Unescape(text, &bytes) || absl::WebSafeBase64Unescape(text, &bytes);
}

MaybeMistake WriteFields(const Descriptor& type, JsonValue json, pbf_writer& out);

MaybeMistake WriteMessage(const FieldDescriptor& field, JsonValue json, pbf_writer& out) {
  const Descriptor& type = *field.message_type();
  if (type.well_known_type() == Descriptor::WELLKNOWNTYPE_TIMESTAMP) {
    std::string_view text;
    google::protobuf::Timestamp time;
    if (json.get(text) != simdjson::SUCCESS ||
        !google::protobuf::util::TimeUtil::FromString(std::string(text), &time)) {
      return JsonMistake{"expected a time such as \"2026-05-31T18:00:00Z\""};
    }
    out.add_message(field.number(), time.SerializeAsString());
    return std::nullopt;
  }
  // protozero's nested writer would leave out a message with no fields, such as "end": {}.
  std::string bytes;
  pbf_writer nested(bytes);
  MaybeMistake mistake = WriteFields(type, json, nested);
  static const Descriptor* const event = v1::Event::descriptor();
  if (mistake && &type == event) bytes = MalformedEvent(std::exchange(mistake, {})->ToString());
  out.add_message(field.number(), bytes);
  return mistake;
}

MaybeMistake WriteValue(const FieldDescriptor& field, JsonValue json, pbf_writer& out) {
  const int number = field.number();
  std::string_view text;
  switch (field.type()) {
    case FieldDescriptor::TYPE_STRING:
      if (json.get(text) != simdjson::SUCCESS) return JsonMistake{"expected a string"};
      out.add_string(number, text.data(), text.size());
      return std::nullopt;
    case FieldDescriptor::TYPE_BYTES:
      if (std::string bytes;
          json.get(text) == simdjson::SUCCESS && ReadBase64({text.data(), text.size()}, bytes)) {
        out.add_bytes(number, bytes);
        return std::nullopt;
      }
      return JsonMistake{"expected a string in base64"};
    case FieldDescriptor::TYPE_MESSAGE:
      return WriteMessage(field, json, out);
    case FieldDescriptor::TYPE_UINT64:
      return WriteInteger<uint64_t>(json, number, out);
    case FieldDescriptor::TYPE_INT64:
      return WriteInteger<int64_t>(json, number, out);
    case FieldDescriptor::TYPE_UINT32:
      return WriteInteger<uint32_t>(json, number, out);
    case FieldDescriptor::TYPE_INT32:
      return WriteInteger<int32_t>(json, number, out);
    case FieldDescriptor::TYPE_ENUM:
      if (json.get(text) != simdjson::SUCCESS) return WriteInteger<int32_t>(json, number, out);
      if (const auto* value = field.enum_type()->FindValueByName(std::string(text))) {
        out.add_enum(number, value->number());
        return std::nullopt;
      }
      return JsonMistake{absl::StrCat(Quoted(text), " is not a ", field.enum_type()->name())};
    case FieldDescriptor::TYPE_BOOL:
      if (!json.is_bool()) return JsonMistake{"expected true or false"};
      out.add_bool(number, json.get_bool().value_unsafe());
      return std::nullopt;
    case FieldDescriptor::TYPE_DOUBLE:
    case FieldDescriptor::TYPE_FLOAT:
      if (double value = 0; ReadDouble(json, value)) {
        field.type() == FieldDescriptor::TYPE_DOUBLE
            ? out.add_double(number, value)
            : out.add_float(number, google::protobuf::io::SafeDoubleToFloat(value));
        return std::nullopt;
      }
      return JsonMistake{"expected a number"};
    default:
      return JsonMistake{"no field of the API has this type"};
  }
}

// The API's maps all have strings for keys.
MaybeMistake WriteMap(const FieldDescriptor& field, JsonValue json, pbf_writer& out) {
  simdjson::dom::object entries;
  if (json.get(entries) != simdjson::SUCCESS) return JsonMistake{"expected an object"};
  for (const auto [key, value] : entries) {
    pbf_writer entry(out, field.number());
    entry.add_string(field.message_type()->map_key()->number(), key.data(), key.size());
    if (MaybeMistake mistake = WriteValue(*field.message_type()->map_value(), value, entry)) {
      mistake->path.insert(0, absl::StrCat("[", Quoted(key), "]"));
      return mistake;
    }
  }
  return std::nullopt;
}

MaybeMistake WriteField(const FieldDescriptor& field, JsonValue json, pbf_writer& out) {
  if (!field.is_repeated()) return WriteValue(field, json, out);
  if (field.is_map()) return WriteMap(field, json, out);
  simdjson::dom::array items;
  if (json.get(items) != simdjson::SUCCESS) return JsonMistake{"expected a list"};
  size_t index = 0;
  for (const JsonValue item : items) {
    if (MaybeMistake mistake = WriteValue(field, item, out)) {
      mistake->path.insert(0, absl::StrCat("[", index, "]"));
      return mistake;
    }
    ++index;
  }
  return std::nullopt;
}

const FieldDescriptor* FieldNamed(const Descriptor& type, std::string_view name) {
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (name == field->json_name() || name == field->name()) return field;
  }
  return nullptr;
}

MaybeMistake WriteFields(const Descriptor& type, JsonValue json, pbf_writer& out) {
  simdjson::dom::object members;
  if (json.get(members) != simdjson::SUCCESS) return JsonMistake{"expected an object"};
  absl::InlinedVector<const FieldDescriptor*, 8> seen;
  for (const auto [name, value] : members) {
    const FieldDescriptor* field = FieldNamed(type, name);
    if (field == nullptr) return JsonMistake{absl::StrCat("unknown field ", Quoted(name))};
    if (value.is_null()) continue;
    for (const FieldDescriptor* other : seen) {
      if (other == field) return JsonMistake{absl::StrCat(field->json_name(), " is given twice")};
      if (field->containing_oneof() != nullptr &&
          field->containing_oneof() == other->containing_oneof()) {
        return JsonMistake{absl::StrCat("only one of ", other->json_name(), " and ",
                                        field->json_name(), " may be set")};
      }
    }
    seen.push_back(field);
    if (MaybeMistake mistake = WriteField(*field, value, out)) {
      mistake->path.insert(0, "." + field->json_name());
      return mistake;
    }
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::string> JsonToWire(const Descriptor& type, absl::string_view json) {
  thread_local simdjson::dom::parser parser = [] {
    simdjson::dom::parser shallow;
    std::ignore = shallow.allocate(0, limits::kJsonDepth);
    return shallow;
  }();
  std::string wire;
  wire.reserve(json.size());
  pbf_writer out(wire);
  JsonValue root;
  MaybeMistake mistake;
  if (const auto error = parser.parse(json.data(), json.size()).get(root);
      error == simdjson::SUCCESS) {
    mistake = WriteFields(type, root, out);
  } else if (error == simdjson::DEPTH_ERROR) {
    mistake = {absl::StrCat("the JSON is nested past the limit of ", limits::kJsonDepth)};
  } else {
    mistake = {simdjson::error_message(error)};
  }
  if (!mistake) return wire;
  return absl::InvalidArgumentError(
      absl::StrCat("not a valid ", type.name(), ": ", mistake->ToString()));
}

}  // namespace playvane
