// The loop of prompt, command and answer.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "client/adventure/adventure.h"

namespace playvane::adventure {

struct PlayOptions {
  // Whether a Typist plays in place of `in`.
  bool bot = false;
  bool study = false;
  // Places in kStyles: what a bot favours, or a study asks for, before and after the switch.
  int first_style = 0;
  int second_style = 2;
  // How long a bot plays outside a study. It switches halfway.
  int bot_turns = 120;
  uint64_t seed = 1;
};

// Plays until the player quits, `in` ends, or the turns of a bot or a study are over.
void Play(Adventure& game, const PlayOptions& options, std::istream& in, std::ostream& out);

// A log that `playvane replay` reads, with a row for each turn.
std::string TraceCsv(const std::string& player_id, const std::vector<Turn>& turns);

}  // namespace playvane::adventure
