// Tells whether a stored player is in a segment.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "server/games/time_span.h"
#include "server/ops/game_view.h"

namespace playvane {

// The days that a span touches.
DaySpan DaysTouched(const TimeSpan& span);
// Restricts `page` to the rows of those days.
void LimitToDays(DaySpan days, Page& page);

// A listed player, whose state and model are only worked out if they are asked for.
class ScannedPlayer {
 public:
  // Both must outlive this object.
  ScannedPlayer(const GameView& view, const Listed<PlayerRow>& listed)
      : view_(view), listed_(listed) {}

  const Listed<PlayerRow>& listed() const { return listed_; }
  // Null if the row is damaged, which must not stop a search among the others.
  const HeldPlayer* Held();
  // Under the present definition and profile, which the row's favourite may be older than. Empty
  // if the row is damaged.
  const v1::GetPlayerResponse& Model();

 private:
  const GameView& view_;
  const Listed<PlayerRow>& listed_;
  std::unique_ptr<HeldPlayer> held_;
  std::optional<v1::GetPlayerResponse> model_;
};

class Segment {
 public:
  // The conditions that the summary also counts by.
  struct Days {
    std::optional<DaySpan> played;
    std::optional<DaySpan> shifted;
    std::optional<DaySpan> first_seen;
  };

  // `favorite` is one more condition, unless it is empty. `view` must outlive the result.
  static absl::StatusOr<Segment> Parse(const GameView& view, const v1::Segment& asked,
                                       const std::string& favorite = "");

  absl::StatusOr<bool> Holds(ScannedPlayer& player);

  const Days& days() const { return days_; }
  uint32_t label() const { return label_; }
  // Whether it has any condition besides those two.
  bool has_details() const;
  uint32_t today() const { return today_; }
  // Whether it may have left players out, because their days lay in too many rows to read.
  bool incomplete() const { return incomplete_; }

 private:
  Segment(const GameView& view, v1::Segment asked) : view_(&view), asked_(std::move(asked)) {}

  bool AsksOfModel() const;
  bool ModelMatches(const v1::GetPlayerResponse& model) const;
  absl::StatusOr<bool> HistoryMatches(const HeldPlayer& held);
  // Whether their first day in the game is in `first_seen`, and they had the label on it.
  bool WasNew(const Attendance& attendance);
  absl::StatusOr<bool> Attended(const HeldPlayer& held, Attendance::What what, DaySpan days);
  absl::StatusOr<bool> HadFavorite(const Attendance& attendance);
  // The players who have a session, or a confirmed shift, that began on those days.
  absl::StatusOr<absl::flat_hash_set<Id>> PlayersOnRecord(Attendance::What what, DaySpan days);

  const GameView* view_;
  v1::Segment asked_;
  std::string id_key_;
  std::string favorite_;
  uint32_t label_ = 0;
  uint32_t today_ = 0;
  TimeSpan last_seen_;
  Days days_;
  // By Attendance::What. Read for the first player whose own state does not remember.
  std::array<std::optional<absl::flat_hash_set<Id>>, 2> on_record_;
  bool incomplete_ = false;
};

}  // namespace playvane
