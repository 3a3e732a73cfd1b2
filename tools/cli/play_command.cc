#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/adventure/definition.h"
#include "client/adventure/play.h"
#include "client/bots/preferences.h"
#include "server/api/server.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/console/words.h"
#include "tools/lab/plot.h"
#include "tools/lab/recovery/recovery_run.h"
#include "tools/process/temp_dir.h"

namespace playvane {
namespace {

struct PlayFlags {
  Endpoint server;
  std::string player;
  std::optional<std::string> bot;
  std::string out;
  bool print_game = false;
  adventure::PlayOptions options;
};

absl::Status ReadBotStyles(const std::string& text, adventure::PlayOptions& options) {
  const std::vector<std::string> names = absl::StrSplit(text, absl::MaxSplits(':', 1));
  const std::optional<int> first = adventure::StyleIndex(names.front());
  const std::optional<int> second = adventure::StyleIndex(names.back());
  if (!first || !second) {
    return absl::InvalidArgumentError(absl::StrCat("--bot takes STYLE or STYLE:STYLE, from ",
                                                   absl::StrJoin(adventure::kStyles, ", ")));
  }
  options.bot = true;
  options.first_style = *first;
  options.second_style = *second;
  return absl::OkStatus();
}

// One panel of Figure 5.6 of Vinogradov (2024). The model is the add-one counts of the actions
// after turn `from`.
lab::Plot StudyDistances(const std::vector<adventure::Turn>& turns, int from) {
  using adventure::kStyles;
  lab::Plot plot{
      .title = absl::StrCat("Counted from turn ", from, " (switch at ", adventure::kStudySwitchTurn,
                            ", distractions from ", adventure::kStudyDistractionTurn, ")"),
      .x_label = "Turn",
      .y_label = "Jensen-Shannon distance",
      .first_x = from};
  for (const char* style : kStyles) plot.lines.push_back({absl::StrCat("vs. ", style)});
  std::vector<double> counts(kStyles.size(), 1);
  double total = kStyles.size();
  const auto measure = [&] {
    std::vector<double> model = counts;
    for (double& share : model) share /= total;
    for (size_t i = 0; i < kStyles.size(); ++i) {
      plot.lines[i].values.push_back(
          lab::JsDistance(model, bots::Favoring(kStyles.size(), static_cast<int>(i))));
    }
  };
  measure();
  for (size_t turn = from; turn < turns.size(); ++turn) {
    if (const std::optional<int> style = adventure::StyleIndex(turns[turn].type)) {
      ++counts[*style];
      ++total;
    }
    measure();
  }
  return plot;
}

absl::Status SaveStudy(const adventure::Adventure& game, const PlayFlags& flags) {
  std::vector<std::pair<std::string, std::string>> files = {
      {"trace.csv", adventure::TraceCsv(flags.player, game.turns())}};
  for (const int from : {0, adventure::kStudySwitchTurn, adventure::kStudyDistractionTurn}) {
    if (from >= game.turn()) break;
    files.emplace_back(absl::StrCat("distance-from-", from, ".svg"),
                       lab::RenderSvg(StudyDistances(game.turns(), from)));
  }
  std::cout << "\nRooms where the game chose the distractions, as no recovery was on: "
            << game.rotated_rooms() << '\n';
  for (const auto& [name, contents] : files) {
    const std::string path = std::filesystem::path(flags.out) / name;
    std::ofstream file(path);
    file << contents;
    file.close();
    if (!file) return absl::DataLossError("cannot write " + path);
    std::cout << "Saved " << Printable(path) << '\n';
  }
  return absl::OkStatus();
}

// Runs before play, so that nobody plays a study that cannot be saved.
absl::Status MakeStudyFolder(const std::string& path) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("cannot create the folder ", path, ": ",
                                                 error ? error.message() : "it exists",
                                                 ". Name a new one with --out"));
}

absl::Status PlayOnServer(const adventure::Content& content, const PlayFlags& flags) {
  const bool study = flags.options.study;
  absl::Status defined = adventure::DefineIfAbsent(content, study, flags.server);
  if (absl::IsUnavailable(defined) || absl::IsDeadlineExceeded(defined)) {
    std::cerr << "playvane: playing without the server: " << defined.message() << '\n';
  } else if (!defined.ok()) {
    return defined;
  }
  if (study) {
    PV_TRY(MakeStudyFolder(flags.out));
  }
  sdk::Client client({.game = adventure::GameId(study)}, flags.server.Connect());
  absl::Status saved;
  {
    adventure::ServiceLink link(client, flags.player);
    adventure::Adventure game(content, link, study);
    adventure::Play(game, flags.options, std::cin, std::cout);
    if (study) saved = SaveStudy(game, flags);
  }
  client.Shutdown(std::chrono::seconds(1));
  const sdk::Stats stats = client.stats();
  if (const uint64_t missing = stats.dropped + stats.rejected; missing > 0) {
    std::cerr << "playvane: " << missing << " events were not stored\n";
  }
  return saved;
}

absl::Status RunPlay(PlayFlags flags) {
  if (flags.bot) {
    PV_TRY(ReadBotStyles(*flags.bot, flags.options));
  }
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const std::string stamp = absl::StrCat(now / std::chrono::milliseconds(1));
  if (flags.player.empty()) flags.player = "player-" + stamp;
  if (flags.out.empty()) flags.out = "study-" + stamp;
  PV_ASSIGN(const adventure::Content content, adventure::BuiltInContent());
  if (flags.print_game) {
    std::cout << MessageJson(adventure::Definition(content, flags.options.study));
    return absl::OkStatus();
  }
  if (!flags.server.address.empty()) return PlayOnServer(content, flags);

  const TempDir directory;
  PV_ASSIGN(const std::unique_ptr<Server> server,
            Server::Start({.database = directory.Path("play.db"),
                           .grpc_address = "127.0.0.1:0",
                           .http_address = "127.0.0.1:0"}));
  // A key in the environment is for some other server.
  flags.server = Endpoint(server->grpc_address());
  std::cout << "Dashboard, while you play: http://" << server->http_address() << "/\n\n";
  return PlayOnServer(content, flags);
}

}  // namespace

void AddPlayCommand(CLI::App& app) {
  const auto flags = std::make_shared<PlayFlags>();
  CLI::App* command = AddCommand(app, "play", "Play a text adventure that notices how you play",
                                 [flags] { return RunPlay(*flags); });
  AddServerFlags(*command, flags->server);
  flags->server.address.clear();
  command->get_option("--server")
      ->description("A server's gRPC address or URL. By default the game starts its own")
      ->default_str("");
  command->add_option("--player", flags->player, "The player's id. By default a new one");
  CLI::Option* bot =
      command->add_option("--bot", flags->bot, "Let a bot play, switching to the second style")
          ->type_name("STYLE[:STYLE]");
  CLI::Option* study = command->add_flag("--study", flags->options.study,
                                         "Run the 75-turn study, and save its trace and plots");
  command->add_option("--turns", flags->options.bot_turns, "How long the bot plays")
      ->check(CLI::Range(1, 100'000))
      ->needs(bot)
      ->excludes(study);
  command->add_option("--seed", flags->options.seed, "Seeds the bot's choices")->needs(bot);
  command->add_option("--out", flags->out, "A new folder for the study. By default study-TIME")
      ->type_name("DIR")
      ->needs(study);
  command->add_flag("--print-game", flags->print_game,
                    "Only print the game's definition, for `game put`");
}

}  // namespace playvane
