// One run of the protocol in section 4.2.3 of Vinogradov (2024).
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "client/bots/agents.h"
#include "client/bots/scenario.h"
#include "playvane/v1/game.pb.h"
#include "tools/lab/driver.h"

namespace playvane::lab {

// The square root of the Jensen-Shannon divergence, with natural logarithms. Shares are above zero.
double JsDistance(std::span<const double> p, std::span<const double> q);
// KL(p || q), likewise.
double KlDivergence(std::span<const double> p, std::span<const double> q);

struct RecoveryRun {
  // Turns count from 0. The preference shifts on the first, and the policy acts from the second.
  static constexpr int kShiftTurn = 90;
  static constexpr int kPolicyTurn = 100;
  static constexpr int kTurns = 200;

  // From the served model to the new preferences, after each turn from kShiftTurn on.
  std::array<double, kTurns - kShiftTurn> js_distance{};
  double final_kl = 0;
  // In each round.
  std::array<uint8_t, kTurns - kPolicyTurn> distractions{};
};

// The town with one policy, set as in the study: one-turn rounds, and a recovery that never ends.
class RecoveryStudy {
 public:
  // Takes the policy, and CUCB's k, from `bandit`. InvalidArgument if the service would refuse it.
  static absl::StatusOr<RecoveryStudy> Create(const v1::BanditSettings& bandit);

  // The goal agent plays until kPolicyTurn, and then `agent` takes over. Runs with the same `seed`
  // and `trial` share that history, whatever their agent and policy. Thread-safe.
  RecoveryRun Run(const bots::Scenario& scenario, bots::AgentKind agent, bots::Reading reading,
                  uint64_t seed, uint64_t trial) const;

 private:
  RecoveryStudy(CompiledGame waiting, CompiledGame acting)
      : waiting_(std::move(waiting)), acting_(std::move(acting)) {}

  // Before kPolicyTurn, and from then on.
  CompiledGame waiting_;
  CompiledGame acting_;
};

}  // namespace playvane::lab
