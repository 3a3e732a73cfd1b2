#include "client/game/narration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text/quoting.h"
#include "client/bots/town.h"

namespace playvane::game {
namespace {

constexpr size_t kChartColumns = 64;
constexpr int kBarColumns = 16;
constexpr double kNotableChange = 0.05;

// The values are ANSI's.
enum class Ink { kBold = 1, kDim = 2, kRed = 31, kGreen = 32, kYellow = 33, kCyan = 36 };

double ShareOf(const sdk::PlayerModel& model, const std::string& type) {
  const auto found = model.preferences.find(type);
  return found == model.preferences.end() ? 0 : found->second;
}

// Turns are indices into the record, and are shown counting from 1.
class Narrator {
 public:
  Narrator(const DemoRecord& record, bool color) : record_(record), color_(color) {}

  std::string Tell() && {
    Introduce();
    DrawPlay();
    for (size_t index = 0; index < record_.shifts.size(); ++index) TellRecovery(index);
    DrawModels();
    Conclude();
    DrawRankings();
    return std::move(text_);
  }

 private:
  template <typename... Parts>
  void Line(const Parts&... parts) {
    absl::StrAppend(&text_, absl::StripTrailingAsciiWhitespace(absl::StrCat(parts...)), "\n");
  }

  void Heading(const std::string& title) {
    Line("\n", Paint(Ink::kBold, title));
    Line();
  }

  std::string Paint(Ink ink, const std::string& text) const {
    return color_ ? absl::StrCat("\033[", static_cast<int>(ink), "m", text, "\033[0m") : text;
  }

  Ink InkOf(int type) const {
    if (type == record_.new_favorite) return Ink::kGreen;
    return type == record_.old_favorite ? Ink::kCyan : Ink::kDim;
  }

  std::string Named(int type) const { return Paint(InkOf(type), town_.TypeName(type)); }

  void Introduce() {
    Heading(
        absl::StrCat("Playvane demo (seed ", record_.seed, ", player ", record_.player_id, ")"));
    Line("  A bot plays a town that was built for talkers and holds a single book.");
    Line("  For ", record_.shift_turn, " turns it wants to ", Named(record_.old_favorite),
         ". Then it wants to ", Named(record_.new_favorite), ", and tells no one.");
    Line("  The server sees only what is on offer and what the bot does.");
  }

  void DrawPlay() {
    const std::span<const Turn> turns = record_.turns;
    const size_t step = (turns.size() + kChartColumns - 1) / kChartColumns;
    const size_t columns = (turns.size() + step - 1) / step;
    Heading(absl::StrCat("What the bot did in ", Counted(turns.size(), "turn"), ", ", step,
                         " to a column"));
    static constexpr std::array kLevels = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    for (int type = bots::kMove; type < std::ssize(town_.types()); ++type) {
      std::string row;
      for (size_t first = 0; first < turns.size(); first += step) {
        const size_t count =
            std::ranges::count(turns.subspan(first, std::min(step, turns.size() - first)), type,
                               [](const Turn& turn) { return turn.action.type; });
        row += kLevels[(count * (kLevels.size() - 1) + step - 1) / step];
      }
      Line(absl::StrFormat("  %-7s", town_.TypeName(type)), Paint(InkOf(type), row));
    }
    Line("  shift  ", std::string(record_.shift_turn / step, ' '), Paint(Ink::kGreen, "▲"), " ",
         record_.shift_turn + 1);
    if (record_.shifts.empty()) return;
    std::vector<std::string> marks(columns, " ");
    for (size_t turn = 0; turn < turns.size(); ++turn) {
      if (turns[turn].phase == sdk::Phase::kRecovering) marks[turn / step] = "─";
    }
    for (const v1::Shift& shift : record_.shifts) {
      marks.at(shift.action_index() / step) = shift.kind() == v1::SHIFT_KIND_UNMET ? "?" : "▲";
    }
    std::string row;
    for (const std::string& mark : marks) row += mark;
    Line("  alarm  ", Paint(Ink::kYellow, row));
  }

  void TellRecovery(size_t index) {
    const v1::Shift& shift = record_.shifts[index];
    const size_t alarm = shift.action_index();
    const size_t end = index + 1 < record_.shifts.size()
                           ? record_.shifts[index + 1].action_index() + 1
                           : record_.turns.size();
    shift.kind() == v1::SHIFT_KIND_UNMET ? TellUnmet(shift) : TellAlarm(shift);
    const bool probed = std::ranges::any_of(std::span(record_.turns).first(end).subspan(alarm + 1),
                                            [](const Turn& turn) { return !turn.placed.empty(); });
    if (!probed) return Line("\n  No distraction was placed.\n  ", Outcome(shift));
    Line("\n  It asks the game for distractions. A ✓ marks one that the bot took.");
    Line();
    Line(Paint(Ink::kDim,
               absl::StrFormat("  %4s  %-17s  %-44s %s", "turn", "room", "placed", "did")));
    size_t placed = 0;
    size_t taken = 0;
    for (size_t number = alarm + 1; number < end; ++number) {
      const Turn& turn = record_.turns[number];
      if (turn.phase != sdk::Phase::kRecovering) continue;
      TellTurn(number);
      placed += turn.placed.size();
      taken += std::ranges::count(turn.placed, turn.action.object);
    }
    Line("\n  ", Counted(placed, "distraction"), " placed, ", taken, " taken.");
    if (taken == 0) Line("  What the bot passes over is evidence too.");
    Line("  ", Outcome(shift));
  }

  void TellUnmet(const v1::Shift& shift) {
    Heading(absl::StrCat("A hunch on turn ", shift.action_index() + 1));
    Line("  There is no alarm, but the bot seems to want something that is not on offer.");
  }

  void TellAlarm(const v1::Shift& shift) {
    const size_t alarm = shift.action_index();
    Heading(
        absl::StrCat("Alarm on turn ", alarm + 1, ", ",
                     alarm < record_.shift_turn
                         ? "before the shift: a false one"
                         : Counted(alarm + 1 - record_.shift_turn, "turn") + " after the shift"));
    Line(absl::StrFormat(
        "  The odds of a shift have reached %.0f to 1, and %.0f to 1 raises an alarm.",
        std::exp(shift.evidence()), std::exp(shift.threshold())));
    Line("  Playvane dates the shift to turn ", shift.onset_index() + 1,
         ". Allowing for what was on offer:");
    Line();
    for (const v1::ShareChange& change : shift.changes()) {
      if (std::abs(change.after() - change.before()) < kNotableChange) break;
      Line(absl::StrFormat("    %-6s %s from %2.0f%% to %2.0f%%", Printable(change.type()),
                           change.after() > change.before() ? "▲ rose" : "▼ fell",
                           100 * change.before(), 100 * change.after()));
    }
  }

  void TellTurn(size_t number) {
    constexpr size_t kSlots = 2;
    const Turn& turn = record_.turns[number];
    std::string cells;
    for (size_t slot = 0; slot < std::max(kSlots, turn.placed.size()); ++slot) {
      std::string label;
      bool taken = false;
      if (slot < turn.placed.size()) {
        const bots::Object& object = town_.objects()[turn.placed[slot]];
        label = absl::StrCat(object.name, " (", town_.TypeName(object.type), ")");
        taken = turn.placed[slot] == turn.action.object;
      }
      const char* mark = taken ? "✓" : label.empty() ? " " : "·";
      cells += Paint(taken ? Ink::kGreen : Ink::kDim, absl::StrFormat("%s %-20s ", mark, label));
    }
    Line(absl::StrFormat("  %4d  %-17s ", number + 1, town_.rooms()[turn.room].name), cells,
         Named(turn.action.type));
  }

  std::string Outcome(const v1::Shift& shift) const {
    switch (shift.outcome()) {
      case v1::OUTCOME_CONFIRMED:
        if (shift.from_type() == shift.to_type())
          return Paint(Ink::kGreen, "CONFIRMED") + ": the mix changed, though the favourite stays.";
        return absl::StrCat(Paint(Ink::kGreen, "CONFIRMED"), ": the favourite went from ",
                            Printable(shift.from_type()), " to ", Printable(shift.to_type()), ".");
      case v1::OUTCOME_DISMISSED:
        return Paint(Ink::kYellow, "DISMISSED") + ": the old model was kept.";
      case v1::OUTCOME_UNRESOLVED:
        return Paint(Ink::kYellow, "UNRESOLVED") + ": it ended before the evidence was clear.";
      default:
        return "The recovery was still going when play stopped.";
    }
  }

  std::string Bar(int type, double share) const {
    const int64_t filled = std::lround(share * kBarColumns);
    std::string bar;
    for (int column = 0; column < kBarColumns; ++column) bar += column < filled ? "█" : " ";
    return absl::StrFormat(" %3.0f%% %s", 100 * share, Paint(InkOf(type), bar));
  }

  void DrawModels() {
    Heading("The model beside the truth");
    Line(Paint(Ink::kDim, absl::StrFormat("%10s%-22s%-22s%s", "", "model before shift", "model now",
                                          "true preferences")));
    for (int type = 0; type < std::ssize(town_.types()); ++type) {
      const std::string& name = town_.TypeName(type);
      Line(absl::StrFormat("  %-6s", name), Bar(type, ShareOf(record_.model_before, name)),
           Bar(type, ShareOf(record_.model_after, name)), Bar(type, record_.truth[type]));
    }
  }

  void Conclude() {
    const std::string believed = Printable(record_.model_after.favorite);
    const std::string& truth = town_.TypeName(record_.new_favorite);
    const bool alarmed = std::ranges::any_of(record_.shifts, [&](const v1::Shift& shift) {
      return shift.action_index() >= record_.shift_turn;
    });
    std::string verdict = believed == truth
                              ? Paint(Ink::kYellow, "Playvane followed without an alarm")
                              : Paint(Ink::kRed, "Playvane missed the shift");
    if (alarmed) {
      verdict = believed == truth ? Paint(Ink::kGreen, "Playvane found the new favourite")
                                  : Paint(Ink::kRed, "Playvane did not find the new favourite");
    }
    Line("\n", verdict, ": the model says ", believed, ", the truth is ", truth, ".");
    Line(absl::StrFormat("Its confidence in that favourite is %.0f%%.",
                         std::floor(100 * record_.model_after.confidence)));
  }

  static std::string RankedCell(const sdk::Ranking& ranking, size_t place) {
    if (place >= ranking.items.size()) return "";
    const sdk::RankedItem& item = ranking.items[place];
    return absl::StrFormat("%.2f %s", item.score,
                           Printable(item.data.empty() ? item.id : item.data));
  }

  void DrawRankings() {
    Heading("The quests that Rank chooses for this player");
    const sdk::Ranking& before = record_.ranking_before;
    const sdk::Ranking& after = record_.ranking_after;
    if (after.refused) {
      Line("  None, since ", Printable(after.error), ".");
      Line("  The demo never replaces a server's \"", kDemoGame,
           "\", and that of 0.1.2 has no quests.");
      Line("  Run it against a new server with an empty database, as deploy/demo does.");
      return;
    }
    Line(Paint(Ink::kDim, absl::StrFormat("     %-36s %s", "before the shift", "now")));
    for (size_t place = 0; place < std::max(before.items.size(), after.items.size()); ++place) {
      const std::string row = absl::StrFormat("  %d. %-36s %s", place + 1,
                                              RankedCell(before, place), RankedCell(after, place));
      Line(place == 0 ? Paint(Ink::kBold, row) : row);
    }
  }

  const bots::World& town_ = bots::Town();
  const DemoRecord& record_;
  bool color_;
  std::string text_;
};

}  // namespace

std::string Narrate(const DemoRecord& record, bool color) { return Narrator(record, color).Tell(); }

}  // namespace playvane::game
