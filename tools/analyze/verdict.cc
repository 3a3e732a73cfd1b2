#include "tools/analyze/verdict.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text/quoting.h"
#include "client/logs/columns/advice.h"
#include "server/games/ids.h"

namespace playvane {
namespace {

// Enough for an interval about three points wide.
constexpr size_t kVerdictSample = 2'000;
// An interval wider than this does not say how many changed.
constexpr double kWidestTelling = 0.15;
// Change is claimed if the interval's lower end is at least this share, and this many players.
constexpr double kLeastChangedShare = 0.01;
constexpr double kLeastChangedPlayers = 2.5;
constexpr double kWidespreadShare = 0.1;
// Fewer players than this cannot show what the game does to everyone, so its changes pass for
// theirs.
constexpr size_t kFewestJudged = 25;

bool TooWide(const Bounds& share) { return share.high - share.low > kWidestTelling; }

analysis::v1::Extent ExtentOf(const Bounds& share, size_t judged) {
  if (judged < kFewestJudged) return analysis::v1::EXTENT_TOO_SMALL;
  if (share.low >= kLeastChangedShare &&
      share.low * static_cast<double>(judged) >= kLeastChangedPlayers) {
    return share.low >= kWidespreadShare ? analysis::v1::EXTENT_WIDESPREAD
                                         : analysis::v1::EXTENT_SOME;
  }
  return TooWide(share) ? analysis::v1::EXTENT_TOO_SMALL : analysis::v1::EXTENT_NO_SIGN;
}

std::string EstimateInWords(const Bounds& share, size_t judged, analysis::v1::Extent extent) {
  const std::string of =
      absl::StrCat("Of the ", Counted(judged, "player"), " who played long enough to judge, ");
  if (judged < kFewestJudged) {
    return absl::StrFormat(
        "%sabout %.0f changed their mix of actions. It takes %d players to tell their own changes "
        "from those that the game causes.",
        of, std::round(share.value * static_cast<double>(judged)), kFewestJudged);
  }
  if (TooWide(share)) {
    return absl::StrFormat("%sbetween %.0f%% and %.0f%% changed their mix of actions for good.%s",
                           of, 100 * share.low, 100 * share.high,
                           extent == analysis::v1::EXTENT_TOO_SMALL
                               ? ""
                               : " The log is too small to tell more exactly.");
  }
  return absl::StrFormat(
      "%sabout %.0f changed their mix of actions for good: %.1f%%, with a 95%% interval of %.1f%% "
      "to %.1f%%.",
      of, std::round(share.value * static_cast<double>(judged)), 100 * share.value, 100 * share.low,
      100 * share.high);
}

void Conclude(analysis::v1::Verdict& verdict) {
  switch (verdict.extent()) {
    case analysis::v1::EXTENT_WIDESPREAD:
      verdict.set_headline("Many players really changed");
      verdict.set_advice(
          "Read a few confirmed shifts. If the game causes them, as a new level does, add a column "
          "of locations or of what was on offer, and run this again. "
          "If they are changes of taste, run Playvane in shadow mode, and then with a holdout to "
          "measure what adapting is worth.");
      break;
    case analysis::v1::EXTENT_SOME:
      verdict.set_headline("Some players really changed");
      verdict.set_advice(
          "Read a few confirmed shifts, to see whether they are changes that the game should "
          "answer. If so, run Playvane in shadow mode, which places nothing.");
      break;
    case analysis::v1::EXTENT_NO_SIGN:
      verdict.set_headline("Few players changed, if any");
      verdict.set_advice(
          "Most alarms here are passing bursts. If players differ from each other, ranking content "
          "by their tastes can still help. "
          "If you expected change, try a longer span of play, or action types that are nearer to "
          "what players choose between.");
      break;
    default:
      verdict.set_headline("This log is too small to tell");
      verdict.set_advice(
          "Export a longer span of play. A hundred players with several hundred actions each are "
          "usually enough, and longer histories help more than more players do.");
  }
}

// The log cannot tell a new name from a new activity, so the analyst is asked.
void Doubt(std::span<const Rename> renames, analysis::v1::Verdict& verdict) {
  std::string flags;
  for (const auto& [from, to] : renames) {
    absl::StrAppend(verdict.mutable_finding(), " But ", Quoted(from),
                    " dies out during the log, and ", Quoted(to),
                    " appears among the same players.");
    absl::StrAppend(&flags, " ", FlagWith("--merge", absl::StrCat(to, "=", to, ",", from)));
  }
  verdict.set_headline("An event may have been renamed, which reads as a change in players");
  verdict.set_advice(absl::StrCat("If it was renamed, run this again with", flags,
                                  ". If an update replaced one activity with another, analyse the "
                                  "play before and after it apart."));
}

}  // namespace

std::vector<bool> SampleForVerdict(const ActionLog& log) {
  const auto long_enough = [](const PlayerLog& player) {
    return player.actions.size() >= kChoicesToJudge;
  };
  const auto candidates = static_cast<size_t>(std::ranges::count_if(log.players, long_enough));
  std::vector<bool> taken;
  taken.reserve(log.players.size());
  for (const PlayerLog& player : log.players) {
    taken.push_back(long_enough(player) && StableHash(player.id) % candidates < kVerdictSample);
  }
  return taken;
}

analysis::v1::Verdict VerdictOf(std::span<const ChangeEvidence> sample, size_t judged,
                                std::span<const Rename> renames) {
  analysis::v1::Verdict verdict;
  if (sample.empty()) {
    verdict.set_extent(analysis::v1::EXTENT_TOO_SMALL);
    verdict.set_finding(absl::StrCat("Telling a lasting change from a burst takes ",
                                     kChoicesToJudge,
                                     " choices by one player, and too few players made so many."));
  } else {
    const Bounds share = ShareChanged(sample, judged);
    verdict.set_players(judged);
    verdict.mutable_share()->set_value(share.value);
    verdict.mutable_share()->set_low(share.low);
    verdict.mutable_share()->set_high(share.high);
    verdict.set_extent(ExtentOf(share, judged));
    verdict.set_finding(EstimateInWords(share, judged, verdict.extent()));
  }
  Conclude(verdict);
  if (!renames.empty() && verdict.extent() != analysis::v1::EXTENT_NO_SIGN) Doubt(renames, verdict);
  return verdict;
}

}  // namespace playvane
