#include "server/engine/player.h"

#include <algorithm>
#include <span>
#include <utility>

#include "server/engine/answers.h"
#include "server/engine/event_detail.h"
#include "server/engine/limits.h"
#include "server/engine/manifest.h"

namespace playvane {

absl::StatusOr<std::unique_ptr<Player>> Player::Load(const PlayerRow& row) {
  auto player = std::make_unique<Player>(row.id, row.game, row.key, 0);
  player->has_stored_sessions_ = true;
  ByteReader in(row.state);
  Archive archive(in);
  player->Transfer(archive);
  player->first_ms_ = row.first_ms;
  player->session_count_ = player->tallied_.sessions;
  player->returned_ = player->tallied_.returned;
  if (!in.ok()) return absl::DataLossError("a player's stored model is damaged");
  return player;
}

Session* Player::Find(uint64_t key) {
  for (Session& session : live_) {
    if (session.key == key) return &session;
  }
  const auto it = closed_.find(key);
  return it == closed_.end() ? nullptr : &it->second;
}

Session& Player::Open(Id id, uint64_t key) {
  // A hop between game servers overlaps the session before it, and is no return.
  returned_ |= session_count_++ > 0 && live_.empty();
  return live_.emplace_back(Session{.key = key, .id = id});
}

Session* Player::Surplus() {
  if (live_.size() <= limits::kLiveSessionsPerPlayer) return nullptr;
  // The session that has just become live is the last in the list.
  return std::ranges::min_element(live_.begin(), live_.end() - 1, {}, &Session::last_event_ms);
}

absl::StatusOr<Session*> Player::Add(const SessionRow& row) {
  Session session{.key = row.key,
                  .id = row.id,
                  .status = static_cast<SessionStatus>(row.status),
                  .phase = static_cast<Phase>(row.phase),
                  .next_seq = row.next_seq,
                  .saved_seq = row.next_seq,
                  .event_count = row.event_count,
                  .action_count = row.action_count,
                  .start_ms = row.start_ms,
                  .last_event_ms = row.last_event_ms};
  ByteReader in(row.state);
  Archive archive(in);
  archive(session.scene);
  if (!in.ok()) return absl::DataLossError("a session's stored scene is damaged");
  if (session.status == SessionStatus::kLive) return &live_.emplace_back(std::move(session));
  return &(closed_[row.key] = std::move(session));
}

Session& Player::Apply(Session& session, const Event& event, const Edition& edition,
                       int64_t time_ms, Records& records) {
  if (!LaidOutFor(edition)) {
    const TypeSet reused = edition.ReusedSince(edition_);
    model_.Adopt(edition.rules(), reused);
    for (Session& other : live_) {
      other.scene.Forget(reused);
      other.dirty = true;
    }
    edition_ = edition.number();
  }
  if (next_order_ == 0) first_ms_ = time_ms;
  PlayerModel::News all_news;  // Allocates nothing while it is empty.
  Fold(session, event, edition, all_news);
  for (const ShiftNews& news : all_news) {
    const bool open = news.outcome == Outcome::kOpen;
    records.shifts.push_back(
        {.player = id_,
         .number = news.number,
         .game = game_,
         .session = session.id,
         .seq = session.next_seq,
         .action_index = model_.action_count() - 1,
         .alarm_ms = time_ms,
         .from_type = edition.TypeName(news.from),
         .kind = static_cast<int>(news.kind),
         .location = event.location.symbol != 0 ? event.location.symbol : session.scene.location,
         .evidence = DescribeEvidence(edition, model_, news),
         .outcome = static_cast<int>(news.outcome),
         .to_type = edition.TypeName(news.to),
         .distractions = news.distractions,
         .end_ms = open ? 0 : time_ms});
  }
  if (event.kind == Event::Kind::kPlot) FollowPlot(event, edition, time_ms, records);
  session.recent.Append(session.next_seq, event, {time_ms, edition_, next_order_++});
  if (session.next_seq == 1) session.start_ms = time_ms;
  session.next_seq += event.span();
  session.phase = model_.phase(edition.rules());
  session.dirty = true;

  if (event.kind == Event::Kind::kExpiry) return Refile(session, SessionStatus::kExpired);
  session.last_event_ms = time_ms;
  const bool ended = event.kind == Event::Kind::kEnd || session.status == SessionStatus::kEnded;
  return Refile(session, ended ? SessionStatus::kEnded : SessionStatus::kLive);
}

void Player::Fold(Session& session, const Event& event, const Edition& edition,
                  PlayerModel::News& news) {
  const Rules& rules = edition.rules();
  Scene& scene = session.scene;
  switch (event.kind) {
    case Event::Kind::kAction: {
      ++session.event_count;
      ++session.action_count;
      const int type = edition.Slot(event.type.symbol);
      const size_t distractions = scene.placed.size();
      model_.Act(rules, scene, type, event.distraction.symbol, event.location.symbol, news);
      if (scene.placed.size() < distractions)
        Count(Tally::kDistraction, event.distraction.symbol, 1);
      if (type == kNeutral && !edition.Names(event.type.symbol)) {
        Count(Tally::kUnmapped, event.type.symbol, 0);
      }
      break;
    }
    case Event::Kind::kScene:
      ++session.event_count;
      scene = edition.SceneAfter(event);
      for (const Placed& distraction : scene.placed) Count(Tally::kDistraction, distraction.id, 0);
      return model_.Enter(rules, scene, news);
    case Event::Kind::kEnd:
      ++session.event_count;
      [[fallthrough]];
    case Event::Kind::kExpiry:
      return model_.Leave(rules, scene, news);
    case Event::Kind::kLost:
      // The player may have changed scene in the events that were lost.
      scene = edition.SceneAfter(event);
      break;
    case Event::Kind::kPlot:
      ++session.event_count;
      break;
    case Event::Kind::kRejected:
      break;
  }
}

void Player::FollowPlot(const Event& event, const Edition& edition, int64_t time_ms,
                        Records& records) {
  const v1::Plot plot = DetailOf(event).plot();
  if (edition.story() == nullptr || edition.story()->Point(plot.id()) == kNoIndex) {
    return Count(Tally::kUnknownPlot, event.type.symbol, 0);
  }
  if (story_ == nullptr) story_ = std::make_unique<PlayerStory>();
  std::optional<stored::v1::Telling> finished = story_->Follow(*edition.story(), plot);
  if (!finished) return;
  if (!edition.record().game().rollout().shadow()) {
    finished->set_group(edition.GroupOf(model_.seed()));
  }
  records.stories.push_back({id_, story_->finished(), game_, time_ms, CanonicalBytes(*finished)});
}

void Player::Transfer(Archive& archive) {
  archive(edition_, next_order_, tallied_, model_);
  // Format 1 ends here.
  if (archive.exhausted()) return;
  archive(story_);
}

void Player::Count(Tally kind, uint32_t symbol, uint8_t which) {
  // Repeats are usually recent, and a longer search would make many distinct names quadratic.
  constexpr size_t kSearched = 16;
  for (Counted& counted : std::span(counted_).last(std::min(counted_.size(), kSearched))) {
    if (counted.kind == kind && counted.symbol == symbol && counted.which == which) {
      ++counted.times;
      return;
    }
  }
  counted_.push_back({kind, which, symbol, 1});
}

Session& Player::Refile(Session& session, SessionStatus status) {
  const bool was_live = std::exchange(session.status, status) == SessionStatus::kLive;
  if (was_live == (status == SessionStatus::kLive)) return session;
  if (was_live) {
    const Session* const place = &session;
    Session& moved = closed_[session.key];
    moved = std::move(session);
    live_.erase(place);
    return moved;
  }
  Session& moved = live_.emplace_back(std::move(session));
  closed_.erase(moved.key);
  return moved;
}

void Player::Read(const Edition& edition, absl::FunctionRef<void(const PlayerModel&)> read) {
  if (LaidOutFor(edition)) return read(model_);
  // Only an event may move the model to a new edition, so that the journal records when it did.
  PlayerModel copy = model_.Clone();
  copy.Adopt(edition.rules(), edition.ReusedSince(edition_));
  read(copy);
}

std::unique_ptr<Player> Player::StandIn(const Session* session) {
  auto copy = std::make_unique<Player>(id_, game_, key_, 0);
  copy->edition_ = edition_;
  copy->model_ = model_.Clone();
  copy->Open(0, 0).scene = session != nullptr ? session->scene : Scene();
  return copy;
}

SessionRow Player::Summary(const Session& session) const {
  return {.id = session.id,
          .player = id_,
          .game = game_,
          .key = session.key,
          .status = static_cast<int>(session.status),
          .phase = static_cast<int>(session.phase),
          .next_seq = session.next_seq,
          .event_count = session.event_count,
          .action_count = session.action_count,
          .start_ms = session.start_ms,
          .last_event_ms = session.last_event_ms};
}

void Player::Save(const Edition& edition, Commit& commit, TallyChanges& tallies) {
  PlayerRow& row = commit.players.emplace_back(PlayerRow{.id = id_,
                                                         .game = game_,
                                                         .key = key_,
                                                         .journal_position = commit.position,
                                                         .action_count = model_.action_count(),
                                                         .first_ms = first_ms_});
  Read(edition, [&](const PlayerModel& model) {
    row.phase = static_cast<int>(model.phase(edition.rules()));
    row.favorite = edition.TypeName(model.Favorite(edition.rules()));
  });
  tallied_.AddTo(game_, -1, tallies);
  tallied_ = {.group = static_cast<uint32_t>(edition.GroupOf(model_.seed())),
              .favorite = edition.TypeSymbol(row.favorite),
              .actions = model_.action_count(),
              .sessions = session_count_,
              .live_sessions = static_cast<uint32_t>(live_.size()),
              .returned = returned_};
  tallied_.AddTo(game_, 1, tallies);
  for (const Counted& counted : std::exchange(counted_, {})) {
    tallies.Add(game_, counted.kind, counted.symbol, counted.which, counted.times);
  }
  row.state = State();
  ForEachSession([&](Session& session) {
    if (!std::exchange(session.dirty, false)) return;
    Archive scene(commit.sessions.emplace_back(Summary(session)).state);
    scene(session.scene);
    session.recent.Save(session.id, commit.chunks);
    const uint64_t first_seq = std::exchange(session.saved_seq, session.next_seq);
    AddToManifest(game_, {id_, session.id, first_seq, session.next_seq}, commit);
  });
}

std::string Player::State() {
  std::string state;
  Archive archive(state);
  Transfer(archive);
  return state;
}

void Player::Withdraw(TallyChanges& tallies) const {
  tallied_.AddTo(game_, -1, tallies);
  if (const std::optional<ShiftKind> kind = model_.open_record()) {
    tallies.Add(game_, Tally::kOutcome, static_cast<uint32_t>(*kind),
                static_cast<uint32_t>(Outcome::kUnresolved), 1);
  }
}

void Player::Saved() {
  ForEachSession([](Session& session) { session.recent.Saved(); });
}

bool Player::DropStoredSessions() {
  const size_t dropped = absl::erase_if(closed_, [](const auto& it) { return !it.second.dirty; });
  if (dropped == 0) return false;
  closed_.rehash(0);
  has_stored_sessions_ = true;
  return true;
}

}  // namespace playvane
