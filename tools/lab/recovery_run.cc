#include "tools/lab/recovery_run.h"

#include <algorithm>
#include <cmath>

#include "client/bots/game_definition.h"
#include "client/bots/town.h"
#include "server/model/random.h"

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

absl::StatusOr<RecoveryStudy> RecoveryStudy::Create(const v1::BanditSettings& bandit) {
  v1::Game game = bots::DefineGame(bots::Town(), "town");
  v1::BanditSettings& settings = *game.mutable_bandit();
  settings = bandit;
  settings.set_round(v1::ROUND_TURN);
  settings.set_run_to_budget(true);
  settings.set_max_actions(RecoveryRun::kTurns);
  settings.set_per_recovery(RecoveryRun::kTurns * game.action_types_size());
  absl::StatusOr<CompiledGame> acting = CompiledGame::Create(game);
  if (!acting.ok()) return acting.status();
  settings.set_per_recovery(0);
  absl::StatusOr<CompiledGame> waiting = CompiledGame::Create(game);
  if (!waiting.ok()) return waiting.status();
  return RecoveryStudy(*std::move(waiting), *std::move(acting));
}

RecoveryRun RecoveryStudy::Run(const bots::Scenario& scenario, bots::AgentKind agent,
                               bots::Reading reading, uint64_t seed, uint64_t trial) const {
  const bots::World& town = bots::Town();
  const bots::Preferences before = bots::Favoring(town.types().size(), scenario.from);
  const bots::Preferences after = bots::Favoring(town.types().size(), scenario.to);
  const uint64_t trial_seed = SubSeed(seed, trial);
  bots::Bot bot(town, bots::MakeAgent(bots::AgentKind::kGoal), bots::Random(trial_seed, 0));
  for (int turn = 0; turn < RecoveryRun::kShiftTurn; ++turn) bot.Step(before);

  CompiledGame game = waiting_;
  Driver driver(game, bot, trial_seed);
  driver.StartRecovery();
  RecoveryRun run;
  for (int turn = RecoveryRun::kShiftTurn; turn < RecoveryRun::kTurns; ++turn) {
    if (turn == RecoveryRun::kPolicyTurn) {
      // With no budget no round was played. The driver sees both changes through its references.
      game = acting_;
      const bots::Playthrough history = bot.play();
      bot = bots::Bot(town, bots::MakeAgent(agent, reading), bots::Random(trial_seed, 1));
      bot.play() = history;
    }
    const size_t placed = driver.Play(after).placed;
    if (turn >= RecoveryRun::kPolicyTurn)
      run.distractions[turn - RecoveryRun::kPolicyTurn] = placed;
    run.js_distance[turn - RecoveryRun::kShiftTurn] = JsDistance(driver.Preferences(), after);
  }
  run.final_kl = KlDivergence(driver.Preferences(), after);
  return run;
}

}  // namespace playvane::lab
