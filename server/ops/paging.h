// What every paged list does alike.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/try.h"
#include "server/games/limits.h"
#include "server/ops/game_view.h"
#include "server/ops/selection.h"
#include "server/ops/tokens.h"

namespace playvane {

// A Page's filter for an enumeration, in which zero lets everything through.
inline std::vector<int> IfSet(int value) {
  return value == 0 ? std::vector<int>() : std::vector{value};
}

// Just below every row of the first whole millisecond at or after `time`.
absl::StatusOr<Place> PlaceBefore(const google::protobuf::Timestamp& time);

// Restricts `page` to the player that a filter names, if it names one. If nobody has that very id,
// spaces around it do not count.
absl::Status FilterByPlayer(const GameView& view, const std::string& player_id, Page& page);

// Restricts `page` to the request's `since` and `until`, if it has them.
template <typename Request>
absl::Status LimitToTimes(const Request& request, Page& page) {
  if constexpr (requires { request.since(); }) {
    if (request.has_since()) {
      PV_ASSIGN(const Place low, PlaceBefore(request.since()));
      page.low = std::max(page.low, low);
    }
    if (request.has_until()) {
      PV_ASSIGN(page.high, PlaceBefore(request.until()));
    }
  }
  return absl::OkStatus();
}

// A page's token is the position that the page before it reached.
class PageTokens {
 public:
  PageTokens(absl::string_view list, uint32_t game) : tokens_(list, game) {}

  std::string Make(const Position& position) const;
  absl::StatusOr<Position> Read(absl::string_view token) const;

 private:
  Tokens tokens_;
};

// The first rows of a selection that come after some position.
template <typename Row>
struct FoundRows {
  std::vector<std::pair<Position, Listed<Row>>> rows;
  // Where a search in order of time stopped at its limit, if it did.
  std::optional<Place> stopped_at;
  // How many rows were sorted, if that was not all.
  uint64_t sorted_among = 0;
};

template <typename Row>
absl::StatusOr<FoundRows<Row>> FindByTime(const GameView& view, Selection<Row> selection,
                                          const std::optional<Position>& after, int most) {
  for (Page& page : selection.ranges) {
    page.size = most;
    page.newest_first = selection.descending;
    if (after) (page.newest_first ? page.high : page.low) = after->place;
  }
  Scan<Row> scan(view, selection.list, selection.ranges);
  FoundRows<Row> found;
  while (std::ssize(found.rows) < most) {
    PV_ASSIGN(const Listed<Row>* row, scan.Next());
    if (row == nullptr) break;
    PV_ASSIGN(const bool wanted, selection.Wants(*row));
    if (wanted) found.rows.emplace_back(Position{.place = row->place}, *row);
  }
  if (scan.cut()) found.stopped_at = scan.place();
  return found;
}

template <typename Row>
absl::StatusOr<FoundRows<Row>> FindByKey(const GameView& view, const Selection<Row>& selection,
                                         const std::optional<Position>& after, size_t most) {
  const auto before = [&](const Position& a, const Position& b) {
    return selection.descending ? b < a : a < b;
  };
  std::map<Position, Listed<Row>, decltype(before)> best(before);
  Scan<Row> scan(view, selection.list, selection.ranges);
  PV_TRY(scan.ForEach([&](const Listed<Row>& row) -> absl::Status {
    PV_ASSIGN(const bool wanted, selection.Wants(row));
    if (!wanted) return absl::OkStatus();
    Position position{selection.key(row), row.place};
    if ((after && !before(*after, position)) ||
        (best.size() == most && !before(position, best.rbegin()->first)))
      return absl::OkStatus();
    best.emplace(std::move(position), row);
    if (best.size() > most) best.erase(std::prev(best.end()));
    return absl::OkStatus();
  }));
  return FoundRows<Row>{.rows = {best.begin(), best.end()},
                        .sorted_among = scan.cut() ? scan.read() : 0};
}

// Adds to `out` what `describe` makes of each row of the page that `request` asks for, and sets the
// response's `next_page_token` and `sorted_among`.
template <typename Request, typename Row, typename Describe, typename Message, typename Response>
absl::Status FillPage(const GameView& view, const Request& request, Selection<Row> selection,
                      Describe describe, google::protobuf::RepeatedPtrField<Message>& out,
                      Response& response) {
  const PageTokens tokens(
      Request::descriptor()->name() + (selection.descending ? "-" : "+") + selection.key_name,
      view.game.number());
  PV_ASSIGN(const int size, PageSize(request.page_size()));
  for (Page& page : selection.ranges) PV_TRY(LimitToTimes(request, page));
  std::optional<Position> after;
  if (!request.page_token().empty()) {
    PV_ASSIGN(after, tokens.Read(request.page_token()));
  }
  // One more row shows whether this page is the last.
  PV_ASSIGN(const FoundRows<Row> found, selection.key
                                            ? FindByKey(view, selection, after, size + 1)
                                            : FindByTime(view, selection, after, size + 1));
  if constexpr (requires { response.sorted_among(); })
    response.set_sorted_among(found.sorted_among);
  if (found.stopped_at) response.set_next_page_token(tokens.Make({.place = *found.stopped_at}));
  size_t bytes = 0;
  for (int i = 0; i < std::ssize(found.rows); ++i) {
    if (i == size || bytes >= limits::kReplyBytes) {
      response.set_next_page_token(tokens.Make(found.rows[i - 1].first));
      break;
    }
    PV_ASSIGN(Message message, absl::StatusOr<Message>(describe(found.rows[i].second)));
    bytes += message.ByteSizeLong();
    out.Add(std::move(message));
  }
  return absl::OkStatus();
}

}  // namespace playvane
