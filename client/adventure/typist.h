#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "client/adventure/adventure.h"
#include "client/bots/random.h"

namespace playvane::adventure {

// A bot that types what a person would. Each turn it draws a style, its favourite 11 times in 15,
// and uses a thing of that style once a visit. Failing that it moves on, to the room least seen.
class Typist {
 public:
  explicit Typist(uint64_t seed) : random_(seed) {}

  // `favorite` is a place in kStyles.
  std::string NextLine(const Adventure& game, int favorite);

 private:
  bots::Random random_;
  std::set<const Thing*> used_here_;
};

}  // namespace playvane::adventure
