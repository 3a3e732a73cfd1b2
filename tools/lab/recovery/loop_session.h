// Plays a random player's 1,000 turns under one method, and counts what happened.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "client/bots/random_player.h"
#include "tools/lab/driver.h"

namespace playvane::lab {

// Turns on which GetPlayer was asked, and those of them on which its favourite was the player's.
struct Answers {
  uint64_t asked = 0;
  uint64_t right = 0;

  Answers& operator+=(const Answers& other);
};

// Counts over some turns. They are whole numbers, so a sum does not depend on its order.
struct LoopTally {
  // A shift is found by an alarm between its start and this many turns after the favourite changed.
  static constexpr int kFindTurns = 100;
  // The least confidence in each band.
  static constexpr std::array kConfidenceBands = {0.0, 0.5, 0.7, 0.9, 0.99};

  uint64_t turns = 0;
  uint64_t wrong_turns = 0;  // After which the served favourite was not the player's.
  uint64_t distractions = 0;
  uint64_t unmet_distractions = 0;  // Those of them that looked for an unmet want.
  uint64_t unmet_records = 0;
  uint64_t alarms = 0;
  uint64_t timely_alarms = 0;  // Those of them that came in time to find a shift.
  uint64_t shifts = 0;
  // Found shifts, by the actions taken with the new favourite up to the first alarm.
  std::array<uint32_t, kFindTurns + 1> delays{};
  // By the band of their confidence.
  std::array<Answers, kConfidenceBands.size()> answers{};

  LoopTally& operator+=(const LoopTally& other);
  uint64_t found() const;
  // NaN if none was found.
  double MedianDelay() const;
  // Those with a confidence of `least` or more, which is one of kConfidenceBands.
  Answers AnswersFrom(double least) const;
};

// Something that players or turns differ in, and one of its values, such as {"Bursts", "None"}.
using LoopGroup = std::pair<std::string, std::string>;
using LoopBreakdown = std::map<LoopGroup, LoopTally>;
// The group that every turn is in.
LoopGroup EveryTurn();

struct LoopSession {
  // Every method gets the same scenes: one on entering a room, and another after this many turns.
  static constexpr size_t kSceneTurns = 4;

  // Each turn is counted once for each thing that groups differ in.
  LoopBreakdown breakdown;
  Trace trace;
};

struct LoopOptions {
  // Raises an alarm whenever no recovery is going on.
  bool always_alarm = false;
  // Fills in LoopTally::answers, from one turn in ten, since an answer costs far more than a turn.
  bool asks_confidence = false;
};

// `game` is of `world`. One seed gives the player the same random draws under every method.
LoopSession PlayLoopSession(const CompiledGame& game, const bots::World& world,
                            const bots::RandomPlayer& player, uint64_t seed,
                            LoopOptions options = {});

// The same scenes and draws, with the Oracle in place of the service. It raises no alarms.
LoopBreakdown PlayOracleSession(const bots::World& world, const bots::RandomPlayer& player,
                                uint64_t seed);

}  // namespace playvane::lab
