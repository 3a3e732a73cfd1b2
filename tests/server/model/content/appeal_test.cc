#include "server/model/content/appeal.h"

#include <array>
#include <cmath>
#include <vector>

#include "base/random.h"
#include "gtest/gtest.h"

namespace playvane {
namespace {

// Item i is of type i % 3.
constexpr std::array<double, 12> kPlanted = {0.4, 1.6, 0.6, 1.5, 0.5, 1.4,
                                             0.7, 1.2, 0.3, 1.4, 0.7, 1.7};

struct Crowd {
  double tiring = 1;     // The factor on an item's appeal for each recent take.
  double repeating = 0;  // The chance of taking the last type again, whatever its item.
};

// Half of the players love type 0, and they see its worst item the most. The rest hardly care for
// it, and they see its best item the most. Estimates of taste are off by up to a half.
std::vector<Showing> ShowingsOf(const Crowd& crowd) {
  SplitMix random(1);
  std::vector<Showing> showings;
  for (int player = 0; player < 200; ++player) {
    const bool fan = player % 2 == 0;
    const std::array<double, 3> taste = {fan ? 0.7 : 0.1, fan ? 0.2 : 0.4, fan ? 0.1 : 0.5};
    const double misjudged = 0.5 + random.Uniform();
    ContentHistory history;
    int last = -1;
    for (int scene = 0; scene < 200; ++scene) {
      Showing& showing = showings.emplace_back(Showing{.number = history.slates()});
      std::array<double, 3> weights{};
      for (int type = 0; type < 3; ++type) {
        uint32_t id = type + 3 * random.Below(4);
        if (type == 0 && random.Uniform() < 0.6) id = fan ? 0 : 3;
        const Familiarity familiarity = history.FamiliarityOf(id);
        const auto estimate = static_cast<float>(taste[type] * (type == 0 ? misjudged : 1));
        showing.items.push_back({id, estimate, type, familiarity});
        weights[type] = taste[type] * kPlanted[id] * std::pow(crowd.tiring, familiarity.takes);
      }
      if (last < 0 || random.Uniform() >= crowd.repeating) {
        double left = random.Uniform() * (weights[0] + weights[1] + weights[2] + 0.1);
        last = -1;
        for (int type = 0; type < 3 && last < 0; ++type)
          last = (left -= weights[type]) < 0 ? type : -1;
      }
      history.BeginSlate();
      for (const Showing::Item& item : showing.items) history.NoteShown(item.id);
      if (last < 0) continue;
      showing.items[last].taken = true;
      history.NoteTaken(showing.items[last].id);
    }
  }
  return showings;
}

void ExpectPlantedAppeals(const Appeals& fit) {
  double total = 0;
  for (uint32_t id = 0; id < kPlanted.size(); ++id) total += fit.Mean(fit.Of(id));
  for (uint32_t id = 0; id < kPlanted.size(); ++id)
    EXPECT_NEAR(fit.Mean(fit.Of(id)) * kPlanted.size() / total / kPlanted[id], 1, 0.25) << id;
}

TEST(FitAppealsTest, RecoversAppealsThatTheShareOfTakingsHasBackwards) {
  const std::vector<Showing> showings = ShowingsOf({});
  const auto share_taken = [&](uint32_t id) {
    double shown = 0;
    double taken = 0;
    for (const Showing& showing : showings) {
      shown += showing.items[0].id == id ? 1 : 0;
      taken += showing.items[0].id == id && showing.items[0].taken ? 1 : 0;
    }
    return taken / shown;
  };
  EXPECT_GT(share_taken(0), share_taken(3));
  const Appeals fit = FitAppeals(showings, {});
  ExpectPlantedAppeals(fit);
  EXPECT_GT(fit.wear.After(4), 0.85);
}

TEST(FitAppealsTest, BurstsDoNotFlattenAppeals) {
  ExpectPlantedAppeals(FitAppeals(ShowingsOf({.repeating = 0.6}), {}));
}

TEST(FitAppealsTest, FindsHowPlayersTire) {
  const Appeals fit = FitAppeals(ShowingsOf({.tiring = 0.6}), {});
  ExpectPlantedAppeals(fit);
  EXPECT_NEAR(fit.wear.After(0), 1, 0.1);
  EXPECT_NEAR(fit.wear.After(1), 0.6, 0.1);
  EXPECT_NEAR(fit.wear.After(2), 0.36, 0.1);
}

TEST(FitAppealsTest, AnItemThatIsNoLongerShownKeepsItsAppealWithLessEvidence) {
  Appeals earlier;
  earlier.items[99] = {.taken = 20, .expected = 100};
  const std::vector<Showing> showings = {{.items = {{.id = 1, .taste = 0.5F, .taken = true}}}};
  const Appeals::Evidence kept = FitAppeals(showings, earlier).Of(99);
  EXPECT_FLOAT_EQ(kept.expected, 90);
  EXPECT_FLOAT_EQ(kept.taken, 18);
}

TEST(AppealTest, AnItemThatNobodyTakesIsBrokenHoweverAlikeTheRestAre) {
  const Appeals alike{.strength = 200};
  EXPECT_LT(alike.Mean({.taken = 0, .expected = 10}), 0.1);
  EXPECT_NEAR(alike.Mean({.taken = 6, .expected = 10}), 1, 0.03);
  EXPECT_NEAR(alike.Mean({}), 1, 0.01);
}

}  // namespace
}  // namespace playvane
