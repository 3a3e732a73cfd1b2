#include <google/protobuf/util/time_util.h>

#include <array>
#include <charconv>
#include <cmath>
#include <protozero/pbf_reader.hpp>
#include <span>

#include "absl/container/inlined_vector.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "server/api/http/json.h"

namespace playvane {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// One field on the wire. The default value is every type's zero.
struct WireValue {
  int number = 0;
  uint64_t integer = 0;
  double real = 0;
  absl::string_view bytes;
};
using WireValues = absl::InlinedVector<WireValue, 8>;

WireValues Split(absl::string_view wire) {
  WireValues values;
  for (protozero::pbf_reader in(wire.data(), wire.size()); in.next();) {
    WireValue& value = values.emplace_back(WireValue{.number = static_cast<int>(in.tag())});
    if (in.wire_type() == protozero::pbf_wire_type::varint) {
      value.integer = in.get_uint64();
    } else if (in.wire_type() == protozero::pbf_wire_type::fixed64) {
      value.real = in.get_double();
    } else if (in.wire_type() == protozero::pbf_wire_type::fixed32) {
      value.real = in.get_float();
    } else {
      const protozero::data_view view = in.get_view();
      value.bytes = {view.data(), view.size()};
    }
  }
  return values;
}

void PrintMessage(const Descriptor& type, absl::string_view wire, std::string& out);

void PrintDouble(double value, std::string& out) {
  if (std::isfinite(value)) {
    out += nlohmann::json(value).dump();
  } else {
    out += std::isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"";
  }
}

// With no more digits than a float needs to be read back.
void PrintFloat(float value, std::string& out) {
  if (!std::isfinite(value)) return PrintDouble(value, out);
  std::array<char, 32> text{};
  out.append(text.data(), std::to_chars(text.begin(), text.end(), value).ptr);
}

void PrintValue(const FieldDescriptor& field, const WireValue& value, std::string& out) {
  const auto integer = static_cast<int64_t>(value.integer);
  switch (field.type()) {
    case FieldDescriptor::TYPE_STRING:
      out += JsonString(value.bytes);
      return;
    case FieldDescriptor::TYPE_BYTES:
      return absl::StrAppend(&out, "\"",
                             absl::Base64Escape({value.bytes.data(), value.bytes.size()}), "\"");
    case FieldDescriptor::TYPE_MESSAGE:
      return PrintMessage(*field.message_type(), value.bytes, out);
    case FieldDescriptor::TYPE_UINT64:
      return absl::StrAppend(&out, "\"", value.integer, "\"");
    case FieldDescriptor::TYPE_INT64:
      return absl::StrAppend(&out, "\"", integer, "\"");
    case FieldDescriptor::TYPE_BOOL:
      return absl::StrAppend(&out, integer != 0 ? "true" : "false");
    case FieldDescriptor::TYPE_DOUBLE:
      return PrintDouble(value.real, out);
    case FieldDescriptor::TYPE_FLOAT:
      return PrintFloat(static_cast<float>(value.real), out);
    case FieldDescriptor::TYPE_ENUM:
      if (const auto* named = field.enum_type()->FindValueByNumber(static_cast<int>(integer))) {
        return absl::StrAppend(&out, "\"", named->name(), "\"");
      }
      [[fallthrough]];
    default:
      absl::StrAppend(&out, integer);
  }
}

// Ends a list or object whose items each end in a comma.
void CloseWith(char bracket, std::string& out) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

// Prints the items that one field on the wire holds.
void PrintItems(const FieldDescriptor& field, const WireValue& value, std::string& out) {
  if (field.is_map()) {
    std::array<WireValue, 2> entry;
    for (const WireValue& part : Split(value.bytes)) entry.at(part.number - 1) = part;
    absl::StrAppend(&out, JsonString(entry[0].bytes), ":");
    PrintValue(*field.message_type()->map_value(), entry[1], out);
    out += ',';
  } else if (!field.is_packable()) {
    PrintValue(field, value, out);
    out += ',';
  } else {
    for (const char *next = value.bytes.begin(), *end = value.bytes.end(); next < end; out += ',') {
      WireValue item;
      if (field.type() == FieldDescriptor::TYPE_DOUBLE) {
        std::memcpy(&item.real, std::exchange(next, next + sizeof item.real), sizeof item.real);
      } else if (field.type() == FieldDescriptor::TYPE_FLOAT) {
        float single = 0;
        std::memcpy(&single, std::exchange(next, next + sizeof single), sizeof single);
        item.real = single;
      } else {
        item.integer = protozero::decode_varint(&next, end);
      }
      PrintValue(field, item, out);
    }
  }
}

void PrintMessage(const Descriptor& type, absl::string_view wire, std::string& out) {
  if (type.well_known_type() == Descriptor::WELLKNOWNTYPE_TIMESTAMP) {
    google::protobuf::Timestamp time;
    time.ParseFromArray(wire.data(), static_cast<int>(wire.size()));
    return absl::StrAppend(&out, "\"", google::protobuf::util::TimeUtil::ToString(time), "\"");
  }
  const WireValues values = Split(wire);
  out += '{';
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    const std::span found(std::ranges::lower_bound(values, field.number(), {}, &WireValue::number),
                          std::ranges::upper_bound(values, field.number(), {}, &WireValue::number));
    if (found.empty() && field.has_presence()) continue;
    absl::StrAppend(&out, "\"", field.json_name(), "\":");
    if (field.is_repeated()) {
      out += field.is_map() ? '{' : '[';
      for (const WireValue& value : found) PrintItems(field, value, out);
      CloseWith(field.is_map() ? '}' : ']', out);
    } else {
      PrintValue(field, found.empty() ? WireValue() : found.back(), out);
    }
    out += ',';
  }
  CloseWith('}', out);
}

}  // namespace

std::string WireToJson(const Descriptor& type, absl::string_view wire) {
  std::string json;
  PrintMessage(type, wire, json);
  return json;
}

std::string JsonString(absl::string_view text) {
  return nlohmann::json(std::string(text))
      .dump(-1, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::ignore);
}

}  // namespace playvane
