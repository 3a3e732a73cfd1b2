#include <algorithm>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/tools/lab/lab_json.h"
#include "tools/lab/adapt/world.h"

namespace playvane::lab::adapt {
namespace {

// The rows of each table.
enum Method : uint8_t { kFitted, kUnfitted, kByPreferences, kByPopulation, kThompson, kSharpened };

TEST(AdaptTest, TheBestWeightIsThatOfTheBestOfAllSlates) {
  World world = World::Draw(Stock::kTiring, bots::Random(1));
  world.items.resize(24);
  world.appeals.resize(24);
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Visitor visitor(world, seed);
    for (size_t item = 0; item < 22; ++item) visitor.Act({item, item + 1, item + 2});
    double best = 0;
    for (size_t a = 0; a < 24; ++a) {
      for (size_t b = 0; b < a; ++b) {
        for (size_t c = 0; c < b; ++c) best = std::max(best, visitor.WeightOf({a, b, c}));
      }
    }
    EXPECT_NEAR(visitor.BestWeight(), best, 1e-12);
  }
}

TEST(AdaptTest, RankBeatsThompsonSamplingAndRecoversFromShiftsWithNoDistractions) {
  const nlohmann::json report = LabJson({"adapt", "--only=alike", "--trials=2"});
  const nlohmann::json& whole = report["tables"][0];
  const double regret = Figure(whole, kFitted, "Regret");
  // These two worlds give 0.78 and 0.96, which is less of a lead than the twelve of a full run.
  EXPECT_LT(regret, 0.82 * Figure(whole, kThompson, "Regret"));
  EXPECT_LT(regret, Figure(whole, kSharpened, "Regret"));
  EXPECT_LT(regret, 0.4 * Figure(whole, kByPopulation, "Regret"));
  EXPECT_LT(Figure(whole, kFitted, "Favourite off offer"),
            0.75 * Figure(whole, kByPreferences, "Favourite off offer"));
  const nlohmann::json& shifts = report["tables"][1];
  EXPECT_GT(Figure(shifts, kFitted, "From 0"), 0.3);
  EXPECT_LT(Figure(shifts, kFitted, "From 100"), 0.05);
}

TEST(AdaptTest, AProfileFindsTheBestOfItemsThatLast) {
  const nlohmann::json report = LabJson({"adapt", "--only=lasting", "--trials=2"});
  EXPECT_LT(Figure(report["tables"][0], kFitted, "Regret"), 0.16);
  EXPECT_GT(Figure(report["tables"][0], kUnfitted, "Regret"), 0.5);
  EXPECT_TRUE(report["targets"].empty());
  EXPECT_THAT(report["notes"].dump(), testing::HasSubstr("need --vw"));
}

TEST(AdaptTest, AProfileRestsItemsThatTire) {
  const nlohmann::json report = LabJson({"adapt", "--only=tiring", "--trials=2"});
  EXPECT_LT(Figure(report["tables"][0], kFitted, "Regret"), 0.32);
  EXPECT_GT(Figure(report["tables"][0], kUnfitted, "Regret"), 0.45);
}

TEST(AdaptTest, SaysWhenVowpalWabbitCannotBeRun) {
  const ProcessResult result =
      RunPlayvane({"lab", "adapt", "--only=lasting", "--trials=1", "--vw=/bin/false"});
  EXPECT_NE(result.exit_code, 0);
  EXPECT_THAT(result.err, testing::HasSubstr("/bin/false -m vowpalwabbit ended with status 1"));
}

}  // namespace
}  // namespace playvane::lab::adapt
