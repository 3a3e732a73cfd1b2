// Everything held about one player. A page token is a part, a place in it, and a sequence number.
#include <algorithm>
#include <map>

#include "absl/strings/escaping.h"
#include "server/engine/answers.h"
#include "server/engine/limits.h"
#include "server/ops/game_view.h"
#include "server/ops/messages.h"
#include "server/ops/queries.h"
#include "server/ops/tokens.h"
#include "storage/try.h"

namespace playvane {
namespace {

constexpr size_t kPlayerPageBytes = size_t{1} << 20;
constexpr int kRowsAtOnce = 16;

class PlayerExport {
 public:
  enum Part : int64_t { kModel, kShifts, kStories, kSessions, kDone };

  PlayerExport(const GameView& view, const std::string& player_id, const Tokens::Numbers& place)
      : view_(view), player_id_(player_id), place_(place) {}

  absl::Status Fill(v1::ExportPlayerResponse& page) {
    PV_TRY(view_.Visit(player_id_, nullptr, [&](const Partition::Found& found) {
      if (found.player != nullptr) ReadMemory(*found.player, page);
    }));
    if (player_ == 0) return absl::NotFoundError("nothing is held about this player");
    if (place_[0] == kModel) place_ = Start(kShifts);
    while (place_[0] == kShifts && !full()) {
      PV_TRY(AddRows(&Store::ListShifts, kStories, [&](const Listed<ShiftRow>& row) {
        return (*page.add_shifts() = view_.Describe(row)).ByteSizeLong();
      }));
    }
    while (place_[0] == kStories && !full()) {
      PV_TRY(AddRows(&Store::ListStories, kSessions, [&](const Listed<StoryRow>& row) {
        return (*page.add_stories() = Told(row)).ByteSizeLong();
      }));
    }
    return place_[0] == kSessions ? AddSessions(page) : absl::OkStatus();
  }

  const Tokens::Numbers& place() const { return place_; }

 private:
  struct Held {
    SessionRow row;
    History history;
  };

  static Tokens::Numbers Start(Part part) { return {part, 0, 0}; }
  bool full() const { return bytes_ >= kPlayerPageBytes; }

  static v1::ToldStory Told(const Listed<StoryRow>& listed) {
    stored::v1::Telling record;
    record.ParseFromString(listed.row.data);
    v1::ToldStory told;
    told.set_player_id(listed.player_id);
    told.set_number(listed.row.number);
    *told.mutable_steps() = record.steps();
    *told.mutable_score()->mutable_features() = record.features();
    told.set_group(record.group());
    *told.mutable_end_time() = ToTimestamp(listed.row.end_ms);
    return told;
  }

  void ReadMemory(Player& player, v1::ExportPlayerResponse& page) {
    player_ = player.id();
    player.ForEachSession([&](Session& session) {
      Held& held = sessions_[session.id] = {player.Summary(session), {session.id}};
      session.recent.Copy(session.id, held.history.recent);
    });
    if (place_[0] != kModel) return;
    *page.mutable_player() = view_.Describe(player, player_id_);
    if (player.story() != nullptr) *page.mutable_story_so_far() = player.story()->so_far().steps();
    page.set_stored_state(absl::Base64Escape(player.State()));
  }

  template <typename Row, typename Add>
  absl::Status AddRows(Store::Rows<Listed<Row>> (Store::*list)(const Page&), Part next, Add add) {
    PV_ASSIGN(const auto rows, (view_.store.*list)({.game = view_.game.number(),
                                                    .size = kRowsAtOnce,
                                                    .newest_first = false,
                                                    .low = {place_[1], place_[2]},
                                                    .player = player_}));
    for (const Listed<Row>& row : rows) {
      bytes_ += add(row);
      place_ = {place_[0], row.place.time_ms, row.place.id};
    }
    if (rows.size() < kRowsAtOnce) place_ = Start(next);
    return absl::OkStatus();
  }

  absl::Status AddSessions(v1::ExportPlayerResponse& page) {
    // Whatever was not in memory a moment ago was in the store by then.
    PV_ASSIGN(const auto stored, view_.store.SessionsOf(player_, std::numeric_limits<int>::max()));
    for (const SessionRow& row : stored) sessions_.try_emplace(row.id, Held{row, {row.id}});
    for (auto it = sessions_.lower_bound(place_[1]); it != sessions_.end();) {
      if (full()) return absl::OkStatus();
      const auto& [row, history] = it->second;
      PV_ASSIGN(const std::string session_id, view_.RawId(row.id));
      if (place_[2] == 0) {
        *page.add_sessions() = view_.Describe(Listed<SessionRow>{{}, player_id_, session_id, row});
      }
      v1::ExportedRun& run = *page.add_runs();
      run.set_player_id(player_id_);
      run.set_session_id(session_id);
      run.set_group(view_.GroupOf(player_id_));
      PV_ASSIGN(const uint64_t next,
                ReadEvents(view_.store, history, std::max<int64_t>(place_[2], 1), row.next_seq,
                           10 * limits::kPageSize, view_.game.vocabulary(), *run.mutable_events()));
      bytes_ += run.ByteSizeLong();
      const bool more = next < row.next_seq;
      place_ = {kSessions, static_cast<int64_t>(row.id) + !more,
                more ? static_cast<int64_t>(next) : 0};
      if (!more) ++it;
    }
    place_ = Start(kDone);
    return absl::OkStatus();
  }

  const GameView& view_;
  const std::string& player_id_;
  Tokens::Numbers place_;
  Id player_ = 0;
  std::map<Id, Held> sessions_;
  size_t bytes_ = 0;
};

}  // namespace

absl::StatusOr<v1::ExportPlayerResponse> Queries::ExportPlayer(
    const v1::ExportPlayerRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  const Tokens tokens("player", view.game.number());
  PV_ASSIGN(const Tokens::Numbers place, tokens.Read(request.page_token()));
  PlayerExport exporter(view, request.player_id(), place);
  v1::ExportPlayerResponse page;
  PV_TRY(exporter.Fill(page));
  if (exporter.place()[0] < PlayerExport::kDone) {
    page.set_next_page_token(tokens.Make(exporter.place()));
  }
  return page;
}

}  // namespace playvane
