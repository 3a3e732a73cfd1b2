#include "client/adventure/parser.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace playvane::adventure {
namespace {

using Kind = Command::Kind;
using Words = std::vector<std::string>;

// How well a typed word fits a known one.
enum Fit { kNoFit, kSlip, kPrefix, kExact };

Words SplitWords(std::string text) {
  static constexpr std::array<std::string_view, 21> kFillers = {
      "a",    "an",  "the", "to",   "with", "at",  "on",   "of",   "from", "into",  "please",
      "past", "use", "get", "take", "go",   "run", "walk", "head", "move", "around"};
  absl::AsciiStrToLower(&text);
  std::erase(text, '\'');
  std::ranges::replace_if(
      text, [](char c) { return !absl::ascii_isalnum(c) && c != '?'; }, ' ');
  Words words = absl::StrSplit(text, absl::ByAnyChar(text == "?" ? " " : " ?"), absl::SkipEmpty());
  // "Pick up" only means "take", though "pick" is a thief's verb.
  if (words.size() > 1 && words[0] == "pick" && words[1] == "up") {
    words.erase(words.begin(), words.begin() + 2);
  }
  std::erase_if(words, [](const std::string& word) {
    return std::ranges::find(kFillers, word) != kFillers.end();
  });
  return words;
}

// Whether one letter is wrong, missing or extra, or two neighbours are swapped.
bool OneSlipApart(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  while (!a.empty() && !b.empty() && a.back() == b.back()) {
    a.remove_suffix(1);
    b.remove_suffix(1);
  }
  return (a.size() <= 1 && b.size() <= 1) ||
         (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

Fit FitOf(std::string_view typed, std::string_view known) {
  if (typed == known) return kExact;
  if (typed.size() < 3) return kNoFit;
  if (known.starts_with(typed)) return kPrefix;
  return known.size() > 3 && OneSlipApart(typed, known) ? kSlip : kNoFit;
}

Fit BestFit(const std::string& typed, const Words& known) {
  Fit best = kNoFit;
  for (const std::string& word : known) best = std::max(best, FitOf(typed, word));
  return best;
}

Words NamesOf(const Thing& thing, size_t place) {
  std::string names = absl::StrCat(place + 1, " ", thing.name);
  for (const std::string& alias : thing.aliases) absl::StrAppend(&names, " ", alias);
  return SplitWords(names);
}

struct Reading {
  Fit fit = kNoFit;
  Command command;
};

// Reads `word` as an order, a direction or a verb, which comes back as an attempt.
Reading ReadFirstWord(const std::string& word, std::span<const Style> styles) {
  Reading best;
  const auto consider = [&](const Words& known, Kind kind, const std::string& text = "") {
    if (const Fit fit = BestFit(word, known); fit > best.fit) best = {fit, {kind, text}};
  };
  for (const Direction& direction : kDirections) {
    consider({direction.name, std::string(1, direction.name[0])}, Kind::kGo, direction.name);
  }
  consider({"look", "l", "examine", "x"}, Kind::kLook);
  consider({"map", "m"}, Kind::kMap);
  consider({"quests", "quest", "journal", "j"}, Kind::kQuests);
  consider({"panel", "p"}, Kind::kPanel);
  consider({"help", "h", "?"}, Kind::kHelp);
  for (const Style& style : styles) consider(style.verbs, Kind::kAttempt, style.name);
  // A slip must not end the game.
  if (word == "quit" || word == "exit") return {kExact, {Kind::kQuit}};
  return best;
}

// The things that `words` fit best. Those of `style` win a tie, and fit no words at all.
std::vector<size_t> NamedThings(const Words& words, const std::string& style,
                                std::span<const Thing* const> in_view) {
  std::vector<size_t> named;
  int best = 1;
  for (size_t i = 0; i < in_view.size(); ++i) {
    const Words names = NamesOf(*in_view[i], i);
    int score = 0;
    for (const std::string& word : words) score += 2 * BestFit(word, names);
    if (in_view[i]->style == style && (score > 0 || words.empty())) ++score;
    if (score > best) named.clear();
    if (score >= best) named.push_back(i);
    best = std::max(best, score);
  }
  return named;
}

}  // namespace

Command Parse(const std::string& line, std::span<const Style> styles,
              std::span<const Thing* const> in_view) {
  Command puzzled{Kind::kUnclear, "Type a thing's number, a direction, or \"help\"."};
  if (line.size() > kMaxLineBytes) return puzzled;
  Words words = SplitWords(line);
  if (words.empty()) return puzzled;

  Reading first = ReadFirstWord(words[0], styles);
  // A name beats a verb that fits less well. So does a whole name that starts like a verb.
  for (size_t i = 0; i < in_view.size(); ++i) {
    if (BestFit(words[0], NamesOf(*in_view[i], i)) > first.fit ||
        (words.size() > 1 && words == SplitWords(in_view[i]->name))) {
      first = {};
    }
  }
  if (first.fit != kNoFit) {
    if (first.command.kind != Kind::kAttempt) return first.command;
    words.erase(words.begin());
  }

  const std::string& style = first.command.text;
  const std::vector<size_t> named = NamedThings(words, style, in_view);
  if (named.size() > 1) return {Kind::kUnclear, "Which one? Type its number."};
  if (named.size() == 1) {
    const Thing& thing = *in_view[named[0]];
    if (style.empty() || style == thing.style) return {Kind::kUse, "", named[0]};
    return {Kind::kUnclear,
            absl::StrCat("That would not work. Try \"", thing.verb, " ", thing.name, "\".")};
  }
  if (style.empty()) return puzzled;
  if (NamedThings({}, style, in_view).empty()) return first.command;
  return {Kind::kUnclear, "You do not see that here."};
}

}  // namespace playvane::adventure
