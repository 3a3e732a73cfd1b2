#include "server/api/json.h"

#include "absl/strings/str_cat.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/type_resolver_util.h"
#include "google/protobuf/wrappers.pb.h"

namespace playvane {
namespace {

namespace protobuf_util = ::google::protobuf::util;

constexpr char kTypeUrlPrefix[] = "type.googleapis.com";

protobuf_util::TypeResolver* GeneratedTypes() {
  static protobuf_util::TypeResolver* const resolver =
      protobuf_util::NewTypeResolverForDescriptorPool(
          kTypeUrlPrefix, google::protobuf::DescriptorPool::generated_pool());
  return resolver;
}

std::string TypeUrl(const google::protobuf::Descriptor& type) {
  return absl::StrCat(kTypeUrlPrefix, "/", type.full_name());
}

}  // namespace

absl::StatusOr<std::string> JsonToWire(const google::protobuf::Descriptor& type,
                                       absl::string_view json) {
  std::string wire;
  const auto status = protobuf_util::JsonToBinaryString(GeneratedTypes(), TypeUrl(type),
                                                        {json.data(), json.size()}, &wire);
  if (status.ok()) return wire;
  return absl::InvalidArgumentError(
      absl::StrCat("not a valid ", type.name(), ": ", status.message().ToString()));
}

absl::StatusOr<std::string> WireToJson(const google::protobuf::Descriptor& type,
                                       const std::string& wire) {
  protobuf_util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string json;
  const auto status =
      protobuf_util::BinaryToJsonString(GeneratedTypes(), TypeUrl(type), wire, &json, options);
  if (status.ok()) return json;
  return absl::InternalError(
      absl::StrCat("cannot print a ", type.name(), " as JSON: ", status.message().ToString()));
}

std::string JsonString(absl::string_view text) {
  // A BytesValue has a StringValue's wire format, and holds any bytes without complaint.
  google::protobuf::BytesValue value;
  value.set_value(std::string(text));
  return WireToJson(*google::protobuf::StringValue::descriptor(), value.SerializeAsString())
      .value_or("\"\"");
}

}  // namespace playvane
