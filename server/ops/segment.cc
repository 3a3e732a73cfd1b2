#include "server/ops/segment.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/text/name_match.h"
#include "base/try.h"
#include "server/games/ids.h"
#include "server/ops/scan.h"
#include "server/players/answers.h"

namespace playvane {

DaySpan DaysTouched(const TimeSpan& span) {
  return {DayOf(span.since_ms), DayOf(span.until_ms - 1)};
}

void LimitToDays(DaySpan days, Page& page) {
  if (days.first != DaySpan().first) page.low = {days.first * kDayMs, -1};
  if (days.last != DaySpan().last) page.high = {(days.last + 1) * kDayMs, -1};
}

const HeldPlayer* ScannedPlayer::Held() {
  if (held_ == nullptr) held_ = HeldPlayer::Load(listed_.row).value_or(nullptr);
  return held_.get();
}

const v1::GetPlayerResponse& ScannedPlayer::Model() {
  if (Held() == nullptr) return v1::GetPlayerResponse::default_instance();
  // The row may have been written under a later edition than the query began with.
  if (!model_) model_ = DescribePlayer(*view_.game.edition(), held_->player());
  return *model_;
}

absl::StatusOr<Segment> Segment::Parse(const GameView& view, const v1::Segment& asked,
                                       const std::string& favorite) {
  Segment segment(view, asked);
  if (!asked.id_contains().empty()) PV_TRY(CheckName("segment.idContains", asked.id_contains()));
  segment.id_key_ = std::string(absl::StripAsciiWhitespace(NameKey(asked.id_contains())));
  segment.favorite_ = view.edition->PresentName(favorite);
  segment.today_ = DayOf(view.engine.NowMs());
  PV_ASSIGN(segment.label_, view.Label(asked.label()));
  for (const double confidence : {asked.min_confidence(), asked.max_confidence()}) {
    if (confidence >= 0 && confidence <= 1) continue;
    return absl::InvalidArgumentError(
        "segment.minConfidence and segment.maxConfidence must be from 0 to 1");
  }
  PV_ASSIGN(segment.last_seen_, TimeSpan::Parse("segment.lastSeen", asked.last_seen().since(),
                                                asked.last_seen().until()));
  const auto parse = [](const char* field, const v1::DateRange& range,
                        std::optional<DaySpan>& days) -> absl::Status {
    PV_ASSIGN(const TimeSpan span, TimeSpan::Parse(field, range.since(), range.until()));
    days = DaysTouched(span);
    return absl::OkStatus();
  };
  Days& days = segment.days_;
  if (asked.has_played()) PV_TRY(parse("segment.played", asked.played(), days.played));
  if (asked.has_shifted()) PV_TRY(parse("segment.shifted", asked.shifted(), days.shifted));
  if (asked.has_first_seen())
    PV_TRY(parse("segment.firstSeen", asked.first_seen(), days.first_seen));
  // All time is no condition: an account that has only been linked has played on no day.
  if (days.played == DaySpan()) days.played.reset();
  // Under a label it still asks for those who began with it.
  if (days.first_seen == DaySpan() && segment.label_ == 0) days.first_seen.reset();
  return segment;
}

bool Segment::AsksOfModel() const {
  return !favorite_.empty() || asked_.has_style() || asked_.has_min_confidence() ||
         asked_.has_max_confidence();
}

bool Segment::has_details() const {
  return AsksOfModel() || !id_key_.empty() || asked_.losing_interest() ||
         last_seen_ != TimeSpan() || !asked_.favorite_then().empty();
}

absl::StatusOr<bool> Segment::Holds(ScannedPlayer& player) {
  const Listed<PlayerRow>& listed = player.listed();
  if (!id_key_.empty() && !absl::StrContains(NameKey(listed.player_id), id_key_)) return false;
  if (!listed.row.test && ((days_.played && listed.row.last_day < days_.played->first) ||
                           (days_.shifted && listed.row.shift_day < days_.shifted->first)))
    return false;
  if (label_ != 0 || days_.played || days_.shifted || days_.first_seen ||
      asked_.losing_interest() || last_seen_ != TimeSpan() || !asked_.favorite_then().empty()) {
    const HeldPlayer* held = player.Held();
    if (held == nullptr) return false;
    PV_ASSIGN(const bool matches, HistoryMatches(*held));
    if (!matches) return false;
  }
  return !AsksOfModel() || ModelMatches(player.Model());
}

bool Segment::ModelMatches(const v1::GetPlayerResponse& model) const {
  return (favorite_.empty() || model.favorite() == favorite_) &&
         (!asked_.has_style() || (model.has_style() && model.style() == asked_.style())) &&
         model.confidence() >= asked_.min_confidence() &&
         (!asked_.has_max_confidence() || model.confidence() < asked_.max_confidence());
}

absl::StatusOr<bool> Segment::HistoryMatches(const HeldPlayer& held) {
  const int64_t last_ms = LastSeenMs(held);

  if (last_ms < last_seen_.since_ms || last_ms >= last_seen_.until_ms ||
      (asked_.losing_interest() && !held.tallies().LosingInterest(today_)) ||
      (days_.first_seen && !WasNew(held.tallies().attendance())))
    return false;
  if (days_.shifted) {
    PV_ASSIGN(const bool shifted, Attended(held, Attendance::kShifted, *days_.shifted));
    if (!shifted) return false;
  }
  if (!asked_.favorite_then().empty()) return HadFavorite(held.tallies().attendance());
  if (!days_.played && label_ == 0) return true;
  return Attended(held, Attendance::kPlayed, days_.played.value_or(DaySpan()));
}

bool Segment::WasNew(const Attendance& attendance) {
  const uint32_t day = attendance.days(Attendance::kPlayed).first();
  if (!days_.first_seen || !days_.first_seen->Holds(day)) return false;
  const std::optional<bool> labelled = attendance.Touches(Attendance::kPlayed, label_, {day, day});
  incomplete_ |= !labelled.has_value();
  return labelled.value_or(false);
}

absl::StatusOr<bool> Segment::HadFavorite(const Attendance& attendance) {
  const DaySpan span = days_.played.value_or(DaySpan());
  const std::string wanted = view_->edition->PresentName(asked_.favorite_then());
  bool forgotten = !attendance.Touches(Attendance::kPlayed, label_, span).has_value();
  uint32_t tried = 0;
  for (const uint32_t day : attendance.days(Attendance::kPlayed, label_).Days()) {
    if (!span.Holds(day)) continue;
    forgotten |= day < attendance.favorites().known_from();
    const uint32_t favorite = attendance.favorites().On(day);
    if (favorite == 0 || std::exchange(tried, favorite) == favorite) continue;
    PV_TRY(view_->CatchUpWith(favorite));
    if (view_->edition->PresentName(view_->Text(favorite)) == wanted) return true;
  }
  incomplete_ |= forgotten;
  return false;
}

absl::StatusOr<bool> Segment::Attended(const HeldPlayer& held, Attendance::What what,
                                       DaySpan days) {
  const std::optional<bool> remembered = held.tallies().attendance().Touches(what, label_, days);
  // The days of a test player are not counted, and so not remembered.
  if (remembered && (*remembered || !held.player().facts().test)) return *remembered;
  std::optional<absl::flat_hash_set<Id>>& players = on_record_.at(what);
  if (!players) {
    PV_ASSIGN(players, PlayersOnRecord(what, days));
  }
  return players->contains(held.id()) ||
         std::ranges::any_of(held.guests(),
                             [&](const Guest& guest) { return players->contains(guest.id); });
}

absl::StatusOr<absl::flat_hash_set<Id>> Segment::PlayersOnRecord(Attendance::What what,
                                                                 DaySpan days) {
  Page page{.kinds = {v1::SHIFT_KIND_SHIFT},
            .outcomes = {v1::OUTCOME_CONFIRMED},
            .label = label_,
            .include_test = true};
  LimitToDays(days, page);
  absl::flat_hash_set<Id> players;
  const auto read = [&](auto scan) {
    absl::Status status = scan.ForEach([&](const auto& listed) {
      players.insert(listed.row.player);
      return absl::OkStatus();
    });
    incomplete_ |= scan.cut();
    return status;
  };
  PV_TRY(what == Attendance::kPlayed ? read(Scan<SessionRow>(*view_, &Store::ListSessions, {page}))
                                     : read(Scan<ShiftRow>(*view_, &Store::ListShifts, {page})));
  return players;
}

}  // namespace playvane
