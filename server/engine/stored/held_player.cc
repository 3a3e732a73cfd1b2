#include "server/engine/stored/held_player.h"

#include <algorithm>

#include "base/check.h"
#include "server/games/limits.h"
#include "server/players/event_detail.h"

namespace playvane {
namespace {

// One person may have a few sessions at once, or send many unended ones in a row. An id is shared
// once its sessions have often taken turns in a crowd of this many, all heard in the last minute.
constexpr size_t kCrowd = 8;
constexpr int64_t kCrowdMs = 60'000;
constexpr uint32_t kCrowdedTurns = 24;

// Whether a session will have had nothing but a tester's commands, once it has had `event`.
bool StaysCommandsOnly(const HeldSession& session, const Event& event) {
  if (session.next_seq > 1 && !session.commands_only) return false;
  if (event.kind == Event::Kind::kEnd || event.kind == Event::Kind::kExpiry)
    return session.commands_only;
  return event.kind == Event::Kind::kDetail && DetailOf(event).has_tester();
}

}  // namespace

HeldSession* HeldPlayer::Find(uint64_t key) {
  for (HeldSession& session : live_) {
    if (session.key == key) return &session;
  }
  const auto it = closed_.find(key);
  return it == closed_.end() ? nullptr : &it->second;
}

HeldSession& HeldPlayer::Open(Id id, uint64_t key) {
  tallies_.AddSessions(1);
  HeldSession& session = live_.emplace_back();
  session.id = id;
  session.key = key;
  return session;
}

HeldSession* HeldPlayer::Surplus() {
  if (live_.size() <= limits::kLiveSessionsPerPlayer) return nullptr;
  // The session that has just become live is the last in the list.
  return std::ranges::min_element(live_.begin(), live_.end() - 1, {}, &Session::last_event_ms);
}

void HeldPlayer::SettleFavorite() {
  const std::shared_ptr<const Edition> edition = std::move(unsettled_);
  if (edition == nullptr || player_.facts().edition > edition->number()) return;
  player_.Read(*edition, [&](const PlayerModel& model) {
    tallies_.SetDaysFavorite(
        player_, edition->TypeSymbol(edition->TypeName(model.Favorite(edition->rules()))));
  });
}

HeldSession& HeldPlayer::Apply(HeldSession& session, const Event& event, const Edition& edition,
                               int64_t time_ms, Effects& effects) {
  // A detail may make them a test player, who is no longer counted.
  if (unsettled_.get() != &edition || event.kind == Event::Kind::kDetail ||
      (time_ms != tallies_.last_ms() && DayOf(time_ms) != DayOf(tallies_.last_ms()))) {
    SettleFavorite();
    if (event.kind != Event::Kind::kExpiry) unsettled_ = edition.weak_from_this().lock();
  }
  const uint64_t order = player_.facts().next_order;
  if (first_ms_ == 0) first_ms_ = time_ms;
  if (live_.size() >= kCrowd) WatchForSharing(session, event, time_ms);
  session.recent.Append(session.next_seq, event, {time_ms, edition.number(), order});
  session.dirty = true;
  if (session.commands_only != StaysCommandsOnly(session, event)) {
    session.commands_only = !session.commands_only;
    tallies_.AddSessions(session.commands_only ? -1 : 1);
  }

  const bool was_live = session.status == SessionStatus::kLive;
  size_t labels = session.labels.size();
  const size_t shifts = effects.shifts.size();
  const int64_t previous_ms = session.last_event_ms;
  const bool first = session.next_seq == 1;
  player_.Apply(session, event, edition, time_ms, effects);
  tallies_.Note({event, edition, time_ms, previous_ms, first, labels, effects.counts,
                 std::span(effects.shifts).subspan(shifts)},
                player_, session, session.tally);
  effects.counts.clear();
  for (; labels < session.labels.size(); ++labels) {
    tallies_.NoteLabel(session.labels[labels], player_.facts().test, session.saved_live,
                       session.saved_actions);
  }
  return was_live == (session.status == SessionStatus::kLive) ? session : Refile(session);
}

void HeldPlayer::WatchForSharing(const HeldSession& session, const Event& event, int64_t time_ms) {
  if (event.kind != Event::Kind::kAction || event.restored || player_.facts().shared) return;
  // A session's first action is no sign of a crowd: each session of a backlog has one.
  if (session.action_count == 0) return;
  const auto acted_since = [&](const Session& other) {
    return other.player_actions > session.player_actions &&
           time_ms - other.last_event_ms <= kCrowdMs;
  };
  if (std::cmp_greater_equal(1 + std::ranges::count_if(live_, acted_since), kCrowd) &&
      ++crowded_turns_ >= kCrowdedTurns)
    player_.MarkShared();
}

HeldSession& HeldPlayer::Refile(HeldSession& session) {
  if (session.status == SessionStatus::kLive) {
    HeldSession& moved = live_.emplace_back(std::move(session));
    PV_CHECK(closed_.erase(moved.key) == 1);
    return moved;
  }
  const HeldSession* const place = &session;
  PV_CHECK(place >= live_.begin() && place < live_.end());
  HeldSession& moved = closed_[session.key];
  moved = std::move(session);
  live_.erase(place);
  return moved;
}

void HeldPlayer::Saved() {
  ForEachSession([](HeldSession& session) { session.recent.Saved(); });
}

bool HeldPlayer::DropStoredSessions() {
  const size_t dropped = absl::erase_if(closed_, [](const auto& it) { return !it.second.dirty; });
  if (dropped == 0) return false;
  closed_.rehash(0);
  has_stored_sessions_ = true;
  return true;
}

}  // namespace playvane
