#include "client/adventure/play.h"

#include <istream>
#include <ostream>

#include "absl/strings/str_cat.h"
#include "base/text/csv_cell.h"
#include "client/adventure/screens.h"
#include "client/adventure/typist.h"

namespace playvane::adventure {
namespace {

std::string Outcome(Adventure& game, const Command& command, bool study) {
  const Room* room = &game.room();
  const size_t things = game.in_view().size();
  const std::string belief = BeliefLine(game);
  const std::string hints = HintsScreen(game);
  const std::string story = game.Act(command);

  const bool moved = room != &game.room();
  std::string out = moved ? RoomScreen(game) : Wrapped(story);
  if (!moved && hints != HintsScreen(game)) out += HintsScreen(game);
  if (!moved && things != game.in_view().size()) out += ChoicesScreen(game);
  // The study's players were not told of the model.
  if (study) return out;
  if (moved || belief != BeliefLine(game)) out += PanelScreen(game);
  return out;
}

std::string Answer(Adventure& game, const Command& command, bool study) {
  switch (command.kind) {
    case Command::Kind::kLook:
      return RoomScreen(game);
    case Command::Kind::kMap:
      return MapScreen(game);
    case Command::Kind::kQuests:
      return QuestScreen(game);
    case Command::Kind::kPanel:
      return PanelScreen(game);
    case Command::Kind::kHelp:
      return HelpScreen(game.content());
    default:
      return Outcome(game, command, study);
  }
}

}  // namespace

void Play(Adventure& game, const PlayOptions& options, std::istream& in, std::ostream& out) {
  const Content& content = game.content();
  out << content.title << "\n\n"
      << Wrapped(content.intro + " Type \"help\" for the commands.") << '\n'
      << RefusalScreen(game) << QuestScreen(game) << '\n'
      << RoomScreen(game);
  if (!options.study) out << PanelScreen(game);

  const bool directed = options.study || options.bot;
  const int end_turn = options.study ? kStudyEndTurn : options.bot_turns;
  const int switch_turn = options.study ? kStudySwitchTurn : end_turn / 2;
  Typist typist(options.seed);
  int announced = -1;
  while (!directed || game.turn() < end_turn) {
    const int style = game.turn() < switch_turn ? options.first_style : options.second_style;
    if (directed && style != announced) {
      out << '\n'
          << Wrapped(absl::StrCat("*** From now on, prefer ", kStyles[style], ". ",
                                  content.styles[style].about, " If there is none, move on. ***"));
      announced = style;
    }
    out << '\n' << game.turn() + 1 << "> " << std::flush;
    std::string line;
    if (options.bot) {
      line = typist.NextLine(game, style);
      out << line << '\n';
    } else if (!std::getline(in, line)) {
      break;
    }
    const Command command = Parse(line, content.styles, game.in_view());
    if (command.kind == Command::Kind::kQuit) break;
    out << Answer(game, command, options.study);
  }
  out << "\nThe game ends after " << game.turn() << " turns.\n" << PanelScreen(game) << std::flush;
}

std::string TraceCsv(const std::string& player_id, const std::vector<Turn>& turns) {
  std::string csv = "player,seq,action,location,distraction\n";
  int seq = 0;
  for (const Turn& turn : turns) {
    absl::StrAppend(&csv, CsvTextCell(player_id), ",", ++seq, ",", turn.type, ",",
                    CsvTextCell(turn.room), ",", CsvTextCell(turn.distraction), "\n");
  }
  return csv;
}

}  // namespace playvane::adventure
