#include "server/ops/paging.h"

#include <google/protobuf/util/time_util.h>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace playvane {

absl::StatusOr<Place> PlaceBefore(const google::protobuf::Timestamp& time) {
  using google::protobuf::util::TimeUtil;
  if (time.seconds() < TimeUtil::kTimestampMinSeconds ||
      time.seconds() > TimeUtil::kTimestampMaxSeconds) {
    return absl::InvalidArgumentError("since and until must lie in the years 1 to 9999");
  }
  return Place{time.seconds() * 1000 + (int64_t{time.nanos()} + 999'999) / 1'000'000, -1};
}

absl::Status FilterByPlayer(const GameView& view, const std::string& player_id, Page& page) {
  if (player_id.empty()) return absl::OkStatus();
  constexpr Id kNobody = MakeId(1, 0);
  PV_ASSIGN(const std::optional<PlayerSnapshot> player, view.ReadPlayer(player_id));
  page.player = player ? player->row.id : kNobody;
  // The stray space may be the caller's or the game's. These ids may have other owners.
  const std::string bare(absl::StripAsciiWhitespace(player_id));
  for (const std::string& id : {bare, bare + " ", " " + bare}) {
    if (page.player != kNobody) break;
    PV_ASSIGN(const auto row, view.store.FindPlayer(view.game.hasher().Player(id)));
    if (row && !row->barred()) page.player = row->id;
  }
  return absl::OkStatus();
}

std::string PageTokens::Make(const Position& position) const {
  const auto& [key, place] = position;
  const std::string numbers = tokens_.Make({place.time_ms, place.id, key.number});
  return key.text.empty() ? numbers
                          : absl::StrCat(numbers, ".", absl::WebSafeBase64Escape(key.text));
}

absl::StatusOr<Position> PageTokens::Read(absl::string_view token) const {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(token, absl::MaxSplits('.', 1));
  Position position;
  // Tokens words the refusal.
  const bool sound =
      !parts.first.empty() && absl::WebSafeBase64Unescape(parts.second, &position.key.text);
  PV_ASSIGN(const Tokens::Numbers numbers, tokens_.Read(sound ? parts.first : token));
  position.place = {numbers[0], numbers[1]};
  position.key.number = numbers[2];
  return position;
}

}  // namespace playvane
