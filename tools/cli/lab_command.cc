#include <cstdint>
#include <filesystem>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/text/quoting.h"
#include "base/try.h"
#include "tools/age/age.h"
#include "tools/cli/commands.h"
#include "tools/cli/log_argument.h"
#include "tools/lab/experiments.h"
#include "tools/lab/real/real.h"
#include "tools/speed/overload.h"
#include "tools/speed/speed.h"

namespace playvane {
namespace {

// Every trial's result is held in memory until the last has run.
constexpr size_t kMaxLabTrials = 10'000;
// The stories that estimates are judged on are held in memory: 6 KB for each of these.
constexpr size_t kMaxLabStories = 100'000;
constexpr unsigned kMaxLabThreads = 1'024;

using Experiment = std::function<absl::StatusOr<lab::Report>(const lab::Options&)>;

// Adds a subcommand that takes the flags common to experiments, and prints `run`'s report.
CLI::App* AddExperiment(CLI::App& lab, const std::string& name, const std::string& description,
                        Experiment run, const lab::Options& defaults = {}) {
  const auto options = std::make_shared<lab::Options>(defaults);
  const auto json = std::make_shared<bool>();
  CLI::App* command = AddCommand(lab, name, description, [options, json, run = std::move(run)] {
    PV_ASSIGN(const lab::Report report, run(*options));
    std::cout << (*json ? PrintableJson(lab::ReportJson(report))
                        : PrintableLines(lab::ReportText(report)));
    return absl::OkStatus();
  });
  command->add_option("--seed", options->seed, "The same seed gives the same report");
  command->add_option("--trials", options->trials, "Repeats of each case")
      ->check(CLI::Range(size_t{1}, kMaxLabTrials));
  command->add_option("--threads", options->threads, "0 is one for each core")
      ->check(CLI::Range(0U, kMaxLabThreads));
  command->add_flag("--json", *json, "Print JSON");
  return command;
}

// Adds an experiment that runs on a log, and sets `neutral_types` before `run`, which must own
// them.
CLI::App* AddLogExperiment(
    CLI::App& lab, const std::string& name, const std::string& description,
    std::function<absl::StatusOr<lab::Report>(const lab::Options&, const ActionLog&)> run,
    size_t trials, std::vector<std::string>& neutral_types) {
  const auto file = std::make_shared<LogArgument>();
  CLI::App* command =
      AddExperiment(lab, name, description,
                    [file, &neutral_types, run = std::move(run)](
                        const lab::Options& options) -> absl::StatusOr<lab::Report> {
                      PV_ASSIGN(const ActionLog log, file->ReadWhole("nothing was measured"));
                      neutral_types = file->neutral();
                      return run(options, log);
                    },
                    {.trials = trials});
  file->AddTo(*command);
  return command;
}

CLI::Option* AddDefaultsOnlyFlag(CLI::App& command, bool& defaults_only) {
  return command.add_flag("--defaults-only", defaults_only, "Skip the dissertation's tables");
}

void AddDetectionExperiment(CLI::App& lab) {
  const auto detection = std::make_shared<lab::DetectionOptions>();
  CLI::App* command = AddExperiment(
      lab, "detection",
      "Rerun the dissertation's Tables 3.1 and 3.2, and test the default detector",
      [detection](const lab::Options& options) { return lab::RunDetection(options, *detection); });
  command->add_flag_callback(
      "--sampling", [detection] { detection->reading = bots::Reading::kSampling; },
      "The exploration and novelty agents draw a type, and do not take the best");
  AddDefaultsOnlyFlag(*command, detection->defaults_only);
}

void AddRecoveryExperiment(CLI::App& lab) {
  const auto recovery = std::make_shared<lab::RecoveryOptions>();
  CLI::App* command = AddExperiment(
      lab, "recovery", "Rerun the dissertation's Tables 4.1 to 4.3, and race the default policy",
      [recovery](const lab::Options& options) { return lab::RunRecovery(options, *recovery); });
  CLI::Option* defaults_only = AddDefaultsOnlyFlag(*command, recovery->defaults_only);
  command->add_option("--plots", recovery->plots, "Write plots of distance by turn here, as SVG")
      ->type_name("DIR")
      ->excludes(defaults_only);
  CLI::Option* sampling =
      command
          ->add_flag_callback(
              "--sampling", [recovery] { recovery->reading = bots::Reading::kSampling; },
              "The exploration and novelty agents draw a type in Tables 4.1 to 4.3")
          ->excludes(defaults_only);
  command
      ->add_flag_callback(
          "--arg-max", [recovery] { recovery->reading = bots::Reading::kArgMax; },
          "They take the best type in those tables")
      ->excludes(sampling);
}

void AddLoopExperiment(CLI::App& lab) {
  const auto only = std::make_shared<std::string>();
  AddExperiment(lab, "loop", "Run detection and recovery together in random worlds, one a trial",
                [only](const lab::Options& options) {
                  const auto runs = [&](const char* part) {
                    return only->empty() || *only == part;
                  };
                  return lab::RunLoop(options, {runs("steady"), runs("story"),
                                                runs("shifts") || runs("oracle"), runs("oracle")});
                },
                {.trials = lab::kLoopTrials})
      ->add_option("--only", *only, "Run one part. oracle is shifts with the oracle beside it")
      ->check(CLI::IsMember({"steady", "story", "shifts", "oracle"}));
}

void AddAdaptExperiment(CLI::App& lab) {
  const auto adapt = std::make_shared<lab::AdaptOptions>();
  CLI::App* command = AddExperiment(
      lab, "adapt", "Rank content in games that adapt to their players, one world a trial",
      [adapt](const lab::Options& options) { return lab::RunAdapt(options, *adapt); },
      {.trials = lab::kAdaptTrials});
  command
      ->add_option_function<std::string>(
          "--only",
          [adapt](const std::string& part) {
            adapt->alike = part == "alike";
            adapt->lasting = part == "lasting";
            adapt->tiring = part == "tiring";
          },
          "Run one kind of content")
      ->check(CLI::IsMember({"alike", "lasting", "tiring"}));
  command->add_option("--vw", adapt->wabbit, "Compare with the vowpalwabbit package of this Python")
      ->check(CLI::ExistingFile);
}

void AddStoryExperiment(CLI::App& lab) {
  const auto story = std::make_shared<lab::StoryOptions>();
  CLI::App* command = AddExperiment(
      lab, "story", "Compare estimators of story satisfaction, after Roberts, Strong and Isbell",
      [story](const lab::Options& options) { return lab::RunStoryGrid(options, *story); },
      {.trials = lab::kStoryTrials});
  command->add_option("--stories", story->stories, "Stories in each sample")
      ->check(CLI::Range(size_t{10}, kMaxLabStories));
  command->add_option("--plots", story->plots, "Write actual and estimated curves here, as SVG")
      ->type_name("DIR");
}

void AddResampleExperiment(CLI::App& lab) {
  const auto resample = std::make_shared<lab::ResampleOptions>();
  CLI::App* command = AddLogExperiment(
      lab, "resample", "Apply the dissertation's resampling test to a log with a known shift",
      [resample](const lab::Options& options, const ActionLog& log) {
        return lab::RunResample(options, log, *resample);
      },
      lab::kResampleTrials, resample->neutral_types);
  const CLI::Validator count = CLI::Range(1, INT32_MAX).description("");
  command->add_option("--shift-at", resample->shift_at, "Each player's actions before the shift")
      ->required()
      ->default_str("")
      ->check(count);
  command->add_option("--after", resample->after, "How many after it to use. Default: all")
      ->check(count);
}

void AddSwapExperiment(CLI::App& lab) {
  using Players = lab::SwapOptions::Players;
  const auto swap = std::make_shared<lab::SwapOptions>();
  CLI::App* command = AddLogExperiment(
      lab, "swap", "Swap two types partway through stretches of a log, and count the swaps found",
      [swap](const lab::Options& options, const ActionLog& log) {
        return lab::RunSwap(options, log, *swap);
      },
      lab::kSwapTrials, swap->neutral_types);
  command->get_option("--trials")->description("Resamplings of the players, for the intervals");
  command->add_option("--target", swap->target, "The share of swaps that should be found")
      ->check(CLI::Range(0.0, 1.0));
  command
      ->add_option_function<std::string>(
          "--players",
          [swap](const std::string& half) {
            swap->players = half == "even" ? Players::kEven : Players::kOdd;
          },
          "Use half of the players, by a stable hash of their ids")
      ->check(CLI::IsMember({"even", "odd"}));
}

void AddRealExperiment(CLI::App& lab) {
  const auto neutral_types = std::make_shared<std::vector<std::string>>();
  AddLogExperiment(
      lab, "real", "Score the model on a log's held-out players, beside simple baselines",
      [neutral_types](const lab::Options& options, const ActionLog& log) {
        return lab::real::RunReal(options, log, *neutral_types);
      },
      lab::kSwapTrials, *neutral_types)
      ->get_option("--trials")
      ->description("Resamplings of the players, for the intervals");
}

// Adds an experiment on real servers, which fills in `speed` before it calls `run`.
CLI::App* AddServerExperiment(CLI::App& lab, const std::string& name,
                              const std::string& description,
                              const std::shared_ptr<speed::SpeedOptions>& speed,
                              const std::function<absl::StatusOr<lab::Report>()>& run) {
  CLI::App* command =
      AddExperiment(lab, name, description, [speed, run](const lab::Options& options) {
        speed->program = std::filesystem::read_symlink("/proc/self/exe");
        speed->seed = options.seed;
        return run();
      });
  command->remove_option(command->get_option("--trials"));
  command->remove_option(command->get_option("--threads"));
  command->get_option("--seed")->description("Seeds the players' choices");
  command->add_option("--dir", speed->directory, "Put the databases on this disk. Default: TMPDIR")
      ->check(CLI::ExistingDirectory);
  return command;
}

void AddOverloadExperiment(CLI::App& lab) {
  const auto speed = std::make_shared<speed::SpeedOptions>();
  const auto overload = std::make_shared<speed::OverloadOptions>();
  CLI::App* command =
      AddServerExperiment(lab, "overload", "Offer twice the sustainable load", speed,
                          [=] { return speed::RunOverload(*speed, *overload); });
  command->add_option("--seconds", overload->seconds, "For how long")
      ->check(CLI::Range(0.1, 86'400.0));
  command->add_option("--memory-mb", overload->memory_mb, "The cap on the server's memory")
      ->check(CLI::Range(256, 1'000'000));
  command->add_option("--sessions", overload->sessions, "Live at once")
      ->check(CLI::Range(256, 1'000'000));
}

void AddSpeedExperiment(CLI::App& lab) {
  const auto speed = std::make_shared<speed::SpeedOptions>();
  CLI::App* command =
      AddServerExperiment(lab, "speed", "Measure the server against Redis and an empty RPC", speed,
                          [speed] { return speed::RunSpeed(*speed); });
  command->add_option("--only", speed->only, "Run these workloads")
      ->delimiter(',')
      ->default_str("")
      ->check(CLI::IsMember(speed::WorkloadNames()));
  command->add_flag_callback(
      "--quick", [speed] { speed->sizes = speed::kQuickSizes; }, "Use smaller sizes");
}

void AddAgeExperiment(CLI::App& lab) {
  const auto speed = std::make_shared<speed::SpeedOptions>();
  const auto chosen = std::make_shared<age::AgeOptions>();
  CLI::App* command = AddServerExperiment(
      lab, "age", "Compare every call's cost on a year-old game and a young one", speed, [=] {
        chosen->program = chosen->program.empty()
                              ? speed->program
                              : std::filesystem::absolute(chosen->program).string();
        chosen->directory = speed->directory;
        chosen->seed = speed->seed;
        return age::RunAge(*chosen);
      });
  command->get_option("--seed")->description("Seeds the players' ids");
  command->add_option("--scale", chosen->scale, "The aged game's share of the full size")
      ->check(CLI::Range(0.0001, 10.0));
  command->add_option("--rounds", chosen->rounds, "Calls of each kind to each game")
      ->check(CLI::Range(1, age::kRounds));
  command->add_option("--only", chosen->only, "Time these RPCs")->delimiter(',');
  command->add_option("--store", chosen->stores, "Run on these stores")
      ->delimiter(',')
      ->check(CLI::IsMember(age::AgeOptions().stores));
  command->add_option("--program", chosen->program, "The playvane that serves. Default: this one")
      ->check(CLI::ExistingFile);
}

}  // namespace

void AddLabCommand(CLI::App& app) {
  CLI::App& lab = *app.add_subcommand("lab", "Run an experiment on the service's own methods");
  lab.require_subcommand(1);
  AddDetectionExperiment(lab);
  AddRecoveryExperiment(lab);
  AddLoopExperiment(lab);
  AddAdaptExperiment(lab);
  AddExperiment(lab, "realtime",
                "Model players whose event rates differ by 600 to 1, one world a trial",
                lab::RunRealtime, {.trials = lab::kRealtimeTrials});
  AddExperiment(lab, "holdout",
                "Simulate experiments, and count the effects that they invent or miss",
                lab::RunHoldout, {.trials = lab::kHoldoutTrials});
  AddStoryExperiment(lab);
  AddResampleExperiment(lab);
  AddSwapExperiment(lab);
  AddRealExperiment(lab);
  AddSpeedExperiment(lab);
  AddOverloadExperiment(lab);
  AddAgeExperiment(lab);
}

}  // namespace playvane
