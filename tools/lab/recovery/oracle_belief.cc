#include "tools/lab/recovery/oracle_belief.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "client/bots/random_world.h"

namespace playvane::lab {
namespace {

constexpr size_t kParticles = 400;
// New ones for each turn on which a shift can begin.
constexpr size_t kNewParticles = 16;
constexpr int kResampleTurns = 4;
// Effort is counted in past turns that Metropolis steps score again. Each particle gets some for
// each turn, and more for each nat that a turn teaches, since that is what thins the particles.
constexpr double kEffortPerTurn = 1;
constexpr double kEffortPerNat = 80;
constexpr double kEffortToPropose = 15;
// A proposal whose fit falls this low is not scored to the end.
constexpr double kHopelessFit = 0.01;
// The particles are few and can all be wrong, so nothing is held to be impossible: a choice, a
// shift, or a shift at another speed than the player's last.
constexpr double kLeastChance = 0.01;
constexpr double kLeastShiftChance = 4e-4;
constexpr double kOtherSpeedChance = 0.1;
// A group gets particles by this power of its probability.
constexpr double kGroupPower = 0.6;

double Sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// Calls `take` with `count` indexes, each in proportion to its weight, by systematic sampling.
// Also gives it the weight that each draw stands for.
void DrawIndexes(const std::vector<double>& weights, size_t count, bots::Random& random,
                 const auto& take) {
  const double step = Sum(weights) / static_cast<double>(count);
  // Weights can fall so far that they have no digits left.
  if (step < std::numeric_limits<double>::min()) return;
  double ahead = step * random.Uniform();
  for (size_t index = 0; index < weights.size(); ++index) {
    for (ahead -= weights[index]; ahead < 0; ahead += step) take(index, step);
  }
}

}  // namespace

const bots::Preferences& OracleBelief::Particle::At(int turn, bots::Preferences& scratch) const {
  if (turn + 1 >= start + turns) return to.shares;
  const double done = (turn - start + 1.0) / turns;
  scratch.resize(to.shares.size());
  for (size_t type = 0; type < scratch.size(); ++type) {
    scratch[type] = from.shares[type] + done * (to.shares[type] - from.shares[type]);
  }
  return scratch;
}

double OracleBelief::Observation::Fit(const bots::Preferences& preferences) const {
  return scale * (kLeastChance + rule.Chance(preferences, type));
}

OracleBelief::OracleBelief(const bots::World& world, bots::Sharpness sharpness, uint64_t seed)
    : types_(world.types().size()),
      present_(bots::PresentTypes(world)),
      sharpness_(sharpness),
      random_(seed, 1),
      particles_(4 * kParticles) {
  for (size_t i = 0; i < particles_.size(); ++i) {
    const bots::RandomPlayer player =
        bots::RandomPlayer::Draw(world, i % (bots::RandomPlayer::kMaxShifts + 1), random_);
    const int favorite = bots::FavoriteOf(player.first);
    const bool only_drifts = !player.changes.empty() && player.changes[0].start == 0;
    particles_[i] = {.weight = 1 / static_cast<double>(particles_.size()),
                     .turns = only_drifts ? player.changes[0].turns : 1,
                     .from = only_drifts ? DrawTaste(favorite) : Taste(),
                     .to = DrawTaste(favorite)};
  }
}

void OracleBelief::Observe(bots::ChoiceRule rule, int type) {
  Observation seen{std::move(rule), type};
  favorites_.assign(types_, 0);
  double squares = 0;
  for (Particle& particle : particles_) {
    const bots::Preferences& now = particle.At(turn(), scratch_);
    const double fit = seen.Fit(now);
    particle.weight *= fit;
    particle.fit *= fit;
    squares += particle.weight * fit;
    const bool changing = &now == &scratch_;
    favorites_[changing ? bots::FavoriteOf(now) : particle.to.favorite] += particle.weight;
  }
  seen.scale = 1 / Sum(favorites_);
  for (double& chance : favorites_) chance *= seen.scale;
  for (Particle& particle : particles_) {
    particle.weight *= seen.scale;
    particle.fit *= seen.scale;
  }
  // The logarithm is the Renyi divergence of the new weights from the old.
  effort_ += kEffortPerTurn + kEffortPerNat * std::log(squares * seen.scale * seen.scale);
  history_.push_back(std::move(seen));

  if (turn() % kResampleTurns == 0) {
    Resample();
    MoveAll();
  }
  AddShifts();
}

std::vector<double> OracleBelief::ComingFavorites() const {
  std::vector<double> chances(types_);
  for (const Particle& particle : particles_) chances[particle.to.favorite] += particle.weight;
  return chances;
}

double OracleBelief::Information(const bots::ChoiceRule& rule) const {
  // For each favourite, the chance of it together with a move and with each type.
  std::vector<std::vector<double>> joint(types_, std::vector<double>(types_ + 1));
  bots::Preferences scratch;
  for (const Particle& particle : particles_) {
    rule.AddChances(particle.At(turn(), scratch), particle.weight, joint[particle.to.favorite]);
  }
  std::vector<double> choices(types_ + 1);
  for (const std::vector<double>& row : joint) {
    std::ranges::transform(choices, row, choices.begin(), std::plus());
  }
  double information = 0;
  for (const std::vector<double>& row : joint) {
    const double favorite = Sum(row);
    for (size_t i = 0; i < row.size(); ++i) {
      if (row[i] > 0) information += row[i] * (std::log(row[i] / favorite) - std::log(choices[i]));
    }
  }
  return information;
}

OracleBelief::Taste OracleBelief::DrawTaste(int favorite) {
  Taste taste{.favorite = favorite, .draws = std::vector<double>(types_ + 1)};
  for (double& draw : taste.draws) draw = random_.Uniform();
  taste.shares = bots::PreferencesFrom(taste.draws, favorite, sharpness_);
  return taste;
}

void OracleBelief::AddShifts() {
  std::vector<double> leaving;
  leaving.reserve(particles_.size());
  for (Particle& particle : particles_) {
    const double chance = particle.only_drifts() ? 0
                                                 : bots::RandomPlayer::ShiftChance(
                                                       turn(), particle.shifts, particle.start);
    leaving.push_back(particle.weight * std::max(chance, kLeastShiftChance));
    particle.weight -= leaving.back();
  }
  DrawIndexes(leaving, kNewParticles, random_, [&](size_t index, double weight) {
    const Particle& parent = particles_[index];
    // The new favourites take turns, which covers them more evenly than draws would.
    const size_t step = 1 + shifts_added_++ % (types_ - 1);
    const double gradual = parent.shifts == 0 ? 1.0 / bots::RandomPlayer::kDriftersOneIn
                           : parent.turns > 1 ? 1 - kOtherSpeedChance
                                              : kOtherSpeedChance;
    particles_.push_back(
        {.weight = weight,
         .start = turn(),
         .turns = random_.Uniform() < gradual ? bots::DrawGradualTurns(random_) : 1,
         .shifts = parent.shifts + 1,
         .from = parent.to,
         .to = DrawTaste(static_cast<int>((parent.to.favorite + step) % types_))});
  });
}

// An unlikely group gets more than its share of the particles, so that it has enough if it turns
// out to be right. Their weights make up for that.
void OracleBelief::Resample() {
  struct Group {
    std::vector<const Particle*> members;
    std::vector<double> weights;
    double claim = 0;
  };
  // For each favourite: those that have settled on it, are shifting to it, or only drift.
  std::vector<Group> groups(3 * types_);
  for (const Particle& particle : particles_) {
    const bool settled = turn() >= particle.start + particle.turns;
    const size_t kind = particle.only_drifts() ? 2 : settled ? 0 : 1;
    Group& group = groups[kind * types_ + particle.to.favorite];
    group.members.push_back(&particle);
    group.weights.push_back(particle.weight);
  }
  double claims = 0;
  for (Group& group : groups) claims += group.claim = std::pow(Sum(group.weights), kGroupPower);
  size_t kept = 0;
  for (const Group& group : groups) {
    if (group.claim == 0) continue;
    const size_t count = static_cast<size_t>(std::ceil(kParticles * group.claim / claims));
    DrawIndexes(group.weights, count, random_, [&](size_t index, double weight) {
      if (kept == spare_.size()) spare_.emplace_back();
      spare_[kept] = *group.members[index];
      spare_[kept++].weight = weight;
    });
  }
  spare_.resize(kept);
  std::swap(particles_, spare_);
}

void OracleBelief::MoveAll() {
  // A step can cost more than one particle's effort, and the next particles then go without.
  double left = 0;
  for (Particle& particle : particles_) {
    left += effort_;
    while (left > 0) left -= Move(particle);
  }
  effort_ = 0;
}

double OracleBelief::Move(Particle& particle) {
  proposal_ = particle;
  Propose(proposal_);
  const double needed = particle.fit * random_.Uniform();
  const double hopeless = kHopelessFit * std::min(1.0, needed);
  proposal_.fit = 1;
  int past = turn();
  while (past > particle.start && proposal_.fit > hopeless) {
    --past;
    proposal_.fit *= history_[past].Fit(proposal_.At(past, scratch_));
  }
  if (proposal_.fit > needed) std::swap(particle, proposal_);
  return kEffortToPropose + turn() - past;
}

void OracleBelief::Propose(Particle& particle) {
  Taste& taste = particle.only_drifts() && random_.Below(2) == 0 ? particle.from : particle.to;
  const size_t kind = random_.Below(4);
  if (kind == 0 && !particle.only_drifts()) {
    // Two types trade places, unless the prior would tell them apart as favourites.
    const int one =
        random_.Below(2) == 0 ? taste.favorite : static_cast<int>(random_.Below(types_));
    const int other = static_cast<int>(random_.Below(types_));
    std::swap(taste.draws[1 + one], taste.draws[1 + other]);
    const int next = one == taste.favorite ? other : other == taste.favorite ? one : taste.favorite;
    const bool alike = particle.shifts > 0
                           ? next != particle.from.favorite
                           : (present_ >> next & 1) == (present_ >> taste.favorite & 1);
    if (alike) taste.favorite = next;
  } else {
    // About two draws are made afresh, or all take a short step.
    for (double& draw : taste.draws) {
      if (kind == 1) {
        draw += random_.Between(0.9, 1.1);
        draw -= std::floor(draw);
      } else if (random_.Below(taste.draws.size()) < 2) {
        draw = random_.Uniform();
      }
    }
  }
  taste.shares = bots::PreferencesFrom(taste.draws, taste.favorite, sharpness_);
}

}  // namespace playvane::lab
