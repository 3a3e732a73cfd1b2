// `playvane game summary`.
#include <iostream>
#include <limits>
#include <memory>

#include "absl/time/clock.h"
#include "base/try.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/console/summary_text.h"
#include "tools/console/typed_names.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

struct SummaryFlags {
  ConsoleOptions options;
  v1::GetSummaryRequest request;
  TypedSpan span;
};

absl::Status PrintSummary(const SummaryFlags& flags) {
  v1::GetSummaryRequest request = flags.request;
  PV_ASSIGN(const v1::DateRange range, flags.span.Range(absl::Now()));
  request.set_since(range.since());
  request.set_until(range.until());
  Console console(flags.options);
  PV_ASSIGN(auto summary, console.Call<v1::GetSummaryResponse>("GetSummary", request));
  if (!request.label().empty() && flags.span.empty()) {
    // Tallies have a label's favourites only by the day.
    v1::GetStylesRequest labelled;
    labelled.set_label(request.label());
    PV_ASSIGN(const auto styles, console.Call<v1::GetStylesResponse>("GetStyles", labelled));
    *summary.mutable_favorites() = styles.favorites();
  }
  const std::string hint =
      summary.totals().sessions() == 0 ? LabelHint(console, request.label()) : "";
  if (flags.options.json) std::cout << MessageJson(summary);
  // Tables of zeros would bury the hint.
  if (!flags.options.json && hint.empty()) std::cout << SummaryText(request, summary);
  std::cerr << hint;
  return absl::OkStatus();
}

void AddSummaryFlags(CLI::App& command, v1::GetSummaryRequest& request) {
  AddLabelFlag(command, *request.mutable_label());
  command.add_flag_callback(
      "--by-day", [&request] { request.set_by_day(true); }, "Add each day's counts and favourites");
  command
      .add_option_function<uint32_t>(
          "--experiment", [&request](uint32_t number) { request.set_experiment(number); },
          "The experiment to show. By default the latest with a holdout")
      ->type_name("NUMBER")
      ->check(CLI::Range(1U, std::numeric_limits<uint32_t>::max()).description(""));
  AddShareFlag(command, "--effect", "Say when an effect of this size would show. By default 5%",
               [&request](double share) {
                 if (share == 0)
                   throw CLI::ValidationError("--effect",
                                              "give a size above 0, such as 5% or 0.05");
                 request.set_effect(share);
               });
}

}  // namespace

void AddGameSummaryCommand(CLI::App& game) {
  const auto flags = std::make_shared<SummaryFlags>();
  CLI::App& command = *AddCommand(game, "summary", "Sum up how a game is played",
                                  [flags] { return PrintSummary(*flags); });
  AddGameArgument(command, flags->options);
  command.add_flag("--json", flags->options.json, "Print JSON");
  AddSpanFlags(command, "the days", flags->span);
  AddSummaryFlags(command, flags->request);
}

}  // namespace playvane
