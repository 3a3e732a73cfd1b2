// The stored form of players and sessions.
#include <utility>

#include "base/try.h"
#include "server/engine/stored/held_player.h"
#include "server/engine/stored/player_state.h"

namespace playvane {
namespace {

// The states of 0.1.2 and earlier begin with an edition's number, which is never zero.
constexpr char kStateMark = 0;

// Each release has added fields at the end.
void TransferSession(Archive& archive, HeldSession& session) {
  archive(session.scene);
  if (archive.exhausted()) return;
  archive(session.evidence_mark, session.labels, session.saved_live);
  if (archive.exhausted()) return;
  uint32_t version = PlayerModel::kVersion;
  archive(session.edition, session.player_actions, session.scene.slate, session.tally, version);
  if (version == PlayerModel::kVersion) archive(session.clock);
}

decltype(HeldSession::saved_labels) LabelState(const Session& session) {
  return {session.status, session.phase, session.labels.size()};
}

}  // namespace

absl::StatusOr<std::unique_ptr<HeldPlayer>> HeldPlayer::Load(const PlayerRow& row) {
  PlayerState state;
  bool sound = false;
  if (row.state.starts_with(kStateMark)) {
    ByteReader in(absl::string_view(row.state).substr(1));
    Archive archive(in);
    archive(state.seed, state.facts, state.rotation, state.tallies, state.served, state.model,
            state.guests, state.crowded_turns);
    sound = in.ok();
  } else {
    sound = ReadEarlyPlayerState(row, state);
  }
  auto held = std::make_unique<HeldPlayer>(
      row.key, Player(row.id, row.game, std::move(state.facts),
                      PlayerModel(state.seed, std::move(state.rotation)), std::move(state.served)));
  if (!sound || !held->player_.LoadModel(state.model))
    return absl::DataLossError("a player's stored model is damaged");
  held->has_stored_sessions_ = true;
  held->first_ms_ = row.first_ms;
  held->tallies_ = std::move(state.tallies);
  held->guests_ = std::move(state.guests);
  held->crowded_turns_ = state.crowded_turns;
  return held;
}

PlayerRow HeldPlayer::Row() {
  PlayerRow row{.id = id(),
                .game = game(),
                .key = key_,
                .action_count = player_.facts().all_actions(),
                .first_ms = first_ms_,
                .state = {kStateMark},
                .test = player_.facts().test,
                .last_day = tallies_.attendance().last(Attendance::kPlayed),
                .shift_day = tallies_.attendance().last(Attendance::kShifted)};
  Archive archive(row.state);
  archive.Save(player_.model().seed(), player_.facts(), player_.model().rotation(), tallies_,
               player_.Shares(tallies_.favorite()), player_.SaveModel(), guests_, crowded_turns_);
  return row;
}

uint64_t SeedOfRow(const PlayerRow& row) {
  return row.state.starts_with(kStateMark)
             ? ByteReader(absl::string_view(row.state).substr(1)).Varint()
             : 0;
}

absl::StatusOr<HeldSession> SessionOfRow(const SessionRow& row) {
  HeldSession session{{.id = row.id,
                       .status = static_cast<SessionStatus>(row.status),
                       .phase = static_cast<Phase>(row.phase),
                       .next_seq = row.next_seq,
                       .event_count = row.event_count,
                       .action_count = row.action_count,
                       .start_ms = row.start_ms,
                       .last_event_ms = row.last_event_ms}};
  ByteReader in(row.state);
  Archive archive(in);
  TransferSession(archive, session);
  if (!in.ok()) return absl::DataLossError("a session's stored scene is damaged");
  session.key = row.key;
  session.commands_only = row.phase == 0;
  session.saved_seq = row.next_seq;
  session.saved_actions = row.action_count;
  session.saved_labels = LabelState(session);
  return session;
}

absl::StatusOr<HeldSession*> HeldPlayer::Add(const SessionRow& row) {
  PV_ASSIGN(HeldSession session, SessionOfRow(row));
  // Up to 0.1.2, a scene moved to each new edition along with its player.
  if (session.edition == 0) session.edition = player_.facts().edition;
  if (session.status == SessionStatus::kLive) return &live_.emplace_back(std::move(session));
  return &(closed_[row.key] = std::move(session));
}

SessionRow HeldPlayer::RowOf(HeldSession& session) const {
  SessionRow row{.id = session.id,
                 .player = id(),
                 .game = game(),
                 .key = session.key,
                 .status = static_cast<int>(session.status),
                 .phase = session.commands_only ? 0 : static_cast<int>(session.phase),
                 .next_seq = session.next_seq,
                 .event_count = session.event_count,
                 .action_count = session.action_count,
                 .start_ms = session.start_ms,
                 .last_event_ms = session.last_event_ms,
                 .test = player_.facts().test};
  Archive archive(row.state);
  TransferSession(archive, session);
  return row;
}

PlayerSnapshot HeldPlayer::Snapshot() {
  PlayerSnapshot snapshot{Row()};
  ForEachSession([&](HeldSession& session) {
    snapshot.sessions.push_back({RowOf(session), session.recent.Snapshot(session.id)});
  });
  return snapshot;
}

void HeldPlayer::Save(const Edition& edition, Commit& commit, TallyChanges& tallies,
                      OpenManifests& manifests) {
  Phase phase{};
  std::string favorite;
  player_.Read(edition, [&](const PlayerModel& model) {
    phase = model.phase(edition.rules());
    favorite = edition.TypeName(model.Favorite(edition.rules()));
  });
  SettleFavorite();
  ForEachSession([&](HeldSession& session) { tallies_.Settle(session.labels, session.tally); });
  tallies_.MoveTo(tallies, player_, edition.TypeSymbol(favorite), live_.size());
  PlayerRow& row = commit.players.emplace_back(Row());
  row.journal_position = commit.position;
  row.phase = player_.facts().linked() ? 0 : static_cast<int>(phase);
  row.favorite = std::move(favorite);

  ForEachSession([&](HeldSession& session) {
    if (!std::exchange(session.dirty, false)) return;
    const uint64_t actions =
        session.action_count - std::exchange(session.saved_actions, session.action_count);
    const bool live = !row.test && session.status == SessionStatus::kLive;
    const int came_alive = int{live} - int{std::exchange(session.saved_live, live)};
    const bool relabel =
        std::exchange(session.saved_labels, LabelState(session)) != LabelState(session);
    for (const uint32_t label : session.labels) {
      if (relabel) {
        commit.labels.push_back({session.id, label, row.game, row.test,
                                 static_cast<int>(session.status), static_cast<int>(session.phase),
                                 session.start_ms});
      }
      if (!row.test)
        tallies.Add(row.game, {Tally::kLabel, label, kLabelActions}, static_cast<double>(actions));
      tallies.Add(row.game, {Tally::kLabel, label, kLabelLiveSessions}, came_alive);
    }
    commit.sessions.push_back(RowOf(session));
    session.recent.Save(session.id, commit.chunks);
    const uint64_t first_seq = std::exchange(session.saved_seq, session.next_seq);
    manifests.Add(row.game, {row.id, session.id, first_seq, session.next_seq});
  });
}

}  // namespace playvane
