// Everything held about one player. A page token is a part, a place in it, a sequence number, and
// which of the player's ids these are of.
#include <map>

#include "absl/strings/escaping.h"
#include "base/try.h"
#include "server/games/limits.h"
#include "server/ops/game_view.h"
#include "server/ops/messages.h"
#include "server/ops/queries.h"
#include "server/ops/stored_events.h"
#include "server/ops/tokens.h"

namespace playvane {
namespace {

constexpr size_t kPlayerPageBytes = size_t{1} << 20;
// A story can take over 100 KB, and a page holds thousands of short sessions.
constexpr int kRowsAtOnce = 16;
constexpr int kSessionsAtOnce = 256;
// Events of each of those that are read along with it.
constexpr uint64_t kEventsReadAhead = 200;

class PlayerExport {
 public:
  enum Part : int64_t { kModel, kShifts, kStories, kSessions, kDone };

  // `bytes` are those that the page holds already.
  PlayerExport(const GameView& view, const std::string& player_id, const Tokens::Numbers& place,
               size_t bytes)
      : view_(view), player_id_(player_id), place_(place), bytes_(bytes) {}

  absl::Status Fill(PlayerSnapshot& player, bool linked, v1::ExportPlayerResponse& page) {
    player_ = player.row.id;
    seed_ = SeedOfRow(player.row);
    for (auto& [row, history] : player.sessions)
      in_memory_[{row.start_ms, static_cast<int64_t>(row.id)}] = {row, "", std::move(history)};
    if (place_[0] == kModel) PV_TRY(AddModel(player.row, linked ? *page.add_linked() : page));
    while (place_[0] == kShifts && !full()) {
      PV_TRY(AddRows(&Store::ListShifts, kStories, [&](const Listed<ShiftRow>& row) {
        return (*page.add_shifts() = view_.Describe(row)).ByteSizeLong();
      }));
    }
    while (place_[0] == kStories && !full()) {
      PV_TRY(AddRows(&Store::ListStories, kSessions, [&](const Listed<StoryRow>& row) {
        return (*page.add_stories() = ToMessage(row)).ByteSizeLong();
      }));
    }
    return place_[0] == kSessions ? AddSessions(page) : absl::OkStatus();
  }

  const Tokens::Numbers& place() const { return place_; }
  size_t bytes() const { return bytes_; }

 private:
  struct Held {
    SessionRow row;
    std::string session_id;  // Empty until it has been read.
    History history;
  };

  static Tokens::Numbers Start(Part part) { return {part, 0, 0}; }
  bool full() const { return bytes_ >= kPlayerPageBytes; }

  absl::Status AddModel(const PlayerRow& row, v1::ExportPlayerResponse& page) {
    PV_ASSIGN(const std::unique_ptr<HeldPlayer> held, HeldPlayer::Load(row));
    *page.mutable_player() = view_.Describe(*held, player_id_);
    if (const auto& story = held->player().facts().story)
      *page.mutable_story_so_far() = story->so_far().steps();
    page.set_stored_state(absl::Base64Escape(row.state));
    bytes_ += page.stored_state().size();
    place_ = Start(kShifts);
    return absl::OkStatus();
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

  // The next few sessions from `place_` on. None if all have been exported.
  absl::StatusOr<std::map<Place, Held>> NextSessions() {
    // A session that is under way is read again.
    const Place low{place_[1], place_[2] - (place_[3] != 0 ? 1 : 0)};
    // Whatever was not in memory a moment ago was in the store by then.
    PV_ASSIGN(auto stored, view_.store.ListSessions({.game = view_.game.number(),
                                                     .size = kSessionsAtOnce,
                                                     .newest_first = false,
                                                     .low = low,
                                                     .player = player_}));
    const bool last = stored.size() < kSessionsAtOnce;
    std::map<Place, Held> sessions(
        in_memory_.upper_bound(low),
        last ? in_memory_.end() : in_memory_.upper_bound(stored.back().place));
    std::vector<RunName> runs;
    for (const Listed<SessionRow>& listed : stored) {
      const SessionRow& row = listed.row;
      const auto [it, added] = sessions.try_emplace(listed.place, Held{row, "", {row.id}});
      it->second.session_id = listed.session_id;
      if (added && row.next_seq <= kEventsReadAhead)
        runs.push_back({player_, row.id, 1, row.next_seq});
    }
    PV_ASSIGN(std::vector<RunRows> found, view_.store.FindRuns(runs));
    size_t next = 0;
    for (auto& [place, held] : sessions) {
      if (next < runs.size() && runs[next].session == held.row.id)
        held.history.recent = std::move(found[next++].chunks);
    }
    return sessions;
  }

  absl::Status AddSessions(v1::ExportPlayerResponse& page) {
    while (!full()) {
      PV_ASSIGN(auto sessions, NextSessions());
      if (sessions.empty()) {
        place_ = Start(kDone);
        break;
      }
      for (auto it = sessions.begin(); it != sessions.end() && !full();) {
        PV_TRY(AddRun(it->first, it->second, page));
        if (place_[3] == 0) ++it;
      }
    }
    return absl::OkStatus();
  }

  // Adds the next of a session's events.
  absl::Status AddRun(const Place& place, Held& session, v1::ExportPlayerResponse& page) {
    const SessionRow& row = session.row;
    if (session.session_id.empty()) {
      PV_ASSIGN(session.session_id, view_.engine.RawId(row.id));
      // A failed commit or a deletion has taken the session since the snapshot.
      if (session.session_id.empty())
        return absl::UnavailableError("the player has just changed: ask again");
    }
    const bool begun = place_[3] != 0 && place_[2] == place.id;
    if (!begun) {
      bytes_ += (*page.add_sessions() =
                     view_.Describe(Listed<SessionRow>{{}, player_id_, session.session_id, row}))
                    .ByteSizeLong();
    }
    v1::ExportedRun& run = *page.add_runs();
    run.set_player_id(player_id_);
    run.set_session_id(session.session_id);
    run.set_group(view_.GroupOf(player_id_, seed_));
    PV_ASSIGN(const uint64_t next,
              ReadEvents(view_.store, session.history, begun ? place_[3] : 1, row.next_seq,
                         10 * limits::kPageSize, view_.game.vocabulary(), run));
    bytes_ += run.ByteSizeLong();
    place_ = {kSessions, place.time_ms, place.id,
              next < row.next_seq ? static_cast<int64_t>(next) : 0};
    return absl::OkStatus();
  }

  const GameView& view_;
  const std::string& player_id_;
  Tokens::Numbers place_;
  size_t bytes_;
  Id player_ = 0;
  uint64_t seed_ = 0;
  std::map<Place, Held> in_memory_;
};

}  // namespace

absl::StatusOr<v1::ExportPlayerResponse> Queries::ExportPlayer(
    const v1::ExportPlayerRequest& request) {
  PV_ASSIGN(const GameView view, GameView::Of(engine_, store_, request.game()));
  const Tokens tokens("player", view.game.number());
  PV_ASSIGN(Tokens::Numbers place, tokens.Read(request.page_token()));
  PV_ASSIGN(std::optional<PlayerSnapshot> own, view.ReadPlayer(request.player_id()));
  if (!own) return absl::NotFoundError("nothing is held about this player");
  PV_ASSIGN(std::vector<PlayerSnapshot> ids, engine_.ReadLinked(view.game, request.player_id()));
  // Another server's rows may have symbols that are new to this one.
  if (!ids.empty()) PV_TRY(view.CatchUp());
  ids.insert(ids.begin(), *std::move(own));
  v1::ExportPlayerResponse page;
  size_t bytes = 0;
  for (auto next = static_cast<size_t>(place[4]); next < ids.size(); ++next, place = {}) {
    std::string id = request.player_id();
    if (next > 0) {
      PV_ASSIGN(id, engine_.RawId(ids[next].row.id));
      if (id.empty()) return absl::UnavailableError("the player has just changed: ask again");
    }
    PlayerExport exporter(view, id, place, bytes);
    if (bytes < kPlayerPageBytes) PV_TRY(exporter.Fill(ids[next], /*linked=*/next > 0, page));
    bytes = exporter.bytes();
    place = exporter.place();
    if (place[0] >= PlayerExport::kDone) continue;
    place[4] = static_cast<int64_t>(next);
    page.set_next_page_token(tokens.Make(place));
    break;
  }
  return page;
}

}  // namespace playvane
