#include "tools/console/list_text.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text/quoting.h"
#include "tools/console/words.h"

namespace playvane {
namespace {

using absl::StrCat;

// The types that describe a style.
constexpr size_t kTypesOfAStyle = 3;

// Says how many rows there are in all, if the table lacks some.
template <typename Response>
std::string CountedList(const char* noun, TextGrid grid, const Response& all) {
  std::string title = noun;
  if (const size_t shown = grid.size() - 1; shown > 0 && all.total().count() > shown) {
    absl::StrAppend(&title, ", ", shown, " of ", all.total().at_least() ? "at least " : "",
                    all.total().count());
  }
  return ListText(title.c_str(), std::move(grid), all.next_page_token());
}

std::vector<std::pair<double, std::string>> LargestFirst(
    const google::protobuf::Map<std::string, double>& shares) {
  std::vector<std::pair<double, std::string>> ranked;
  for (const auto& [type, share] : shares) ranked.emplace_back(share, type);
  std::ranges::sort(ranked, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first > b.first : a.second < b.second;
  });
  return ranked;
}

std::string PaceText(uint32_t interval_ms) {
  return interval_ms == 0 ? "by action"
                          : absl::StrFormat("by time, %.3g s a choice", interval_ms / 1000.0);
}

std::string TasteText(const v1::StyleSize& style) {
  std::vector<std::string> parts;
  for (const auto& [share, type] : LargestFirst(style.preferences())) {
    if (parts.size() < kTypesOfAStyle) parts.push_back(StrCat(type, " ", Percent(share)));
  }
  return absl::StrJoin(parts, ", ");
}

std::string LargestChange(const v1::Shift& shift) {
  if (shift.changes().empty()) return "";
  const auto size = [](const v1::ShareChange& change) {
    return std::abs(change.after() - change.before());
  };
  // Where a player stops choosing, what the model makes of their taste is only a guess.
  constexpr double kNotable = 0.4;
  const bool neutral = size(shift.neutral()) > std::min(size(shift.changes(0)), kNotable);
  const v1::ShareChange& change = neutral ? shift.neutral() : shift.changes(0);
  return StrCat(neutral ? "neutral actions" : change.type(), " ", Percent(change.before()), " to ",
                Percent(change.after()));
}

}  // namespace

std::string PlayersText(const v1::ListPlayersResponse& all) {
  TextGrid grid = {{"PLAYER", "GROUP", "PHASE", "FAVORITE", "CONFIDENCE", "ACTIONS", "SESSIONS",
                    "FIRST SEEN", "LAST SEEN", "STYLE", "SHIFTED", "LOSING INTEREST"}};
  for (const v1::PlayerEntry& player : all.players()) {
    const v1::GetPlayerResponse& model = player.model();
    grid.push_back({player.player_id(), Word(model.group()), Word(model.phase()), model.favorite(),
                    Percent(model.confidence()), StrCat(model.action_count()),
                    StrCat(player.session_count()), TimeText(player.first_time()),
                    player.has_last_time() ? TimeText(player.last_time()) : "",
                    model.has_style() ? StrCat(model.style()) : "", player.shifted() ? "yes" : "",
                    player.losing_interest() ? "yes" : ""});
  }
  return CountedList("Players", std::move(grid), all);
}

std::string SessionsText(const v1::ListSessionsResponse& all) {
  TextGrid grid = {{"PLAYER", "SESSION", "STATUS", "PHASE", "EVENTS", "ACTIONS", "STARTED",
                    "LAST EVENT", "LABELS"}};
  for (const v1::Session& session : all.sessions()) {
    const std::map<std::string, std::string> labels(session.labels().begin(),
                                                    session.labels().end());
    grid.push_back({session.player_id(), session.session_id(), Word(session.status()),
                    Word(session.phase()), StrCat(session.event_count()),
                    StrCat(session.action_count()), TimeText(session.start_time()),
                    TimeText(session.last_event_time()),
                    absl::StrJoin(labels, ",", absl::PairFormatter("="))});
  }
  return CountedList("Sessions", std::move(grid), all);
}

std::vector<std::string> ShiftHeadings() {
  return {"TIME", "PLAYER",  "SESSION", "ACTION",   "KIND",  "FROM",
          "TO",   "OUTCOME", "PLACED",  "LOCATION", "CHANGE"};
}

std::vector<std::string> ShiftCells(const v1::Shift& shift) {
  return {TimeText(shift.alarm_time()),
          shift.player_id(),
          shift.forced() ? "" : shift.session_id(),
          StrCat(shift.action_index()),
          shift.forced() ? "forced" : Word(shift.kind()),
          shift.from_type(),
          shift.to_type(),
          shift.interruption() == v1::INTERRUPTION_UNSPECIFIED
              ? Word(shift.outcome())
              : StrCat(Word(shift.outcome()), " (", Word(shift.interruption()), ")"),
          shift.has_end_time() ? StrCat(shift.distractions()) : "",
          shift.location(),
          LargestChange(shift)};
}

std::string ShiftsText(const v1::ListShiftsResponse& all) {
  TextGrid grid = {ShiftHeadings()};
  for (const v1::Shift& shift : all.shifts()) grid.push_back(ShiftCells(shift));
  return CountedList("Shifts", std::move(grid), all);
}

std::string ModelText(const std::string& player, const v1::GetPlayerResponse& served,
                      bool losing_interest) {
  const v1::GetPlayerResponse& model = served.has_own() ? served.own() : served;
  TextGrid shares = {{"TYPE", "SHARE", "DEVIATION"}};
  for (const auto& [share, type] : LargestFirst(model.preferences())) {
    shares.push_back(
        {type, Percent(share),
         model.uncertainty().contains(type) ? Percent(model.uncertainty().at(type)) : ""});
  }
  std::string notes;
  if (losing_interest) notes += "This player is losing interest.\n";
  if (served.has_own()) {
    notes +=
        "This is the player's own model. They are held out, so the game is served the "
        "population's.\n";
  }
  if (served.test_player())
    notes += "This is a test player, who is left out of profiles and reports.\n";
  if (served.linked()) notes += "This is a guest's id, and has been linked to an account.\n";
  if (served.shared()) notes += SharedIdWarning();
  return StrCat(
      TitledTable(
          "Player " + player,
          {{"GROUP", "PHASE", "ACTIONS", "FAVORITE", "CONFIDENCE", "STYLE", "PACE"},
           {Word(served.group()), Word(served.phase()), StrCat(served.action_count()),
            model.favorite(), Percent(model.confidence()),
            model.has_style() ? StrCat(model.style()) : "", PaceText(model.pace_interval_ms())}}),
      notes, "\n", TitledTable("Model", std::move(shares)));
}

std::string StylesText(const v1::GetStylesResponse& styles) {
  const auto share = [&](uint64_t players) {
    return Percent(static_cast<double>(players) /
                   static_cast<double>(std::max<uint64_t>(styles.players(), 1)));
  };
  TextGrid sizes = {{"STYLE", "PLAYERS", "SHARE", "LOSING INTEREST", "TASTE"}};
  for (const v1::StyleSize& style : styles.styles()) {
    sizes.push_back({StrCat(style.style()), StrCat(style.players()), share(style.players()),
                     StrCat(style.losing_interest()), TasteText(style)});
  }
  TextGrid flows = {{"FROM STYLE", "TO STYLE", "SHIFTS"}};
  for (const v1::StyleFlow& flow : styles.flows()) {
    flows.push_back({StrCat(flow.from_style()), StrCat(flow.to_style()), StrCat(flow.count())});
  }
  TextGrid favorites = {{"TYPE", "PLAYERS", "SHARE"}};
  for (const v1::NameCount& type : styles.favorites()) {
    favorites.push_back({type.name(), StrCat(type.count()), share(type.count())});
  }
  std::string text =
      StrCat(Counted(styles.players(), "player"), ", of whom ", styles.losing_interest(),
             styles.losing_interest() == 1 ? " is" : " are", " losing interest.\n");
  if (styles.sampled_players() > 0) {
    absl::StrAppend(&text, "Counts of players are estimated from ", styles.sampled_players(),
                    " of them.\n");
  }
  if (styles.styles().empty()) {
    text += "\nThere are no styles yet. They come with the game's first profile.\n";
  } else {
    const std::string flows_title =
        styles.sampled_shifts() == 0
            ? "Confirmed shifts"
            : StrCat("The latest ", styles.sampled_shifts(), " confirmed shifts");
    absl::StrAppend(&text, "\n",
                    TitledTable(StrCat("Styles of profile ", styles.profile_version()), sizes),
                    "\n", TitledTable(flows_title, flows));
  }
  return StrCat(text, "\n", TitledTable("Favorites", favorites));
}

}  // namespace playvane
