#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/replay/action_log.h"
#include "client/replay/printable.h"
#include "tools/cli/commands.h"
#include "tools/lab/detection.h"
#include "tools/lab/recovery.h"
#include "tools/lab/resample.h"

namespace playvane {
namespace {

// Every trial's result is held in memory until the last has run.
constexpr size_t kMaxLabTrials = 10'000;
constexpr unsigned kMaxLabThreads = 1'024;

using Experiment = std::function<absl::StatusOr<lab::Report>(const lab::Options&)>;

// Adds a subcommand that takes the flags common to experiments, and prints `run`'s report.
CLI::App* AddExperiment(CLI::App& lab, const std::string& name, const std::string& description,
                        Experiment run, const lab::Options& defaults = {}) {
  const auto options = std::make_shared<lab::Options>(defaults);
  const auto json = std::make_shared<bool>();
  CLI::App* command = AddCommand(lab, name, description, [options, json, run = std::move(run)] {
    const absl::StatusOr<lab::Report> report = run(*options);
    if (report.ok()) std::cout << (*json ? lab::ReportJson : lab::ReportText)(*report);
    return report.status();
  });
  command->add_option("--seed", options->seed, "The same seed gives the same report");
  command->add_option("--trials", options->trials, "Repeats of each case")
      ->check(CLI::Range(size_t{1}, kMaxLabTrials));
  command->add_option("--threads", options->threads, "0 is one for each core")
      ->check(CLI::Range(0U, kMaxLabThreads));
  command->add_flag("--json", *json, "Print JSON");
  return command;
}

// The log that an experiment runs on.
class LogArgument {
 public:
  void AddTo(CLI::App& command) {
    command.add_option("file", path_, "The log, with one action in each row")
        ->required()
        ->check(CLI::ExistingFile.description(""));
    command.add_option("--column", columns_, "The column for a role, as in replay")
        ->type_name("ROLE=NAME")
        ->default_str("")
        ->allow_extra_args(false);
  }

  absl::StatusOr<ActionLog> Read() const {
    const absl::StatusOr<ColumnChoices> choices = ParseColumnChoices(columns_);
    if (!choices.ok()) return choices.status();
    std::ifstream file(path_, std::ios::binary);
    if (!file) return Fault(std::strerror(errno));
    absl::StatusOr<ActionLog> log = ReadActionLog(file, *choices);
    if (!log.ok()) return Fault(log.status().message());
    if (log->bad_rows > 0) {
      return Fault(absl::StrCat("bad rows (", log->bad_rows, ") would misnumber the actions\n  ",
                                absl::StrJoin(log->bad_row_examples, "\n  ")));
    }
    if (log->rows == 0) return Fault("it has a header and no rows");
    return log;
  }

 private:
  absl::Status Fault(absl::string_view cause) const {
    return absl::InvalidArgumentError(absl::StrCat(Printable(path_), ": ", cause));
  }

  std::string path_;
  std::vector<std::string> columns_;
};

void AddDetectionExperiment(CLI::App& lab) {
  const auto sampling = std::make_shared<bool>();
  AddExperiment(lab, "detection", "Rerun the dissertation's Tables 3.1 and 3.2",
                [sampling](const lab::Options& options) {
                  return lab::RunDetection(
                      options, *sampling ? bots::Reading::kSampling : bots::Reading::kArgMax);
                })
      ->add_flag("--sampling", *sampling,
                 "The exploration and novelty agents draw a type, and do not take the best");
}

void AddRecoveryExperiment(CLI::App& lab) {
  const auto recovery = std::make_shared<lab::RecoveryOptions>();
  CLI::App* command = AddExperiment(
      lab, "recovery", "Rerun the dissertation's Tables 4.1 to 4.3",
      [recovery](const lab::Options& options) { return lab::RunRecovery(options, *recovery); });
  command->add_option("--plots", recovery->plots, "Write plots of distance by turn here, as SVG")
      ->type_name("DIR");
  CLI::Option* sampling = command->add_flag_callback(
      "--sampling", [recovery] { recovery->reading = bots::Reading::kSampling; },
      "The exploration and novelty agents draw a type in every table");
  command
      ->add_flag_callback(
          "--arg-max", [recovery] { recovery->reading = bots::Reading::kArgMax; },
          "They take the best type in every table")
      ->excludes(sampling);
}

void AddResampleExperiment(CLI::App& lab) {
  const auto file = std::make_shared<LogArgument>();
  const auto resample = std::make_shared<lab::ResampleOptions>();
  CLI::App* command = AddExperiment(
      lab, "resample", "Apply the dissertation's resampling test to a log with a known shift",
      [file, resample](const lab::Options& options) -> absl::StatusOr<lab::Report> {
        const absl::StatusOr<ActionLog> log = file->Read();
        if (!log.ok()) return log.status();
        return lab::RunResample(options, *log, *resample);
      },
      {.trials = lab::kResampleTrials});
  file->AddTo(*command);
  const CLI::Validator count = CLI::Range(1, INT32_MAX).description("");
  command->add_option("--shift-at", resample->shift_at, "Each player's actions before the shift")
      ->required()
      ->default_str("")
      ->check(count);
  command->add_option("--after", resample->after, "How many after it to use. Default: all")
      ->check(count);
  command->add_option("--neutral", resample->neutral_types, "A type that is never a preference")
      ->type_name("TYPE")
      ->default_str("")
      ->allow_extra_args(false);
}

}  // namespace

void AddLabCommand(CLI::App& app) {
  CLI::App& lab = *app.add_subcommand("lab", "Run an experiment on the service's own methods");
  lab.require_subcommand(1);
  AddDetectionExperiment(lab);
  AddRecoveryExperiment(lab);
  AddResampleExperiment(lab);
}

}  // namespace playvane
