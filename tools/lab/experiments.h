// The experiments of `playvane lab` that need no server, with the options of each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/bots/agents.h"
#include "client/logs/action_log.h"
#include "tools/lab/report.h"
#include "tools/lab/trials.h"

namespace playvane::lab {

struct DetectionOptions {
  bots::Reading reading = bots::Reading::kArgMax;
  // Leaves out the published tables, which take most of the time.
  bool defaults_only = false;
};

// Tables 3.1 and 3.2 of Vinogradov (2024), and then the default detector: each agent plays each of
// the town's 45 scenarios `options.trials` times, and every detector watches the same runs.
absl::StatusOr<Report> RunDetection(const Options& options, const DetectionOptions& detection);

// The second part of RunDetection: the default detector, with and without a profile, beside the
// shift score. The targets are for the arg max reading, so the other gets none.
absl::Status AddDefaultDetection(const Options& options, bots::Reading reading, Report& report);

// A trial of RunRealtime is one world, with its own players and profiles.
inline constexpr size_t kRealtimeTrials = 18;

// Models players of real-time worlds, whose event rates differ by 600 to 1. See
// docs/results/real-time-results.md.
absl::StatusOr<Report> RunRealtime(const Options& options);

// A trial of RunHoldout is one game, with a holdout that is set late, changed and ended.
inline constexpr size_t kHoldoutTrials = 1'000;

// Counts the effects that summaries invent or miss. See docs/operate/experiments.md.
absl::StatusOr<Report> RunHoldout(const Options& options);

// Vinogradov (2024) draws this many traces with a shift, and as many without.
inline constexpr size_t kResampleTrials = 20;

struct ResampleOptions {
  // How many actions each player made before the shift.
  size_t shift_at = 0;
  // How many of each player's actions after the shift are used. All of them if unset.
  std::optional<size_t> after;
  // Types of the log that are never a preference.
  std::vector<std::string> neutral_types;
};

// The test of Vinogradov (2024), section 5.3.3, with that section's tuning. It pools all players'
// actions from before the shift, and from after it, and shows each detector traces drawn from the
// pools. InvalidArgument if no player gets past the shift, a neutral type is not in the log, or the
// service would refuse the log's types.
absl::StatusOr<Report> RunResample(const Options& options, const ActionLog& log,
                                   const ResampleOptions& resample);

// A trial of RunSwap is one resampling of the players, for the intervals.
inline constexpr size_t kSwapTrials = 1'000;

struct SwapOptions {
  // By the parity of a stable hash of the player's id, so that one half can be kept from tuning.
  enum class Players : uint8_t { kAll, kEven, kOdd };

  Players players = Players::kAll;
  // The share of swaps that the default should find with a profile.
  double target = 0.95;
  // Types of the log that are never a preference.
  std::vector<std::string> neutral_types;
};

// Tests the detectors on a log with no labelled shifts, by making some: see swap_stretches.h. Every
// player is judged with a profile and a threshold that were fitted to others. InvalidArgument if
// fewer than two players have a stretch, a neutral type is not in the log, or the service would
// refuse the log's types.
absl::StatusOr<Report> RunSwap(const Options& options, const ActionLog& log,
                               const SwapOptions& swap);

struct RecoveryOptions {
  // If unset, the closest to the published: sampling, but arg max for the exploration agent in
  // Tables 4.2 and 4.3.
  std::optional<bots::Reading> reading;
  // A directory for the plots, created if need be. Empty for no plots.
  std::string plots;
  // Leaves out the published tables and their plots.
  bool defaults_only = false;
};

// Tables 4.1 to 4.3 of Vinogradov (2024): each agent meets each policy in each of the town's 20
// shifts, `options.trials` times. Then AddRace. Fails before any trial if the plots'
// directory cannot be made.
absl::StatusOr<Report> RunRecovery(const Options& options, const RecoveryOptions& recovery);

// Adds a race to name the new favourite, after a shift from a type of the environment to a missing
// one, between the default and each published policy that places at most two distractions a round.
// The agents take the arg max, and play in the town and in worlds like it with 12 types.
absl::Status AddRace(const Options& options, Report& report);

// A trial of RunLoop is one world, with its own players and profile.
inline constexpr size_t kLoopTrials = 24;

// Which parts to run. A part's figures do not depend on the others.
struct LoopParts {
  bool steady = true;
  bool story = true;
  bool shifts = true;
  // Adds the oracle to `shifts`, where it takes longer than any other method.
  bool oracle = true;
};

// The whole loop of detection and recovery, in random worlds. See docs/results/defaults.md.
absl::StatusOr<Report> RunLoop(const Options& options, const LoopParts& parts = {});

// RunLoop's `story` part: false alarms in games whose story dictates long runs of one action. Each
// trial is one story.
absl::Status AddStoryAlarms(const Options& options, Report& report);

// A trial of RunAdapt is one world, with its own players and profile.
inline constexpr size_t kAdaptTrials = 12;

// Which parts to run. A part's figures do not depend on the others.
struct AdaptOptions {
  bool alike = true;
  bool lasting = true;
  bool tiring = true;
  // A Python interpreter that has the vowpalwabbit package. Empty leaves that baseline out.
  std::string wabbit;
};

// Games that fill each scene with ranked content. See docs/results/ranking.md. FailedPrecondition
// if Vowpal Wabbit cannot be run.
absl::StatusOr<Report> RunAdapt(const Options& options, const AdaptOptions& parts);

inline constexpr size_t kStoryTrials = 20;

struct StoryOptions {
  // In each sample. At least 10, since the default is also ranked on a tenth of them.
  size_t stories = 5000;
  // The directory for plots. Empty writes none.
  std::string plots;
};

// The experiment of Roberts, Strong and Isbell (2007): can a player's satisfaction with a managed
// story be told from the author's features? Each trial gives the estimators new stories of every
// player in every world.
absl::StatusOr<Report> RunStoryGrid(const Options& options, const StoryOptions& story);

// Two parts of RunStoryGrid, on how quickly the default estimator learns. In the first, a player
// changes from the author's weights to others. In the second, a newcomer has few stories, in a
// population whose members have one each.
Table ForgettingTable(const Options& options);
Table BorrowingTable(const Options& options);

}  // namespace playvane::lab
