#include <filesystem>
#include <future>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/logs/log_game.h"
#include "google/protobuf/util/json_util.h"
#include "server/dashboard/report_page.h"
#include "tools/analyze/analysis.h"
#include "tools/analyze/analysis_text.h"
#include "tools/analyze/comparison.h"
#include "tools/analyze/prediction/held_out.h"
#include "tools/analyze/report/report.h"
#include "tools/cli/commands.h"
#include "tools/cli/log_argument.h"
#include "tools/console/game_file.h"
#include "tools/console/safe_output.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

struct AnalyzeFlags {
  LogArgument log;
  bool json = false;
  std::string report;
  std::string game_out;
  std::string game;
  std::string compare;
};

// With every field, so that a reader need not know that an absent one is zero.
std::string FullJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string json;
  google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

absl::Status CheckNoInputIsOutput(const AnalyzeFlags& flags, std::vector<std::string> inputs) {
  inputs.insert(inputs.end(), {flags.game, flags.compare});
  for (const std::string& input : inputs) {
    for (const std::string& output : {flags.report, flags.game_out}) {
      if (std::error_code error; !std::filesystem::equivalent(output, input, error)) continue;
      return absl::InvalidArgumentError(absl::StrCat(output, " is an input, and is not replaced"));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::PutGameRequest> ReadGameIfNamed(const std::string& path) {
  return path.empty() ? v1::PutGameRequest() : ReadGameFile(path);
}

absl::StatusOr<std::unique_ptr<LogModel>> ModelFor(const ActionLog& log, const std::string& path,
                                                   const v1::PutGameRequest& definition) {
  absl::StatusOr<std::unique_ptr<LogModel>> model = LogModel::Build(log, definition);
  if (model.ok() || path.empty()) return model;
  return absl::Status(model.status().code(), absl::StrCat(path, ": ", model.status().message()));
}

absl::Status Analyze(const AnalyzeFlags& flags) {
  // Whatever can fail quickly does so before the logs are read.
  SafeOutput report;
  SafeOutput game_out;
  PV_ASSIGN(v1::PutGameRequest definition, ReadGameIfNamed(flags.game));
  PV_ASSIGN(const v1::PutGameRequest other, ReadGameIfNamed(flags.compare));
  if (!flags.report.empty()) PV_TRY(report.Open(flags.report));
  if (!flags.game_out.empty()) PV_TRY(game_out.Open(flags.game_out));

  PV_ASSIGN(const ActionLog log, flags.log.Read());
  PV_TRY(CheckNoInputIsOutput(flags, flags.log.paths()));
  if (flags.game.empty()) {
    PV_ASSIGN(*definition.mutable_game(), GameOfLog(log, flags.log.neutral()));
    // Its distractions are placeholders, which no game could place.
    definition.mutable_game()->mutable_rollout()->set_shadow(true);
  }
  // A fit keeps only one core busy, so this one runs beside the model's.
  auto prediction =
      std::async(std::launch::async, PredictHeldOut, std::cref(log), definition.game());
  PV_ASSIGN(const auto model, ModelFor(log, flags.game, definition));
  const Verdicts verdicts = JudgePlayers(*model, "Analysing");
  analysis::v1::Analysis analysis = Summarize(*model, verdicts);
  std::unique_ptr<LogModel> second;
  if (!flags.compare.empty()) {
    PV_ASSIGN(second, ModelFor(log, flags.compare, InTermsOf(definition, other)));
    *analysis.mutable_comparison() =
        Compare(*model, verdicts, *second, JudgePlayers(*second, "Comparing"));
    analysis.mutable_comparison()->set_file(Printable(flags.compare));
  }
  if (const auto scores = prediction.get()) *analysis.mutable_prediction() = *scores;

  if (!flags.game_out.empty()) {
    if (model->edition().profile().version() != 0) {
      *definition.mutable_profile() = model->edition().profile();
    }
    PV_TRY(game_out.CommitText(MessageJson(definition)));
  }
  if (!flags.report.empty()) {
    PV_TRY(report.CommitText(ReportPage(FullJson(ReportOf(*model, second.get(), analysis)))));
  }
  if (flags.json) std::cerr << PrintableLines(BadRowsText(analysis));
  std::cout << (flags.json ? PrintableJson(FullJson(analysis)) + "\n"
                           : PrintableLines(AnalysisText(analysis)))
            << std::flush;
  return std::cout ? absl::OkStatus() : absl::UnavailableError("cannot write the results");
}

}  // namespace

void AddAnalyzeCommand(CLI::App& app) {
  const auto flags = std::make_shared<AnalyzeFlags>();
  CLI::App* command = AddCommand(app, "analyze", "Find the shifts in logs, with no server",
                                 [flags] { return Analyze(*flags); });
  flags->log.AddTo(*command);
  command->add_flag("--json", flags->json, "Print JSON");
  const auto add_file = [&](const char* name, std::string& path, const char* description) {
    return command->add_option(name, path, description)->type_name("FILE");
  };
  add_file("--report", flags->report, "Write a self-contained HTML page");
  add_file("--game-out", flags->game_out, "Write the definition and profile, for `game put`");
  add_file("--game", flags->game, "Use this definition, and its profile if it has one")
      ->excludes("--neutral");
  add_file("--compare", flags->compare, "Show what this second definition would have changed");
}

}  // namespace playvane
