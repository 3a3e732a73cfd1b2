// What a random player's choices say about their favourite, to someone who knows the generator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "client/bots/choice_rule.h"
#include "client/bots/random_player.h"

namespace playvane::lab {

// A particle filter whose prior is RandomPlayer::Draw, with any number of shifts equally likely.
// Metropolis steps keep the particles varied (the resample-move method of Gilks and Berzuini).
class OracleBelief {
 public:
  OracleBelief(const bots::World& world, bots::Sharpness sharpness, uint64_t seed);

  // The player chose `type`, which may be kMove, by `rule`. Call it once for each turn.
  void Observe(bots::ChoiceRule rule, int type);

  // By type, the probability that it was the favourite on the last turn.
  const std::vector<double>& favorites() const { return favorites_; }
  // The same for the next turn, but a gradual shift counts from its start.
  std::vector<double> ComingFavorites() const;
  // The mutual information, in nats, between the coming favourite and a choice by `rule`.
  double Information(const bots::ChoiceRule& rule) const;

 private:
  // Preferences, with the draws that made them.
  struct Taste {
    int favorite = 0;
    std::vector<double> draws;
    bots::Preferences shares;
  };

  // A guess at the player's latest change, which is from `from` to `to`.
  struct Particle {
    double weight = 0;
    // The product of Fit over the turns from `start` on.
    double fit = 1;
    int start = 0;
    int turns = 1;
    size_t shifts = 0;
    Taste from;
    Taste to;

    // Whether it is of a player who drifts all the while and never shifts.
    bool only_drifts() const { return turns == bots::RandomPlayer::kTurns; }
    // The result may be `scratch`.
    const bots::Preferences& At(int turn, bots::Preferences& scratch) const;
  };

  struct Observation {
    bots::ChoiceRule rule;
    int type = bots::kMove;
    // One over the chance that the belief gave it, which keeps long products near 1.
    double scale = 1;

    double Fit(const bots::Preferences& preferences) const;
  };

  int turn() const { return static_cast<int>(history_.size()); }
  Taste DrawTaste(int favorite);
  // Moves some weight to new particles whose shift begins on the next turn.
  void AddShifts();
  void Resample();
  // Spends the effort that has built up on Metropolis steps.
  void MoveAll();
  // Makes one step, and returns the effort that it took.
  double Move(Particle& particle);
  // Changes a taste in a way that is as likely as its reverse, given the prior.
  void Propose(Particle& particle);

  size_t types_;
  bots::TypeSet present_;
  bots::Sharpness sharpness_;
  bots::Random random_;
  std::vector<Observation> history_;
  std::vector<Particle> particles_;
  std::vector<double> favorites_;
  double effort_ = 0;  // For each particle.
  size_t shifts_added_ = 0;
  // These three only save allocations.
  std::vector<Particle> spare_;
  Particle proposal_;
  bots::Preferences scratch_;
};

}  // namespace playvane::lab
