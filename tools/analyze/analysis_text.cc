#include "tools/analyze/analysis_text.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text/quoting.h"
#include "client/replay/report_phrases.h"
#include "tools/analyze/findings.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

using absl::StrCat;
using analysis::v1::Analysis;

constexpr size_t kPrintedFindings = 100;
constexpr int kPrintedMoves = 20;
constexpr int kPrintedTypes = 70;
constexpr int kPrintedOfAMix = 6;

// Halves round up, as they do on the page.
std::string WholePercent(uint32_t part, uint32_t all) {
  return all == 0 ? "" : StrCat(std::lround(100 * (1.0 * part / all)), "%");
}

std::string CountedMove(const analysis::v1::CountedChange& counted, const std::string& name) {
  for (const analysis::v1::TypeCounts& type : counted.types()) {
    if (type.type() != name) continue;
    return StrCat(name, " ", WholePercent(type.before(), counted.before().actions()), " to ",
                  WholePercent(type.during(), counted.during().actions()));
  }
  return "";
}

std::string FindingsText(std::string title, Findings findings) {
  const int all = findings.size();
  KeepStrongest(findings, kPrintedFindings);
  if (findings.size() < all) {
    absl::StrAppend(&title, ": the strongest ", findings.size(), " of ", all,
                    ", by player (--json has all)");
  }
  const bool dated = !findings.empty() && !findings[0].time().empty();
  TextGrid grid = {
      {"PLAYER", "ACTION", dated ? "TIME" : "SESSION", "FROM", "TO", "ROSE", "FELL", "OUTCOME"}};
  for (const analysis::v1::Finding& finding : findings) {
    const bool guess =
        finding.outcome() != v1::OUTCOME_CONFIRMED && finding.to_type() != finding.from_type();
    grid.push_back({finding.player_id(), StrCat(finding.action_index()),
                    dated ? finding.time() : finding.session_id(), finding.from_type(),
                    finding.to_type() + (guess ? "?" : ""),
                    CountedMove(finding.counted(), finding.counted().rose()),
                    CountedMove(finding.counted(), finding.counted().fell()),
                    Word(finding.outcome())});
  }
  return TitledTable(title, std::move(grid));
}

std::string ReadingText(const Analysis& analysis) {
  std::vector<std::string> columns;
  for (const auto& [role, name] : std::map(analysis.columns().begin(), analysis.columns().end())) {
    columns.push_back(StrCat(role, "=", Printable(name)));
  }
  std::string text = StrCat("Read ", Counted(analysis.events(), "action"), " of ",
                            Counted(analysis.players(), "player"),
                            columns.empty() || analysis.columns().contains("session")
                                ? " in " + Counted(analysis.sessions(), "session")
                                : ", with no column of sessions",
                            ".\n");
  if (!columns.empty()) absl::StrAppend(&text, "Columns: ", absl::StrJoin(columns, ", "), "\n");
  for (const std::string& note : analysis.notes()) absl::StrAppend(&text, "Note: ", note, "\n");
  return text + BadRowsText(analysis);
}

std::string TypesText(const Analysis& analysis) {
  TextGrid grid = {{"TYPE", "ACTIONS", "SHARE", "FAVOURITE OF"}};
  for (const analysis::v1::TypeUse& type : analysis.types()) {
    if (grid.size() > kPrintedTypes) break;
    grid.push_back({type.name(), StrCat(type.actions()),
                    Percent(static_cast<double>(type.actions()) / analysis.events()),
                    type.neutral() ? "neutral" : Counted(type.favorite_of(), "player")});
  }
  const bool cut = analysis.types_size() > kPrintedTypes;
  return TitledTable(cut ? StrCat("The most used of ", analysis.types_size(), " types") : "Types",
                     std::move(grid));
}

std::string MovesText(const Analysis& analysis) {
  TextGrid grid = {{"FROM", "TO", "SHIFTS"}};
  for (const analysis::v1::Move& move : analysis.moves()) {
    if (move.from_type() != move.to_type())
      grid.push_back({move.from_type(), move.to_type(), StrCat(move.count())});
  }
  const bool cut = grid.size() > kPrintedMoves + 1;
  if (cut) grid.resize(kPrintedMoves + 1);
  return TitledTable(cut ? "The commonest changes of favourite" : "Changes of favourite",
                     std::move(grid));
}

std::string VerdictText(const analysis::v1::Verdict& verdict) {
  return StrCat(verdict.headline(), ".\n", verdict.finding(), "\nNext: ", verdict.advice(), "\n");
}

std::string AlarmsText(const Analysis& analysis) {
  if (analysis.watched_players() == 0) return "No player has enough actions to raise an alarm.\n";
  std::string raised =
      StrCat(Counted(analysis.shifts_size(), "alarm"), ", from ", analysis.shifted_players(),
             " of ", Counted(analysis.watched_players(), "player"), " with enough actions.\n");
  if (analysis.shifts().empty()) return raised;
  return StrCat(
      raised, "Later play confirmed ", analysis.confirmed(), " of them, ", analysis.new_favorites(),
      " with a new favourite, dismissed ", analysis.dismissed(), " and left ",
      analysis.shifts_size() - analysis.confirmed() - analysis.dismissed(),
      " undecided.\nROSE and FELL are counted from the log: before the onset, and from it to the "
      "alarm.\n");
}

std::string StylesText(const Analysis& analysis) {
  TextGrid grid = {{"STYLE", "PLAYERS", "MORE", "LESS", "COMMONEST ACTIONS"}};
  for (const analysis::v1::StyleUse& style : analysis.styles()) {
    std::vector<std::string> mix;
    for (int i = 0; i < std::min(style.mix_size(), kPrintedOfAMix / 2); ++i)
      mix.push_back(
          StrCat(style.mix(i).name(), " ", WholePercent(style.mix(i).count(), style.actions())));
    grid.push_back({StrCat(style.style()), StrCat(style.players()),
                    absl::StrJoin(style.more(), ", "), absl::StrJoin(style.less(), ", "),
                    absl::StrJoin(mix, ", ")});
  }
  return TitledTable("Styles", std::move(grid));
}

std::string MixText(const analysis::v1::MixOverTime& mix) {
  TextGrid grid = {{mix.dated() ? "FROM (UTC)" : "ACTIONS", "PLAYERS", "CONFIRMED"}};
  for (const analysis::v1::Period& period : mix.periods()) {
    grid.push_back({period.name(), StrCat(period.players()), StrCat(period.confirmed())});
    for (int i = 0; i < std::min(period.mix_size(), kPrintedOfAMix); ++i) {
      if (grid.size() == 2) grid[0].push_back(period.mix(i).name());
      grid.back().push_back(WholePercent(period.mix(i).count(), period.actions()));
    }
  }
  return TitledTable(StrCat("Mix over time, by ", mix.period()), std::move(grid)) +
         (mix.left_out() == 0
              ? ""
              : StrCat("Outside these: ", Counted(mix.left_out(), "action"), ".\n"));
}

std::string PredictionText(const Analysis& analysis) {
  if (!analysis.has_prediction()) return "Prediction: too few players played long enough.\n";
  const analysis::v1::Prediction& prediction = analysis.prediction();
  TextGrid grid = {{"PREDICTOR"}};
  std::string findings;
  for (const analysis::v1::Horizon& horizon : prediction.horizons()) {
    const std::string ahead = horizon.choices() == 1 ? "choice" : StrCat(horizon.choices());
    grid[0].push_back(absl::AsciiStrToUpper("next " + ahead));
    grid.resize(horizon.scores_size() + 1, {""});
    for (int i = 0; i < horizon.scores_size(); ++i) {
      grid[i + 1][0] = horizon.scores(i).predictor();
      grid[i + 1].push_back(Percent(horizon.scores(i).chance()));
    }
    absl::StrAppend(&findings, "Next ", ahead, ": ", horizon.finding(), "\n");
  }
  return TitledTable(StrCat("Prediction: the typical chance given to the choices of ",
                            Counted(prediction.scored_players(), "unseen player")),
                     std::move(grid)) +
         findings;
}

std::string ComparisonText(const analysis::v1::Comparison& other) {
  const int delay = other.median_delay();
  return StrCat(
      "With ", other.file(), ": ", Counted(other.alarms(), "alarm"), ". It adds ",
      other.gained_size(), " (", other.confirmed_gained(), " confirmed), drops ", other.lost_size(),
      " (", other.confirmed_lost(), " confirmed) and keeps ", other.shared(),
      delay == 0 ? ""
                 : StrCat(", a median of ", Counted(std::abs(delay), "action"),
                          delay > 0 ? " later" : " sooner"),
      ". The final favourite differs for ", Counted(other.changed_favorites(), "player"), ".\n");
}

}  // namespace

std::string BadRowsText(const Analysis& analysis) {
  if (analysis.bad_rows() == 0) return "";
  return StrCat("Left out ", Counted(analysis.bad_rows(), "bad row"), ":\n  ",
                absl::StrJoin(analysis.bad_row_examples(), "\n  "), "\n");
}

std::string AnalysisText(const Analysis& analysis) {
  std::vector<std::string> parts = {VerdictText(analysis.verdict()), ReadingText(analysis)};
  if (analysis.has_comparison()) {
    const analysis::v1::Comparison& other = analysis.comparison();
    parts.insert(parts.begin(), ComparisonText(other));
    parts.push_back(FindingsText("Only with " + other.file(), other.gained()));
    parts.push_back(FindingsText("Not with " + other.file(), other.lost()));
  }
  parts.insert(parts.end(), {TypesText(analysis), StylesText(analysis),
                             MixText(analysis.mix_over_time()), PredictionText(analysis),
                             FindingsText("Shifts", analysis.shifts()) + AlarmsText(analysis),
                             MovesText(analysis)});
  return absl::StrJoin(parts, "\n");
}

}  // namespace playvane
