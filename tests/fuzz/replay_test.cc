// Runs each fuzz target on its seeds, and on the inputs that once found a bug.
#include <filesystem>
#include <fstream>
#include <iterator>

#include "gtest/gtest.h"
#include "tests/fuzz/targets.h"

namespace playvane::fuzz {
namespace {

class FuzzTarget : public testing::TestWithParam<size_t> {};

TEST_P(FuzzTarget, AcceptsItsSeedsAndSurvivesPastFindings) {
  const Target target = Targets().at(GetParam());
  const Seeds seeds = target.seeds();
  ASSERT_FALSE(seeds.empty());
  for (size_t i = 0; i < seeds.size(); ++i) EXPECT_TRUE(target.run(seeds[i])) << "seed " << i;

  for (const auto& file : std::filesystem::directory_iterator(FUZZ_INPUTS)) {
    if (!file.path().filename().string().starts_with(target.name)) continue;
    std::ifstream in(file.path(), std::ios::binary);
    target.run(std::string(std::istreambuf_iterator<char>(in), {}));
  }
}

INSTANTIATE_TEST_SUITE_P(All, FuzzTarget, testing::Range<size_t>(0, Targets().size()),
                         [](const auto& param) { return Targets().at(param.param).name; });

}  // namespace
}  // namespace playvane::fuzz
