#include "tests/simulation/simulation.h"

#include <spdlog/spdlog.h>

#include <cstdlib>
#include <iostream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"

namespace playvane {
namespace {

using testing::HasSubstr;

class Simulation : public testing::Test {
 protected:
  // The engine logs every failed commit.
  Simulation() { spdlog::set_level(spdlog::level::off); }

  // What the first schedules say about a bug.
  std::string Findings(PlantedBug bug) {
    std::string findings;
    for (uint64_t seed = 1; seed <= 20; ++seed)
      findings += Simulate(seed, census_, bug).ToString() + "\n";
    return findings;
  }

  Census census_;
};

// PLAYVANE_SEEDS is one seed, or FIRST-LAST.
TEST_F(Simulation, NothingIsLostOrDoubled) {
  const char* chosen = std::getenv("PLAYVANE_SEEDS");
  const std::vector<std::string> range = absl::StrSplit(chosen != nullptr ? chosen : "1-150", '-');
  uint64_t first = 0;
  uint64_t last = 0;
  ASSERT_TRUE(range.size() <= 2 && absl::SimpleAtoi(range.front(), &first) &&
              absl::SimpleAtoi(range.back(), &last) && first <= last)
      << "PLAYVANE_SEEDS must be one seed, or FIRST-LAST";
  for (uint64_t seed = first; seed <= last; ++seed) {
    const absl::Status status = Simulate(seed, census_);
    EXPECT_TRUE(status.ok()) << status.message();
  }
  for (const auto& [what, count] : census_) std::cout << count << '\t' << what << '\n';
  if (chosen != nullptr) return;
  for (const char* fault :
       {"crashes in a checkpoint", "crashes in SQLite's checkpoint", "crashes in migration",
        "crashes in a deletion", "failed syncs", "writes refused by a full disk", "kills",
        "unsynced changes lost", "unsynced changes torn", "requests dropped", "requests duplicated",
        "requests delivered out of order", "replies dropped", "shifts stored", "stories stored"}) {
    EXPECT_GT(census_[fault], 0) << fault;
  }
}

TEST_F(Simulation, CatchesAStoreThatAcknowledgesBeforeItCommits) {
  EXPECT_THAT(Findings(PlantedBug::kAcknowledgesEarly), HasSubstr("was lost"));
}

TEST_F(Simulation, CatchesADiskThatIgnoresSyncs) {
  EXPECT_THAT(Findings(PlantedBug::kIgnoresSyncs), HasSubstr("was lost"));
}

TEST_F(Simulation, CatchesADeletionThatLeavesTraces) {
  EXPECT_THAT(Findings(PlantedBug::kSkipsScrub), HasSubstr("is still in"));
}

}  // namespace
}  // namespace playvane
