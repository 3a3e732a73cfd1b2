// The converter against Protobuf's own, on random messages of every type in the API.
#include "server/api/http/json.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <memory>
#include <random>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "playvane/v1/game_service.pb.h"
#include "playvane/v1/ops_service.pb.h"

namespace playvane {
namespace {

namespace pb = ::google::protobuf;

void FillAtRandom(pb::Message& message, std::mt19937_64& random);

void AddAtRandom(pb::Message& message, const pb::FieldDescriptor* field, std::mt19937_64& random) {
  const pb::Reflection& fields = *message.GetReflection();
  const bool list = field->is_repeated();
  const uint64_t bits = random() >> random() % 64;
  const auto put = [&](auto set, auto add, auto value) {
    (fields.*(list ? add : set))(&message, field, value);
  };
  using R = pb::Reflection;
  switch (field->cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_INT32:
      return put(&R::SetInt32, &R::AddInt32, static_cast<int32_t>(bits));
    case pb::FieldDescriptor::CPPTYPE_INT64:
      return put(&R::SetInt64, &R::AddInt64, static_cast<int64_t>(random()));
    case pb::FieldDescriptor::CPPTYPE_UINT32:
      return put(&R::SetUInt32, &R::AddUInt32, static_cast<uint32_t>(bits));
    case pb::FieldDescriptor::CPPTYPE_UINT64:
      return put(&R::SetUInt64, &R::AddUInt64, bits);
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      return put(&R::SetBool, &R::AddBool, bits % 2 == 1);
    case pb::FieldDescriptor::CPPTYPE_ENUM:
      return put(&R::SetEnumValue, &R::AddEnumValue, static_cast<int>(bits % 4));
    case pb::FieldDescriptor::CPPTYPE_STRING:
      if (field->type() == pb::FieldDescriptor::TYPE_BYTES)
        return put(&R::SetString, &R::AddString,
                   std::string("\xFB\xFF\0", 3) + std::to_string(bits));
      return put(&R::SetString, &R::AddString, "\"<\\\n\x01é" + std::to_string(random()));
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      return FillAtRandom(
          *(list ? fields.AddMessage(&message, field) : fields.MutableMessage(&message, field)),
          random);
    case pb::FieldDescriptor::CPPTYPE_FLOAT:
      return put(&R::SetFloat, &R::AddFloat, static_cast<float>(bits) / 7);
    default:
      return put(&R::SetDouble, &R::AddDouble, static_cast<double>(bits) / 7);
  }
}

void FillAtRandom(pb::Message& message, std::mt19937_64& random) {
  if (auto* time = dynamic_cast<pb::Timestamp*>(&message)) {
    time->set_seconds(static_cast<int64_t>(random() >> 33));
    time->set_nanos(static_cast<int>(random() % 1000) * 1'000'000);
    return;
  }
  const pb::Descriptor& type = *message.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    // A message that holds its own type would often nest without end.
    if (type.field(i)->message_type() == &type && random() % 4 != 0) continue;
    for (uint64_t n = type.map_key() != nullptr ? 1 : random() % 3; n > 0; --n) {
      AddAtRandom(message, type.field(i), random);
    }
  }
}

// The services' files, and all of ours that they import.
std::vector<const pb::FileDescriptor*> ApiFiles() {
  std::vector files = {v1::IngestRequest::descriptor()->file(),
                       v1::PutGameRequest::descriptor()->file()};
  for (size_t next = 0; next < files.size(); ++next) {
    for (int i = 0; i < files[next]->dependency_count(); ++i) {
      const pb::FileDescriptor* file = files[next]->dependency(i);
      if (file->package() == "playvane.v1" && std::ranges::count(files, file) == 0)
        files.push_back(file);
    }
  }
  return files;
}

TEST(Json, BytesAreBase64InEitherAlphabet) {
  const auto read = [](const std::string& value) {
    return JsonToWire(*v1::ImportCatalogueRequest::descriptor(), R"({"file":)" + value + "}");
  };
  v1::ImportCatalogueRequest request;
  request.set_file("\xFB\xFF");
  EXPECT_EQ(read(R"("+/8=")").value(), request.SerializeAsString());
  EXPECT_EQ(read(R"("-_8")").value(), request.SerializeAsString());
  for (const char* bad : {R"("id,type")", "7"})
    EXPECT_THAT(read(bad).status().ToString(),
                testing::HasSubstr("file: expected a string in base64"));
}

TEST(Json, AgreesWithProtobufsConverterInBothDirections) {
  std::mt19937_64 random(1);
  for (const pb::FileDescriptor* file : ApiFiles()) {
    for (int i = 0; i < 10 * file->message_type_count(); ++i) {
      const pb::Descriptor& type = *file->message_type(i / 10);
      const pb::Message* prototype = pb::MessageFactory::generated_factory()->GetPrototype(&type);
      const std::unique_ptr<pb::Message> original(prototype->New());
      const std::unique_ptr<pb::Message> copy(prototype->New());
      FillAtRandom(*original, random);

      std::string json = WireToJson(type, original->SerializeAsString());
      ASSERT_TRUE(pb::util::JsonStringToMessage(json, copy.get()).ok()) << json;
      EXPECT_TRUE(pb::util::MessageDifferencer::Equals(*original, *copy)) << json;

      json.clear();
      pb::util::JsonPrintOptions options;
      options.preserve_proto_field_names = i % 2 == 0;
      options.always_print_enums_as_ints = i % 3 == 0;
      ASSERT_TRUE(pb::util::MessageToJsonString(*original, &json, options).ok());
      ASSERT_TRUE(copy->ParseFromString(JsonToWire(type, json).value())) << json;
      EXPECT_TRUE(pb::util::MessageDifferencer::Equals(*original, *copy)) << json;
    }
  }
}

}  // namespace
}  // namespace playvane
