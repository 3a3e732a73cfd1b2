#include "base/text/near_name.h"

#include <vector>

#include "gtest/gtest.h"

namespace playvane {
namespace {

std::string Nearest(const std::string& typed, const std::vector<std::string>& names) {
  return NearName(typed, names).value_or("(none)");
}

TEST(NearNameTest, IgnoresCaseSpacesPunctuationAndUnicodeForm) {
  for (const char* typed : {"pick_up", "Pick Up", "PICKUP", " pick-up ", "pick.up"}) {
    EXPECT_EQ(Nearest(typed, {"pick", "pick_up"}), "pick_up") << typed;
  }
  EXPECT_EQ(Nearest("E\u0301p\u00c9", {"\u00e9p\u00e9"}), "\u00e9p\u00e9");
  EXPECT_EQ(Nearest("GO", {"go"}), "go");
}

TEST(NearNameTest, ForgivesAWrongMissingExtraOrSwappedLetter) {
  for (const char* typed : {"tslk", "tak", "tallk", "tlak", "atlk", "takl"}) {
    EXPECT_EQ(Nearest(typed, {"read", "talk"}), "talk") << typed;
  }
}

TEST(NearNameTest, AllowsOneSlipForEachFourLettersAndTwoAtMost) {
  EXPECT_EQ(Nearest("run", {"fun"}), "(none)");
  EXPECT_EQ(Nearest("exxxore", {"explore"}), "(none)");
  EXPECT_EQ(Nearest("sexxions", {"sessions"}), "sessions");
  EXPECT_EQ(Nearest("conversationalxxt", {"conversationalist"}), "conversationalist");
  EXPECT_EQ(Nearest("conversationalxxx", {"conversationalist"}), "(none)");
}

TEST(NearNameTest, NamesWhoseDigitsDifferAreOtherNames) {
  EXPECT_EQ(Nearest("level12", {"level13", "level1", "level21"}), "(none)");
  EXPECT_EQ(Nearest("levl12", {"level13", "level12"}), "level12");
}

TEST(NearNameTest, PrefersTheNearestAndThenTheFirst) {
  EXPECT_EQ(Nearest("crafting", {"drafted", "grafting", "Crafting"}), "Crafting");
  EXPECT_EQ(Nearest("balk", {"walk", "talk"}), "walk");
}

TEST(NearNameTest, FindsNothingInNothing) {
  EXPECT_EQ(Nearest("talk", {}), "(none)");
  EXPECT_EQ(Nearest("", {"", "a", "talk"}), "(none)");
  EXPECT_EQ(Nearest("--", {"??"}), "(none)");
  EXPECT_EQ(Nearest(std::string(100'000, 'a') + "\xff", {"aaaa"}), "(none)");
}

}  // namespace
}  // namespace playvane
