#include "gtest/gtest.h"
#include "tools/lab/experiments.h"

namespace playvane::lab {
namespace {

TEST(Holdout, SummariesMeetTheirTargets) {
  const Report report = RunHoldout({.seed = 3, .trials = 100}).value();
  ASSERT_EQ(report.targets.size(), 6);
  for (const Target& target : report.targets)
    EXPECT_TRUE(target.met) << target.name << ": " << target.measured;
}

}  // namespace
}  // namespace playvane::lab
