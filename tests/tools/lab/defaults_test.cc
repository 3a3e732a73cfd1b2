// How the lab scores the default methods.
#include <algorithm>
#include <string>

#include "gmock/gmock.h"
#include "tests/tools/lab/lab_json.h"
#include "tools/lab/quantile.h"
#include "tools/lab/recovery/recovery_run.h"

namespace playvane::lab {
namespace {

TEST(QuantileTest, IsAValueThatEnoughRunsReach) {
  std::vector<double> values(19, 3);
  values.push_back(kNever);
  EXPECT_EQ(Quantile(values, 0.95), 3);
  values[0] = kNever;
  EXPECT_EQ(Quantile(values, 0.95), kNever);
  EXPECT_EQ(Quantile({4, 1, 9}, 0.5), 4);
  EXPECT_EQ(Quantile({4, 1, 9}, 0), 1);
}

TEST(NamingTest, CountsUpToTheLastChangeOfMind) {
  Naming naming(/*right=*/true);
  naming.AddTurn(2, true);
  EXPECT_EQ(naming.turns(), 0);
  EXPECT_EQ(naming.distractions(), 0);
  naming.AddTurn(1, false);
  EXPECT_EQ(naming.turns(), kNever);
  EXPECT_EQ(naming.distractions(), kNever);
  naming.AddTurn(2, true);
  naming.AddTurn(2, true);
  EXPECT_EQ(naming.turns(), 3);
  EXPECT_EQ(naming.distractions(), 5);
  EXPECT_EQ(naming.total_distractions(), 7);
}

TEST(LabDefaultsTest, DetectionScoresTheDefaultBetweenNeverAndAlways) {
  const nlohmann::json report = LabJson({"detection", "--defaults-only", "--trials", "4"});
  ASSERT_EQ(report.at("tables").size(), 2);
  const nlohmann::json& table = report.at("tables").at(0);
  constexpr size_t kNeverRow = 4;
  constexpr size_t kAlwaysRow = 5;
  EXPECT_EQ(Figure(table, kNeverRow, "F1"), 0);
  EXPECT_TRUE(table["rows"][kNeverRow]["cells"]["Median delay"]["value"].is_null());
  EXPECT_DOUBLE_EQ(Figure(table, kAlwaysRow, "F1"), 2.0 / 3);
  EXPECT_EQ(Figure(table, kAlwaysRow, "Median delay"), 1);
  EXPECT_EQ(Figure(table, kAlwaysRow, "F1 counting them"), 0);
  for (size_t row = 0; row < 2; ++row) {
    EXPECT_GT(Figure(table, row, "F1"), 0.94);
    EXPECT_EQ(report.at("targets").at(row).at("measured"), Figure(table, row, "F1"));
  }
  EXPECT_EQ(report.at("tables").at(1).at("rows").size(), 30);
}

TEST(LabDefaultsTest, TheRaceHoldsTheDefaultToHalfOfTheBestRival) {
  const nlohmann::json report = LabJson({"recovery", "--defaults-only", "--trials", "3"});
  ASSERT_EQ(report.at("tables").size(), 3);
  ASSERT_EQ(report.at("targets").size(), 12);
  for (size_t measure = 0; measure < 2; ++measure) {
    const nlohmann::json& rows = report.at("tables").at(measure).at("rows");
    double best = kNever;
    for (size_t row = 0; row + 1 < rows.size(); ++row) {
      const nlohmann::json& value = rows[row].at("cells").at("5 types, Exploration").at("value");
      if (!value.is_null()) best = std::min(best, value.get<double>());
    }
    const nlohmann::json& target = report.at("targets").at(measure);
    EXPECT_EQ(target.at("target"), best / 2);
    EXPECT_EQ(target.at("measured"),
              rows.back().at("cells").at("5 types, Exploration").at("value"));
  }
  for (const nlohmann::json& right : report.at("tables").at(2).at("rows").at(0).at("cells")) {
    EXPECT_GT(right.at("value"), 0.7);
  }
  // Each takes over from a goal agent, so the player changes manner as well as taste.
  const nlohmann::json& turns = report.at("tables").at(0).at("rows").back().at("cells");
  for (const char* race : {"5 types, Exploration", "5 types, Novelty"}) {
    ASSERT_FALSE(turns.at(race).at("value").is_null()) << race;
    EXPECT_LE(turns.at(race).at("value"), 6) << race;
  }
}

}  // namespace
}  // namespace playvane::lab
