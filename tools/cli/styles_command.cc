// `playvane styles`.
#include <iostream>
#include <memory>

#include "absl/time/clock.h"
#include "base/try.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/console/list_text.h"
#include "tools/console/typed_names.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

struct StylesFlags {
  ConsoleOptions options;
  std::string label;
  TypedSpan span;
};

absl::Status PrintStyles(const StylesFlags& flags) {
  PV_ASSIGN(const v1::DateRange range, flags.span.Range(absl::Now()));
  v1::GetStylesRequest request;
  request.set_label(flags.label);
  request.set_since(range.since());
  request.set_until(range.until());
  Console console(flags.options);
  PV_ASSIGN(const auto styles, console.Call<v1::GetStylesResponse>("GetStyles", request));
  std::cout << (flags.options.json ? MessageJson(styles) : StylesText(styles));
  if (styles.players() == 0) std::cerr << LabelHint(console, flags.label);
  return absl::OkStatus();
}

}  // namespace

void AddStylesCommand(CLI::App& app) {
  const auto flags = std::make_shared<StylesFlags>();
  CLI::App& command =
      *AddCommand(app, "styles", "Count a game's kinds of player, and the shifts between them",
                  [flags] { return PrintStyles(*flags); });
  AddGameArgument(command, flags->options);
  command.add_flag("--json", flags->options.json, "Print JSON");
  AddSpanFlags(command, "the players and shifts of the days", flags->span);
  AddLabelFlag(command, flags->label);
}

}  // namespace playvane
