#include "server/engine/partition.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "base/check.h"
#include "base/days.h"
#include "base/try.h"
#include "server/engine/stored/rebuild.h"

namespace playvane {
namespace {

template <typename Row>
void MoveRows(std::vector<Row>& from, std::vector<Row>& to) {
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

void CountShift(const ShiftRow& shift, Game& game, TallyChanges& tallies) {
  if (shift.test) return;
  const auto add = [&](Tally kind, uint32_t a, uint32_t b) {
    ForGameAndLabels(shift.labels, [&](uint32_t label) {
      tallies.AddDated(shift.game, {kind, a, b, label, DayOf(shift.alarm_ms)},
                       shift.withdrawn ? -1 : 1);
    });
  };
  const auto outcome = static_cast<Outcome>(shift.outcome);
  add(Tally::kOutcome, shift.kind, shift.outcome);
  if (static_cast<ShiftKind>(shift.kind) == ShiftKind::kUnmet) {
    return game.activity().Count(
        [&](GameStats& stats) { stats.unmet += outcome == Outcome::kOpen && !shift.withdrawn; });
  }
  // In Outcome's order.
  constexpr std::array kCounts = {&GameStats::alarms, &GameStats::confirmed, &GameStats::dismissed,
                                  &GameStats::unresolved};
  game.activity().Count([&](GameStats& stats) { ++(stats.*kCounts.at(shift.outcome)); });
  if (outcome == Outcome::kOpen) add(Tally::kLocation, shift.location, 0);
  if (outcome == Outcome::kConfirmed) {
    add(Tally::kConfirmedLocation, shift.location, 0);
    add(Tally::kFlow, game.vocabulary().Find(NameKind::kType, shift.from_type),
        game.vocabulary().Find(NameKind::kType, shift.to_type));
  }
}

}  // namespace

absl::StatusOr<DoomedPlayer> DoomedPlayer::Read(Store& store, const PlayerRow& row, bool expired) {
  DoomedPlayer doomed{.expired = expired};
  PV_ASSIGN(doomed.held, HeldPlayer::Load(row));
  const Player& player = doomed.held->player();
  if (!player.outdated() && !player.model().open_record()) return doomed;
  PV_ASSIGN(std::optional<ShiftRow> last, store.LastShift(row.id));
  if (!last || last->outcome != static_cast<int>(Outcome::kOpen)) return doomed;
  last->labels = player.facts().alarm_labels;
  doomed.unresolved = Unresolved(*std::move(last), player, /*time_ms=*/0);
  return doomed;
}

void Partition::Hold(int64_t epoch, uint64_t position) {
  PV_CHECK(!held());
  epoch_ = epoch;
  position_ = position;
  for (const auto& [key, player] : players_) CountLive(*player, 0);
  state_ = State::kSettling;
}

void Partition::Clear() {
  for (const auto& [key, player] : players_) {
    if (!held() || player->live().empty()) continue;
    ProbeGate& gate = registry_.Find(player->game())->gate();
    gate.AddPlaying(-1);
    gate.Release(player->id());
  }
  state_ = State::kAway;
  dirty_.clear();
  players_.clear();
  manifests_ = {};
  closings_ = live_sessions_ = 0;
  ++evictions_;
}

HeldPlayer& Partition::OpenPlayer(const Game& game, const PlayerKey& key, absl::string_view id) {
  const uint64_t seed = PlayerSeed(game.edition()->record().game().id(), id);
  last_id_ = raw_ids_.Add(index_, id);
  HeldPlayer& player =
      Insert(std::make_unique<HeldPlayer>(key, Player(last_id_, game.number(), seed)));
  journal_.OpenPlayer(player.id(), game.number(), key, seed);
  journal_.SetModel(player.id(), player.player().SaveModel());
  return player;
}

HeldSession& Partition::OpenSession(HeldPlayer& player, uint64_t key, absl::string_view id) {
  last_id_ = raw_ids_.Add(index_, id);
  HeldSession& session = player.Open(last_id_, key);
  CountLive(player, player.live().size() - 1);
  journal_.OpenSession(player.id(), session.id, key);
  return session;
}

HeldSession& Partition::Apply(HeldPlayer& player, HeldSession& session, const Event& event,
                              const Edition& edition, int64_t time_ms) {
  // A model that only stands in would write shift records under numbers that are taken.
  PV_CHECK(!player.player().outdated() || event.kind == Event::Kind::kExpiry);
  journal_.Append(player.id(), session.id, event, time_ms, edition.number());
  MarkDirty(player, position_);
  const size_t were_live = player.live().size();
  const size_t shifts = effects_.shifts.size();
  HeldSession& applied = player.Apply(session, event, edition, time_ms, effects_);
  if (player.live().size() != were_live) CountLive(player, were_live);
  if (effects_.shifts.size() != shifts && !player.player().model().open_record()) {
    registry_.Find(player.game())->gate().Release(player.id());
  }
  if (event.kind == Event::Kind::kEnd || event.kind == Event::Kind::kExpiry) {
    ++player.closings;
    ++closings_;
  }
  const uint64_t key = applied.key;
  HeldSession* surplus = player.Surplus();
  if (surplus == nullptr) return applied;
  Apply(player, *surplus, {.kind = Event::Kind::kExpiry}, edition, time_ms);
  return *player.Find(key);
}

absl::Status Partition::Apply(HeldPlayer& player, const LinkChange& change,
                              const Edition& edition) {
  PV_TRY(player.Apply(change, edition, effects_));
  journal_.Link(player.id(), change);
  MarkDirty(player, position_);
  registry_.Find(player.game())->gate().Release(player.id());
  return absl::OkStatus();
}

void Partition::CountLive(const HeldPlayer& player, size_t were_live) {
  live_sessions_ += player.live().size() - were_live;
  if (player.live().empty() == (were_live == 0)) return;
  ProbeGate& gate = registry_.Find(player.game())->gate();
  gate.AddPlaying(were_live == 0 ? 1 : -1);
  if (were_live != 0 && player.player().model().open_record()) gate.Release(player.id());
}

void Partition::Bar(const PlayerKey& key) {
  leaving_[key] = true;
  ++evictions_;
  const auto it = players_.find(key);
  while (it != players_.end() && !it->second->live().empty())
    Expire(*it->second, it->second->live().front().key);
}

void Partition::Erase(DoomedPlayer player) {
  const PlayerKey key = player.held->key();
  const Id id = player.held->id();
  erased_[id] = std::move(player);
  Evict(key);
}

void Partition::Evict(const PlayerKey& key) {
  const HeldPlayer* in_memory = Peek(key);
  PV_CHECK(in_memory == nullptr || (in_memory->dirty_since == 0 && !in_memory->saving));
  leaving_.try_emplace(key, false);
  players_.erase(key);
  ++evictions_;
}

void Partition::Forget(const PlayerKey& key) {
  leaving_.erase(key);
  ++evictions_;
}

void Partition::Drain(Commit& commit, TallyChanges& tallies, size_t players) {
  for (ShiftRow& shift : effects_.shifts) {
    CountShift(shift, *registry_.Find(shift.game), tallies);
    if (shift.withdrawn)
      std::erase_if(commit.shifts, [&](const ShiftRow& row) {
        return row.player == shift.player && row.number == shift.number;
      });
    (shift.withdrawn ? commit.withdrawn_shifts : commit.shifts).push_back(std::move(shift));
  }
  effects_.shifts.clear();
  journal_.MoveTo(index_, commit.journal);

  MoveRows(effects_.stories, commit.stories);
  MoveRows(effects_.test_players, commit.test_players);
  for (const auto& [id, erased] : std::exchange(erased_, {})) {
    const uint32_t game = erased.held->game();
    erased.held->tallies().Withdraw(erased.held->player(), tallies);
    if (erased.unresolved) CountShift(*erased.unresolved, *registry_.Find(game), tallies);
    commit.erasures.push_back({id, erased.expired});
  }
  MoveRows(tombstones_, commit.tombstones);
  MoveRows(drop_marks_, commit.drop_marks);
  position_ = commit.position + 1;
  if (players == 0) return;

  PV_CHECK(saving_.empty());
  const auto end = dirty_.begin() + static_cast<ptrdiff_t>(std::min(players, dirty_.size()));
  saving_.assign(dirty_.begin(), end);
  dirty_.erase(dirty_.begin(), end);
  // Rows written in order of key share pages.
  std::ranges::sort(saving_, {}, &HeldPlayer::id);
  for (HeldPlayer* player : saving_) {
    PV_CHECK(player->dirty_since <= commit.position);
    player->dirty_since = 0;
    closings_ -= std::exchange(player->closings, 0);
    player->saving = true;
    player->Save(*registry_.Find(player->game())->edition(), commit, tallies, manifests_);
  }
}

void Partition::Saved() {
  for (HeldPlayer* player : std::exchange(saving_, {})) {
    player->saving = false;
    player->Saved();
    if (EvictStored(*player)) players_.erase(PlayerKey(player->key()));
  }
}

HeldPlayer& Partition::Insert(std::unique_ptr<HeldPlayer> player) {
  std::unique_ptr<HeldPlayer>& slot = players_[player->key()];
  return *(slot = std::move(player));
}

void Partition::MarkDirty(HeldPlayer& player, uint64_t position) {
  if (player.dirty_since != 0) return;
  player.dirty_since = position;
  dirty_.push_back(&player);
}

bool Partition::EvictStored(HeldPlayer& player) {
  if (player.saving) return false;
  const bool dropped = player.DropStoredSessions();
  const bool evicted = player.dirty_since == 0 && !player.has_sessions();
  if (dropped || evicted) ++evictions_;
  return evicted;
}

}  // namespace playvane
