// The SDK has no generated code, so nothing else ties its field numbers to the protos.
#include <gtest/gtest.h>

#include <fstream>
#include <regex>
#include <string>

#include "google/protobuf/descriptor.h"
#include "playvane/v1/game_service.pb.h"

namespace playvane::sdk {
namespace {

// "FirstSeq" gives "first_seq".
std::string FieldName(const std::string& constant) {
  std::string name = std::regex_replace(constant, std::regex("[A-Z]"), "_$&").substr(1);
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

TEST(SdkFieldsTest, EveryNumberIsTheProtos) {
  const google::protobuf::DescriptorPool& pool = *v1::StepRequest::descriptor()->file()->pool();
  std::ifstream file(FIELDS_HEADER);
  const std::string header(std::istreambuf_iterator<char>(file), {});
  const std::regex declaration(R"(struct (\w+)|\bk(\w+) = (\d+))");
  const google::protobuf::Descriptor* message = nullptr;
  int checked = 0;
  for (std::sregex_iterator match(header.begin(), header.end(), declaration);
       match != std::sregex_iterator(); ++match) {
    if ((*match)[1].matched) {
      message = pool.FindMessageTypeByName("playvane.v1." + match->str(1));
      ASSERT_NE(message, nullptr) << match->str();
      continue;
    }
    ASSERT_NE(message, nullptr);
    const auto* field = message->FindFieldByName(FieldName(match->str(2)));
    ASSERT_NE(field, nullptr) << message->name() << ": " << match->str();
    EXPECT_EQ(field->number(), std::stoi(match->str(3))) << field->full_name();
    ++checked;
  }
  EXPECT_GT(checked, 100);
}

}  // namespace
}  // namespace playvane::sdk
