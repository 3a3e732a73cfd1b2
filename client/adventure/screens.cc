#include "client/adventure/screens.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text/quoting.h"

namespace playvane::adventure {
namespace {

constexpr size_t kColumns = 78;
constexpr int kBarColumns = 30;
// Six cells and the passages between them fill a line.
constexpr int kCellLetters = 9;

const char* PhaseWords(sdk::Phase phase) {
  switch (phase) {
    case sdk::Phase::kLearning:
      return "learning your style";
    case sdk::Phase::kWatching:
      return "watching for a change";
    case sdk::Phase::kRecovering:
      return "recovering (you seem to want something else)";
    default:
      return "waiting";
  }
}

std::string MapCell(const Adventure& game, const Room* room) {
  if (room == nullptr) return std::string(kCellLetters + 2, ' ');
  const std::string name = game.visits(*room) > 0 ? room->name : "    ?";
  const bool here = room == &game.room();
  return absl::StrFormat("[%-*.*s]", kCellLetters, kCellLetters, here ? "@" + name : name);
}

}  // namespace

std::string Wrapped(const std::string& text) {
  std::string out;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    size_t column = 0;
    for (const absl::string_view word : absl::StrSplit(line, ' ', absl::SkipEmpty())) {
      if (column > 0) {
        const bool fits = column + 1 + word.size() <= kColumns;
        out += fits ? ' ' : '\n';
        column = fits ? column + 1 : 0;
      }
      absl::StrAppend(&out, word);
      column += word.size();
    }
    out += '\n';
  }
  return out;
}

std::string RoomScreen(const Adventure& game) {
  const Room& room = game.room();
  std::string text = room.text;
  for (const Thing* thing : game.in_view()) absl::StrAppend(&text, " ", thing->text);
  return absl::StrCat("== ", room.name, ", ", room.region, " ==\n", Wrapped(text),
                      HintsScreen(game), ChoicesScreen(game));
}

std::string HintsScreen(const Adventure& game) {
  std::string out;
  for (const QuestStep* step : game.plotline().Open()) {
    if (!game.plotline().hinted(*step)) continue;
    const std::string way = game.content().WayTo(game.room(), step->room);
    out += Wrapped(way.empty() ? absl::StrCat("* The ", step->thing, " catches your eye.")
                               : absl::StrCat("* Rumour has it that the way to the ", step->thing,
                                              " is ", way, "."));
  }
  return out;
}

std::string ChoicesScreen(const Adventure& game) {
  std::string out;
  int number = 0;
  for (const Thing* thing : game.in_view()) {
    absl::StrAppend(&out, "  ", ++number, ". ", thing->verb, ": ", thing->name, "\n");
  }
  return absl::StrCat(out, "  Exits: ", absl::StrJoin(game.room().exits, ", "), "\n");
}

std::string MapScreen(const Adventure& game) {
  const Content& content = game.content();
  std::string out;
  for (int y = 0; y < kGridSide; ++y) {
    std::string below;
    for (int x = 0; x < kGridSide; ++x) {
      const Room* room = content.RoomAt(x, y);
      const auto opens = [&](const char* exit) {
        return room != nullptr && content.Beyond(*room, exit) != nullptr;
      };
      absl::StrAppend(&out, MapCell(game, room), opens("east") ? "--" : "  ");
      below += opens("south") ? "     |       " : "             ";
    }
    absl::StrAppend(&out, "\n", below, "\n");
  }
  return out + "@ is you, and ? is a place that you have not seen. North is up.\n";
}

std::string QuestScreen(const Adventure& game) {
  std::string out;
  for (size_t i = 0; i < game.content().quests.size(); ++i) {
    const Quest& quest = game.content().quests[i];
    const size_t done = game.plotline().steps_done(i);
    out += Wrapped(absl::StrCat(
        "* ", quest.name, " (", done, " of ", quest.steps.size(), "). ",
        done == quest.steps.size() ? quest.ending : quest.intro + " " + quest.steps[done].hint));
  }
  if (game.plotline().QuestsComplete()) {
    for (const QuestStep* ending : game.plotline().Open()) out += Wrapped("* " + ending->hint);
  }
  return out;
}

std::string HelpScreen(const Content& content) {
  std::string out = Wrapped(
      "Move with north, east, south and west, or n, e, s and w. Use a thing by its number, its "
      "name, or a verb of its style:");
  for (const Style& style : content.styles) {
    absl::StrAppendFormat(&out, "  %-10s %s\n  %-10s %s\n", style.name, style.about, "",
                          absl::StrJoin(style.verbs, " "));
  }
  return out + "These take no turn: look, map, quests, panel, help, quit.\n";
}

std::string RefusalScreen(const Adventure& game) {
  const std::string& refusal = game.link().rank_refusal();
  if (refusal.empty()) return "";
  return Wrapped(
             absl::StrCat("Rooms will not follow your taste, since ", Printable(refusal),
                          ". On a server newer than 0.1.2, this replaces the game's definition, "
                          "and any settings that you changed, with one that has content:")) +
         "  playvane play --print-game > adventure.json\n"
         "  playvane game put adventure.json --server HOST:PORT\n\n";
}

std::string BeliefLine(const Adventure& game) {
  if (!game.link().online()) return "| Playvane: no answer from the server. The game goes on.\n";
  const sdk::PlayerModel& belief = game.link().belief();
  if (belief.from_population)
    return "| Playvane: you are in the holdout, so it goes by everyone's taste.\n";
  std::string out = absl::StrCat("| Playvane: ", PhaseWords(belief.phase), ".");
  // Only names that the game knows reach the terminal.
  if (StyleIndex(belief.favorite)) absl::StrAppend(&out, " Favourite: ", belief.favorite, ".");
  return out + "\n";
}

std::string PanelScreen(const Adventure& game) {
  std::string out = BeliefLine(game);
  if (!game.link().online()) return out;
  const sdk::PlayerModel& belief = game.link().belief();
  for (const char* style : kStyles) {
    const auto found = belief.preferences.find(style);
    const double share = found == belief.preferences.end() ? 0 : std::clamp(found->second, 0., 1.);
    std::string bar(std::lround(share * kBarColumns), '#');
    bar.resize(kBarColumns, '.');
    const bool ranked = std::ranges::count(game.ranked(), style, &Thing::style) > 0;
    absl::StrAppendFormat(&out, "| %-10s %s %3.0f%%%s\n", style, bar, 100 * share,
                          ranked ? "  chosen for this room" : "");
  }
  return out;
}

}  // namespace playvane::adventure
