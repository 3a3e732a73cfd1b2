#include "client/replay/log_traffic.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "client/logs/log_game.h"

namespace playvane {
namespace {

// Copies of a player start up to this far apart, so that they do not all act in one instant.
constexpr int64_t kStaggerMicros = 1'000'000;

}  // namespace

LogTraffic::LogTraffic(const ActionLog& log, Cast cast)
    : log_(log),
      cast_(std::move(cast)),
      random_(cast_.seed),
      closes_(std::min(cast_.seats, log.players.size())),
      seats_(cast_.seats) {
  for (size_t player = 0; player < closes_.size(); ++player) {
    const std::vector<LoggedAction>& rows = log.players[player].actions;
    closes_[player].resize(rows.size());
    absl::flat_hash_set<uint32_t> seen;
    for (size_t i = rows.size(); i-- > 0;) {
      closes_[player][i] = seen.insert(rows[i].session).second;
      first_time_ = std::min(first_time_, rows[i].time);
      last_time_ = std::max(last_time_, rows[i].time);
    }
  }
}

absl::StatusOr<v1::Game> LogTraffic::Define(const ReplayOptions& options) const {
  absl::StatusOr<v1::Game> game = GameOfLog(log_, options.neutral_types);
  if (game.ok()) game->set_id(options.game);
  return game;
}

Traffic::Played LogTraffic::Play(size_t seat, sdk::Client& client, sdk::Tag tag) {
  Seat& state = seats_[seat];
  const std::vector<bool>& closes = closes_[Original(seat)];
  const LoggedAction& row = log_.players[Original(seat)].actions[state.row];
  auto session = state.open.find(row.session);
  if (session == state.open.end()) {
    session = state.open
                  .emplace(row.session,
                           client.StartSession(PlayerId(seat, state.round), SessionId(row.session)))
                  .first;
    ++sessions_started_;
  }

  Played played;
  const std::span<const RowEvent> events = EventsOfRow(row);
  if (state.sent == events.size()) {
    client.EndSession(session->second, tag);
  } else if (events[state.sent] == RowEvent::kScene) {
    sdk::Scene scene{.location = log_.locations[row.location], .available = log_.offers[row.offer]};
    if (log_.has_dates) scene.client_time_ms = row.time / 1000;
    client.TrackScene(session->second, std::move(scene), tag);
  } else {
    sdk::Action action{.type = log_.types[row.type], .location = log_.locations[row.location]};
    if (log_.has_dates) action.client_time_ms = row.time / 1000;
    action.play_time_ms = PlayTimeOf(log_, row);
    client.TrackAction(session->second, std::move(action), tag);
    if (random_.Uniform() < cast_.decide_share) {
      played.asked =
          client.Decide(session->second, log_.locations[row.location], log_.offers[row.offer]);
    }
  }
  if (++state.sent < events.size() + (closes[state.row] && ends_sessions() ? 1 : 0)) return played;
  state.sent = 0;
  if (closes[state.row]) state.open.erase(session);
  if (++state.row == closes.size()) {
    state = {.round = state.round + 1};
    played.finished = !cast_.repeats;
  }
  return played;
}

std::chrono::microseconds LogTraffic::NextTime(size_t seat) const {
  const Seat& state = seats_[seat];
  // Multiples of the golden ratio spread evenly, however many there are.
  const size_t copy = seat / log_.players.size();
  const double stagger =
      std::fmod(static_cast<double>(copy) * std::numbers::phi, 1) * kStaggerMicros;
  const int64_t period = last_time_ - first_time_ + kStaggerMicros;
  return std::chrono::microseconds(log_.players[Original(seat)].actions[state.row].time -
                                   first_time_ + static_cast<int64_t>(state.round) * period +
                                   static_cast<int64_t>(stagger));
}

void LogTraffic::VisitSent(const std::function<bool(const SentPlayer&)>& visit) const {
  for (size_t seat = 0; seat < seats_.size(); ++seat) {
    const Seat& state = seats_[seat];
    for (uint64_t round = 0; round < state.round; ++round) {
      if (!visit(Sent(seat, round, closes_[Original(seat)].size(), 0))) return;
    }
    if (state.row == 0 && state.sent == 0) continue;
    if (!visit(Sent(seat, state.round, state.row, state.sent))) return;
  }
}

std::string LogTraffic::PlayerId(size_t seat, uint64_t round) const {
  if (cast_.player_prefix.empty()) return log_.players[Original(seat)].id;
  return absl::StrCat(cast_.player_prefix, round * seats_.size() + seat);
}

std::string LogTraffic::SessionId(uint32_t session) const {
  const std::string& id = log_.sessions[session];
  return cast_.session_prefix + (id.empty() ? "log" : id);
}

SentPlayer LogTraffic::Sent(size_t seat, uint64_t round, size_t rows, size_t part) const {
  SentPlayer sent{.id = PlayerId(seat, round)};
  absl::flat_hash_map<uint32_t, size_t> places;
  for (size_t i = 0; i < rows + std::min<size_t>(part, 1); ++i) {
    const LoggedAction& row = log_.players[Original(seat)].actions[i];
    const uint32_t session = row.session;
    const auto [place, is_new] = places.try_emplace(session, places.size());
    if (is_new) sent.sessions.push_back({SessionId(session)});
    const bool ended = i < rows && closes_[Original(seat)][i] && ends_sessions();
    const auto events = EventsOfRow(row).first(i < rows ? EventsOfRow(row).size() : part);
    sent.actions += std::ranges::count(events, RowEvent::kAction);
    sent.sessions[place->second].events += events.size() + (ended ? 1 : 0);
  }
  return sent;
}

}  // namespace playvane
