#include "server/model/content/ranking.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/random.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace playvane {
namespace {

using ::testing::ElementsAre;

// An item's id is 100 times its type, plus a number from 1.
std::vector<ContentItem> LikeItems(int types, uint32_t each) {
  std::vector<ContentItem> items;
  for (int type = 0; type < types; ++type) {
    for (uint32_t number = 1; number <= each; ++number)
      items.push_back({.rule = {.id = 100 * type + number, .type = type}, .parts = {{type, 1}}});
  }
  return items;
}

// Every item is well known to be of usual appeal, and nobody tires of any.
Appeals Settled(const std::vector<ContentItem>& items) {
  Appeals appeals;
  for (const ContentItem& item : items) appeals.items[item.rule.id] = {1000, 1000};
  appeals.wear.levels.fill(1);
  return appeals;
}

Viewer Liking(const std::vector<double>& shares, const ContentHistory* history = nullptr) {
  return {{shares, std::vector<double>(shares.size())}, history};
}

std::vector<int> TypesOf(const std::vector<RankedItem>& slate) {
  std::vector<int> types;
  for (const RankedItem& ranked : slate) types.push_back(ranked.item->rule.type);
  return types;
}

uint32_t BestFor(const Catalogue& catalogue, const Viewer& viewer) {
  return RankContent(catalogue, {&viewer, 1}, {.count = 1}).at(0).item->rule.id;
}

void PlayOnce(uint32_t id, ContentHistory& history) {
  history.BeginSlate();
  history.NoteShown(id);
  history.NoteTaken(id);
}

TEST(RankContentTest, ASlateSpreadsOverTypesInOrderOfTaste) {
  const Catalogue catalogue(LikeItems(4, 5), {});
  const Viewer viewer = Liking({0.05, 0.8, 0.03, 0.12});
  EXPECT_THAT(TypesOf(RankContent(catalogue, {&viewer, 1}, {.count = 5})),
              ElementsAre(1, 3, 0, 2, 1));
}

TEST(RankContentTest, DoubtBringsATypeForwardAndMoreSoAfterAnAlarm) {
  const Catalogue catalogue(LikeItems(2, 1), {});
  EXPECT_EQ(BestFor(catalogue, {{{0.6, 0.4}, {0, 0.16}, false}}), 1);
  EXPECT_EQ(BestFor(catalogue, {{{0.6, 0.4}, {0, 0.16}, true}}), 101);
  EXPECT_EQ(BestFor(catalogue, {{{0.6, 0.4}, {0, 0.3}, false}}), 101);
}

TEST(RankContentTest, NoItemIsRepeatedWhileALikeOneIsUnused) {
  const std::vector<ContentItem> items = LikeItems(2, 12);
  Appeals fitted = Settled(items);
  fitted.items[7].taken = 1030;
  for (const Appeals& appeals : {Appeals(), fitted}) {
    const Catalogue catalogue(items, appeals);
    ContentHistory history;
    std::set<uint32_t> shown;
    for (int scene = 0; scene < 12; ++scene) {
      const uint32_t id = BestFor(catalogue, Liking({0.7, 0.3}, &history));
      EXPECT_LT(id, 100);
      EXPECT_TRUE(shown.insert(id).second) << id;
      PlayOnce(id, history);
    }
  }
}

TEST(RankContentTest, AFavouriteTypeStaysOnOfferWhenAllItsItemsAreWorn) {
  const Catalogue catalogue(LikeItems(2, 2), {});
  ContentHistory history;
  for (uint32_t scene = 0; scene < 40; ++scene) PlayOnce(1 + scene % 2, history);
  EXPECT_EQ(BestFor(catalogue, Liking({0.6, 0.4}, &history)), 1);
}

TEST(RankContentTest, ABetterItemIsRepeatedUntilItTiresAndComesBackAfterARest) {
  const std::vector<ContentItem> items = LikeItems(1, 2);
  Appeals appeals = Settled(items);
  appeals.items[2].taken = 2000;
  appeals.wear.levels = {1, 0.8F, 0.5F, 0.2F, 0.1F};
  const Catalogue catalogue(items, appeals);
  ContentHistory history;
  PlayOnce(2, history);
  EXPECT_EQ(BestFor(catalogue, Liking({1}, &history)), 2);
  PlayOnce(2, history);
  PlayOnce(2, history);
  EXPECT_EQ(BestFor(catalogue, Liking({1}, &history)), 1);
  for (int scene = 0; scene < 200; ++scene) history.BeginSlate();
  EXPECT_EQ(BestFor(catalogue, Liking({1}, &history)), 2);
}

TEST(RankContentTest, ANewItemIsTriedOnAQuarterOfPlayersBesideAFarBetterOne) {
  const std::vector<ContentItem> items = LikeItems(1, 3);
  Appeals appeals = Settled(items);
  appeals.items[1].taken = 4000;
  const auto tried_on = [&](Appeals::Evidence evidence) {
    appeals.items[3] = evidence;
    const Catalogue catalogue(items, appeals);
    int players = 0;
    for (uint64_t player = 0; player < 1000; ++player) {
      ContentHistory history;
      int shows = 0;
      for (int scene = 0; scene < 4; ++scene) {
        const uint32_t id = BestFor(catalogue, {{{1}, {0}}, &history, SubSeed(1, player)});
        shows += id == 3 ? 1 : 0;
        PlayOnce(id, history);
      }
      EXPECT_LE(shows, 1);
      players += shows;
    }
    return players;
  };
  EXPECT_NEAR(tried_on({}), 250, 40);
  EXPECT_NEAR(tried_on({.taken = 0, .expected = 3}), 250, 40);
  EXPECT_EQ(tried_on({.taken = 5, .expected = 30}), 0);
}

TEST(RankContentTest, LeavesOutWhatIsDisabledOrOfAnotherPool) {
  std::vector<ContentItem> items = LikeItems(3, 1);
  items[0].pool = items[1].pool = 7;
  items[0].disabled = true;
  const Catalogue catalogue(items, {});
  const Viewer viewer = Liking({0.5, 0.2, 0.3});
  EXPECT_THAT(TypesOf(RankContent(catalogue, {&viewer, 1}, {.count = 3, .pool = 7})),
              ElementsAre(1));
  EXPECT_TRUE(RankContent(catalogue, {&viewer, 1}, {.count = 3, .pool = 8}).empty());
}

TEST(RankContentTest, APartyGetsEachMembersFavourite) {
  const Catalogue catalogue(LikeItems(3, 2), {});
  const std::vector<Viewer> party = {Liking({0.8, 0.15, 0.05}), Liking({0.05, 0.25, 0.7})};
  EXPECT_THAT(TypesOf(RankContent(catalogue, party, {.count = 2})), ElementsAre(0, 2));
}

TEST(RankContentTest, AnySlateIsRepeatableAndSortedAndItsScoresAreTheirPartsProduct) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    SplitMix random(seed);
    const auto draw = [&](float most) { return most * static_cast<float>(random.Uniform()); };
    std::vector<ContentItem> items = LikeItems(5, 1 + random.Below(8));
    Appeals appeals;
    ContentHistory history;
    for (ContentItem& item : items) {
      const float second = draw(0.5F);
      if (random.Below(2) == 0)
        item.parts = {{item.rule.type, 1 - second}, {(item.rule.type + 1) % 5, second}};
      appeals.items[item.rule.id] = {draw(30), draw(30)};
      for (uint32_t takes = random.Below(12); takes > 3; --takes) PlayOnce(item.rule.id, history);
    }
    Viewer viewer{.history = &history, .seed = seed};
    for (int type = 0; type < 5; ++type) {
      viewer.leaning.shares.push_back(0.01 + draw(0.4F));
      viewer.leaning.deviations.push_back(draw(0.2F));
    }
    const SlateRequest request{.count = 10, .available = random.Below(4)};
    const Catalogue catalogue(items, appeals);
    std::ranges::reverse(items);
    const Catalogue reversed(items, appeals);
    const std::vector<RankedItem> slate = RankContent(catalogue, {&viewer, 1}, request);
    const std::vector<RankedItem> again = RankContent(reversed, {&viewer, 1}, request);

    ASSERT_EQ(slate.size(), std::min<size_t>(10, items.size()));
    EXPECT_TRUE(std::ranges::is_sorted(slate, std::greater(), &RankedItem::score));
    std::set<uint32_t> ids;
    for (size_t at = 0; at < slate.size(); ++at) {
      const RankedItem& one = slate[at];
      EXPECT_TRUE(ids.insert(one.item->rule.id).second);
      EXPECT_EQ(one.item->rule.id, again[at].item->rule.id);
      EXPECT_NEAR(one.score, (one.taste + one.doubt) * one.appeal * one.freshness * one.variety,
                  2e-4 * one.score);
      EXPECT_LE(one.freshness, 1);
      EXPECT_LE(one.variety, 1 + 1e-6);
    }
  }
}

}  // namespace
}  // namespace playvane
