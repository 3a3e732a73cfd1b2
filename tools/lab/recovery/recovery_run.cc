#include "tools/lab/recovery/recovery_run.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "base/try.h"
#include "client/bots/game_definition.h"
#include "tools/lab/published_game.h"

namespace playvane::lab {

double JsDistance(std::span<const double> p, std::span<const double> q) {
  std::vector<double> middle(p.size());
  std::ranges::transform(p, q, middle.begin(), [](double a, double b) { return (a + b) / 2; });
  // Rounding can take the sum just below zero.
  return std::sqrt(std::max(0.0, (KlDivergence(p, middle) + KlDivergence(q, middle)) / 2));
}

double KlDivergence(std::span<const double> p, std::span<const double> q) {
  double sum = 0;
  for (size_t i = 0; i < p.size(); ++i) sum += p[i] * std::log(p[i] / q[i]);
  return sum;
}

void Naming::AddTurn(size_t placed, bool right) {
  ++total_.turns;
  total_.distractions += static_cast<double>(placed);
  if (!right_) settled_ = total_;
  right_ = right;
}

absl::StatusOr<RecoveryStudy> RecoveryStudy::Create(const bots::World& world,
                                                    const PolicyColumn& policy) {
  v1::Game game = WithPublishedMethods(bots::DefineGame(world, "world"));
  v1::BanditSettings& settings = *game.mutable_bandit();
  settings.set_policy(policy.kind);
  if (policy.k) settings.set_per_scene(*policy.k);
  settings.set_run_to_budget(true);
  settings.set_max_actions(RecoveryRun::kTurns);
  settings.set_per_recovery(RecoveryRun::kTurns * game.action_types_size());
  return Compile(world, std::move(game));
}

absl::StatusOr<RecoveryStudy> RecoveryStudy::CreateDefault(const bots::World& world) {
  return Compile(world, bots::DefineGame(world, "world"));
}

absl::StatusOr<RecoveryStudy> RecoveryStudy::Compile(const bots::World& world, v1::Game game) {
  game.mutable_bandit()->set_round(v1::ROUND_TURN);
  PV_ASSIGN(CompiledGame acting, CompiledGame::Create(game));
  game.mutable_bandit()->set_per_recovery(0);
  PV_ASSIGN(CompiledGame waiting, CompiledGame::Create(game));
  return RecoveryStudy(world, std::move(waiting), std::move(acting));
}

void RecoveryStudy::Play(const bots::Scenario& scenario, bots::AgentKind agent,
                         bots::Reading reading, uint64_t seed, Observer observe) const {
  const bots::Preferences before = bots::Favoring(world_->types().size(), scenario.from);
  const bots::Preferences after = bots::Favoring(world_->types().size(), scenario.to);
  bots::Bot bot(*world_, bots::MakeAgent(bots::AgentKind::kGoal), bots::Random(seed, 0));
  CompiledGame game = waiting_;
  Driver driver(game, bot, seed);
  if (game.rules().bandit.policy == PolicyKind::kGuidedCucb) {
    for (int turn = 0; turn < RecoveryRun::kShiftTurn; ++turn) driver.Play(before);
  } else {
    for (int turn = 0; turn < RecoveryRun::kShiftTurn; ++turn) bot.Step(before);
    driver.StartRecovery();
  }
  for (int turn = RecoveryRun::kShiftTurn; turn < RecoveryRun::kTurns; ++turn) {
    if (turn == RecoveryRun::kPolicyTurn) {
      // The driver holds references to `game` and `bot`, so it sees both being replaced. Until now
      // the game had no budget of distractions, so its policy has played no round.
      game = acting_;
      const bots::Playthrough history = bot.play();
      bot = bots::Bot(*world_, bots::MakeAgent(agent, reading), bots::Random(seed, 1));
      bot.play() = history;
      driver.StartRecovery();
    }
    observe(turn, driver.Play(after).placed, driver);
  }
}

RecoveryRun RecoveryStudy::Run(const bots::Scenario& scenario, bots::AgentKind agent,
                               bots::Reading reading, uint64_t seed, uint64_t trial) const {
  const bots::Preferences truth = bots::Favoring(world_->types().size(), scenario.to);
  RecoveryRun run;
  Play(scenario, agent, reading, SubSeed(seed, trial),
       [&](int turn, size_t placed, const Driver& driver) {
         const std::vector<double> model = driver.Preferences().shares;
         run.js_distance[turn - RecoveryRun::kShiftTurn] = JsDistance(model, truth);
         if (turn >= RecoveryRun::kPolicyTurn) {
           run.distractions[turn - RecoveryRun::kPolicyTurn] = placed;
         }
         if (turn == RecoveryRun::kTurns - 1) run.final_kl = KlDivergence(model, truth);
       });
  return run;
}

Naming RecoveryStudy::Name(const bots::Scenario& scenario, bots::AgentKind agent, uint64_t seed,
                           uint64_t trial) const {
  Naming naming;
  Play(scenario, agent, bots::Reading::kArgMax, SubSeed(seed, trial),
       [&](int turn, size_t placed, const Driver& driver) {
         const bool right = driver.Favorite() == scenario.to;
         if (turn < RecoveryRun::kPolicyTurn) {
           naming = Naming(right);
         } else {
           naming.AddTurn(placed, right);
         }
       });
  return naming;
}

}  // namespace playvane::lab
