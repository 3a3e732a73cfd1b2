// Turns what a player types into a command.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "client/adventure/content.h"

namespace playvane::adventure {

// Longer lines are not understood.
inline constexpr size_t kMaxLineBytes = 200;

struct Command {
  enum class Kind {
    // `text` tells the player what to try. It never quotes the line.
    kUnclear,
    // `text` is a direction.
    kGo,
    // `thing` is a place among the things in view.
    kUse,
    // `text` is a style that nothing in view suits.
    kAttempt,
    kLook,
    kMap,
    kQuests,
    kPanel,
    kHelp,
    kQuit,
  };

  Kind kind = Kind::kUnclear;
  std::string text;
  size_t thing = 0;
};

// Takes any of a style's verbs, and a thing's name, alias or number from 1, each alone or together.
// Forgives case, punctuation, articles, a word cut short and one slip in a word.
Command Parse(const std::string& line, std::span<const Style> styles,
              std::span<const Thing* const> in_view);

}  // namespace playvane::adventure
