#include <google/protobuf/io/strtod.h>
#include <google/protobuf/util/time_util.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <protozero/pbf_writer.hpp>
#include <span>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "playvane/v1/game_service.pb.h"
#include "server/api/http/json.h"
#include "server/api/http/json_scalars.h"
#include "server/api/limits.h"
#include "server/games/limits.h"
#include "server/players/malformed.h"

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
  // It is in the program that wrote the JSON, and not in one player's data.
  bool is_in_schema = false;

  std::string ToString() const { return path.empty() ? cause : path.substr(1) + ": " + cause; }
};
using MaybeMistake = std::optional<JsonMistake>;

std::string Quoted(std::string_view text) {
  return absl::StrCat("\"", std::string(text.substr(0, limits::kNameBytes)), "\"");
}

constexpr const char* kBadText =
    "the text is not valid Unicode, as when an emoji is cut in half, or has a raw control "
    "character";

// What is wrong with a value that is not of the kind `expected`.
JsonMistake Expected(const std::string& expected, JsonValue json) {
  bool is_text = false;
  if (json.at_key(kBadScalarKey).get(is_text) != simdjson::SUCCESS) return {"expected " + expected};
  return {is_text ? kBadText : "expected " + expected + ", and this is out of range or not JSON"};
}

// Lua has one kind of table, so it writes {} and [] for each other.
bool IsEmptyTable(JsonValue json) {
  return (json.is_object() && json.get_object().value_unsafe().size() == 0) ||
         (json.is_array() && json.get_array().value_unsafe().size() == 0);
}

// Whether it holds nothing but zero values, as Unity writes for a member that was never set.
bool IsBlank(JsonValue json) {
  if (simdjson::dom::object members; json.get(members) == simdjson::SUCCESS) {
    for (const auto [name, value] : members) {
      if (name == kBadScalarKey || !IsBlank(value)) return false;
    }
    return true;
  }
  if (json.is_string()) return json.get_string_length().value_unsafe() == 0;
  if (json.is_bool()) return !json.get_bool().value_unsafe();
  if (json.is_number()) return json.get_double().value_unsafe() == 0;
  return json.is_null() || IsEmptyTable(json);
}

// Engines that have only doubles write the id 17 as 17.0, so both read as "17".
MaybeMistake WriteNumberAsText(JsonValue json, int number, pbf_writer& out) {
  std::array<char, 32> digits{};
  const auto write = [&](auto value) {
    out.add_string(number, digits.data(),
                   std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data());
    return std::nullopt;
  };
  if (json.is_int64()) return write(json.get_int64().value_unsafe());
  if (json.is_uint64()) return write(json.get_uint64().value_unsafe());
  const double real = json.get_double().value_unsafe();
  // Lua prints 14 digits, so that larger ids of different players may have become one.
  constexpr double kSurelyExact = 1e14;
  if (std::abs(real) >= kSurelyExact)
    return JsonMistake{"this number may have been rounded: send it as a string"};
  return real == std::trunc(real) ? write(static_cast<int64_t>(real)) : write(real);
}

// A number, or a string that holds one.
bool ReadDouble(JsonValue json, double& value) {
  std::string_view text;
  if (json.get(text) != simdjson::SUCCESS) return json.get(value) == simdjson::SUCCESS;
  return absl::SimpleAtod({text.data(), text.size()}, &value);
}

// Also in a string, and in forms such as 5.0 and 1e3 where those are exact. Milliseconds are
// rounded.
template <typename Integer>
MaybeMistake WriteInteger(const FieldDescriptor& field, JsonValue json, pbf_writer& out) {
  std::conditional_t<std::is_signed_v<Integer>, int64_t, uint64_t> value = 0;
  std::string_view text;
  bool ok =
      json.get(value) == simdjson::SUCCESS ||
      (json.get(text) == simdjson::SUCCESS && absl::SimpleAtoi({text.data(), text.size()}, &value));
  if (double real = 0; !ok && ReadDouble(json, real)) {
    const bool is_time = field.name().ends_with("_ms");
    const double whole = std::round(real);
    ok = (is_time ? std::abs(whole) < 0x1p63 : whole == real && std::abs(real) <= 0x1p53) &&
         (std::is_signed_v<Integer> || whole >= 0);
    if (ok) value = static_cast<decltype(value)>(whole);
  }
  if (!ok || !std::in_range<Integer>(value)) {
    return JsonMistake{absl::StrCat("expected a whole number from ",
                                    std::numeric_limits<Integer>::min(), " to ",
                                    std::numeric_limits<Integer>::max())};
  }
  out.add_uint64(field.number(), static_cast<uint64_t>(value));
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
  // An event, a question or an entry fails alone. But a mistake that is bound to be in every entry
  // fails the call, so that their events are kept.
  if (mistake && type.IsReservedNumber(kMalformedFieldNumber) &&
      (!mistake->is_in_schema || &type != v1::SessionEvents::descriptor())) {
    bytes = MalformedMessage(std::exchange(mistake, {})->ToString());
  }
  out.add_message(field.number(), bytes);
  return mistake;
}

MaybeMistake WriteValue(const FieldDescriptor& field, JsonValue json, pbf_writer& out) {
  const int number = field.number();
  std::string_view text;
  switch (field.type()) {
    case FieldDescriptor::TYPE_STRING:
      if (json.is_number()) return WriteNumberAsText(json, number, out);
      if (json.is_bool() && field.containing_type()->map_key() != nullptr) {
        text = json.get_bool().value_unsafe() ? "true" : "false";
      } else if (json.get(text) != simdjson::SUCCESS) {
        return Expected("a string", json);
      }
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
      return WriteInteger<uint64_t>(field, json, out);
    case FieldDescriptor::TYPE_INT64:
      return WriteInteger<int64_t>(field, json, out);
    case FieldDescriptor::TYPE_UINT32:
      return WriteInteger<uint32_t>(field, json, out);
    case FieldDescriptor::TYPE_INT32:
      return WriteInteger<int32_t>(field, json, out);
    case FieldDescriptor::TYPE_ENUM:
      if (json.get(text) != simdjson::SUCCESS) return WriteInteger<int32_t>(field, json, out);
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
      return Expected("a number", json);
    default:
      return JsonMistake{"no field of the API has this type"};
  }
}

// The API's maps all have strings for keys.
MaybeMistake WriteMap(const FieldDescriptor& field, JsonValue json, pbf_writer& out) {
  simdjson::dom::object entries;
  if (json.get(entries) != simdjson::SUCCESS) return JsonMistake{"expected an object"};
  for (const auto [key, value] : entries) {
    if (key == kBadScalarKey) return JsonMistake{kBadText};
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
  if (IsEmptyTable(json)) return std::nullopt;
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

// A member of a oneof. Engines write those that are not set as null, or as objects of zero values.
struct Alternative {
  // 3 if it has a value, 2 if it is blank and 1 if it is null, which is how Minetest writes {}. 0
  // if it lacks a value that it cannot do without.
  int Claim() const {
    if (!value.is_null() && (field->message_type() == nullptr || !IsBlank(value))) return 3;
    const Descriptor* type = field->message_type();
    const bool may_be_empty = type == v1::End::descriptor() || type == v1::Scene::descriptor() ||
                              type == v1::Start::descriptor();
    return !may_be_empty ? 0 : value.is_null() ? 1 : 2;
  }

  const FieldDescriptor* field;
  JsonValue value;
};

MaybeMistake WriteMember(const FieldDescriptor& field, JsonValue json, pbf_writer& out) {
  MaybeMistake mistake = WriteField(field, json, out);
  if (mistake) mistake->path.insert(0, "." + field.json_name());
  return mistake;
}

// Writes the one with the best claim. No message of the API has two oneofs.
MaybeMistake WriteAlternative(std::span<const Alternative> given, pbf_writer& out) {
  const Alternative* best = given.data();
  if (given.size() > 1) best = &*std::ranges::max_element(given, {}, &Alternative::Claim);
  for (const Alternative& other : given) {
    if (&other == best || other.Claim() != best->Claim() ||
        (other.value.is_null() && other.Claim() == 0))
      continue;
    if (best->value.is_null() && other.Claim() == 0) {
      best = &other;
      continue;
    }
    return JsonMistake{absl::StrCat("only one of ", best->field->json_name(), " and ",
                                    other.field->json_name(), " may be set")};
  }
  if (!best->value.is_null()) return WriteMember(*best->field, best->value, out);
  if (best->Claim() > 0) out.add_message(best->field->number(), "", 0);
  return std::nullopt;
}

MaybeMistake WriteFields(const Descriptor& type, JsonValue json, pbf_writer& out) {
  simdjson::dom::object members;
  if (json.get(members) != simdjson::SUCCESS) {
    return IsEmptyTable(json) ? std::nullopt : MaybeMistake(JsonMistake{"expected an object"});
  }
  absl::InlinedVector<const FieldDescriptor*, 8> seen;
  absl::InlinedVector<Alternative, 8> alternatives;
  for (const auto [name, value] : members) {
    const FieldDescriptor* field = FieldNamed(type, name);
    if (name == kBadScalarKey) return JsonMistake{"expected an object with valid names"};
    if (field == nullptr)
      return JsonMistake{.cause = absl::StrCat("unknown field ", Quoted(name)),
                         .is_in_schema = true};
    if (field->real_containing_oneof() != nullptr) {
      alternatives.push_back({field, value});
    } else if (value.is_null()) {
      continue;
    } else if (MaybeMistake mistake = WriteMember(*field, value, out)) {
      return mistake;
    }
    if (std::ranges::count(seen, field) > 0)
      return JsonMistake{absl::StrCat(field->json_name(), " is given twice")};
    seen.push_back(field);
  }
  return alternatives.empty() ? std::nullopt : WriteAlternative(alternatives, out);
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
  simdjson::error_code error = parser.parse(json.data(), json.size()).get(root);
  if (error != simdjson::SUCCESS && error != simdjson::DEPTH_ERROR &&
      parser.parse(MarkBadScalars({json.data(), json.size()})).get(root) == simdjson::SUCCESS) {
    error = simdjson::SUCCESS;
  }
  if (error == simdjson::SUCCESS) {
    mistake = root.is_object() ? WriteFields(type, root, out) : JsonMistake{"expected an object"};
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
