#include "server/engine/engine.h"

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "base/try.h"
#include "base/worker_pool.h"
#include "server/engine/commit/writer.h"
#include "server/engine/deletion/deleter.h"
#include "server/engine/ingest/admission.h"
#include "server/engine/ingest/detector_threads.h"
#include "server/engine/links/linker.h"
#include "server/engine/memory.h"
#include "server/engine/party.h"
#include "server/engine/peers.h"
#include "server/engine/registry/fitter.h"
#include "server/players/answers.h"
#include "server/players/rankings.h"
#include "server/players/setting.h"

namespace playvane {
namespace {

// Checkpointing this many players takes some tens of milliseconds.
constexpr size_t kCheapCheckpointPlayers = 2000;
// So polling causes at most 500 checkpoints of a player each second.
constexpr int64_t kCheapCheckpointNsPerPlayer = 2'000'000;
constexpr int64_t kCheapCheckpointBurstNs = 10'000'000'000;

// Enough to keep a remote store's connections busy, since these threads mostly wait for it.
constexpr unsigned kRemoteLoaders = 6;

// What a request about one player is about.
struct Subject {
  std::shared_ptr<Memory> memory;
  Game* game;
  PlayerKey key;
};

absl::StatusOr<Subject> Identify(const Writer& writer, absl::string_view game_id,
                                 absl::string_view player_id) {
  std::shared_ptr<Memory> memory = writer.ForReading();
  PV_ASSIGN(Game * game, memory->registry.Find(game_id));
  PV_TRY(CheckName("playerId", player_id));
  return Subject{std::move(memory), game, game->hasher().Player(player_id)};
}

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> Engine::Open(Store& store, EngineOptions options) {
  std::unique_ptr<Engine> engine(new Engine(store, std::move(options)));
  PV_ASSIGN(std::shared_ptr<Memory> memory, Memory::Recover(store, engine->options_));
  PV_ASSIGN(const int64_t trusted_time_ms, store.TrustedTime());
  engine->writer_ =
      std::make_unique<Writer>(store, engine->options_, std::move(memory), trusted_time_ms);
  engine->fitter_ = std::make_unique<Fitter>(store, *engine->writer_, engine->options_);
  engine->deleter_ = std::make_unique<Deleter>(store, *engine->writer_);
  engine->linker_ = std::make_unique<Linker>(
      LinkOwner(store, *engine->writer_, *engine->deleter_, *engine->loaders_, engine->options_),
      engine->peers());
  return engine;
}

absl::StatusOr<size_t> Engine::CheckJournal(Store& store) {
  const EngineOptions options;
  PV_ASSIGN(const std::shared_ptr<Memory> memory, Memory::Recover(store, options));
  size_t bytes = 0;
  for (const Memory::JournalRow& row : memory->replayed) bytes += row.bytes;
  return bytes;
}

Engine::Engine(Store& store, EngineOptions options)
    : store_(store),
      options_(std::move(options)),
      admission_(std::make_unique<Admission>()),
      loaders_(std::make_unique<WorkerPool>(
          store.remote() ? kRemoteLoaders : std::max(2U, std::thread::hardware_concurrency()),
          limits::kWaitingCallsPerGame)),
      detector_threads_(std::make_unique<DetectorThreads>()),
      appliers_(std::make_unique<WorkerPool>(std::max(1U, std::thread::hardware_concurrency()))) {}

Engine::~Engine() {
  if (linker_ != nullptr) linker_->Stop();
}

// Calls `answer` with the player, or with null for an unknown one.
template <typename Request, typename Response, typename Answer>
void Engine::AskPlayer(Request request, Reply<Response> reply, Answer answer) {
  absl::StatusOr<Subject> subject = Identify(*writer_, request.game(), request.player_id());
  if (!subject.ok()) return reply(subject.status());
  const auto read = [answer](const Request& asked, Game& game, HeldPlayer* held) {
    return answer(asked, game, held != nullptr ? &held->player() : nullptr);
  };

  Partition& partition = subject->memory->PartitionOf(subject->key);
  MutexLock lock(partition.mutex);
  if (const auto found = partition.FindInMemory(subject->key, std::nullopt)) {
    absl::StatusOr<Response> response = read(request, *subject->game, found->player);
    lock.Unlock();
    return reply(std::move(response));
  }
  lock.Unlock();
  const uint32_t game = subject->game->number();
  const absl::Status queued = loaders_->Offer(
      game,
      [this, &partition, read, subject = *std::move(subject), request = std::move(request), reply] {
        reply([&]() -> absl::StatusOr<Response> {
          const MutexLock held(partition.mutex);
          PV_ASSIGN(const auto found, partition.Find(store_, subject.key, std::nullopt));
          return read(request, *subject.game, found.player);
        }());
      });
  if (!queued.ok()) reply(queued);
}

void Engine::Decide(v1::DecideRequest request, Reply<v1::DecideResponse> reply) {
  if (!request.party().empty()) {
    return DecideForParty(std::move(request),
                          {std::bind_front(&Engine::DecideForMember, this),
                           std::bind_front(&Engine::GiveBackTurn, this)},
                          std::move(reply));
  }
  if (absl::Status valid = CheckDecideRequest(request); !valid.ok()) return reply(valid);
  DecideAlone(std::move(request), /*in_party=*/false, std::move(reply));
}

void Engine::DecideForParty(v1::DecideRequest request, MemberCalls calls,
                            Reply<v1::DecideResponse> reply) {
  if (absl::Status valid = CheckDecideRequest(request); !valid.ok()) return reply(valid);
  const absl::StatusOr<Subject> subject = Identify(*writer_, request.game(), request.player_id());
  if (!subject.ok()) return reply(subject.status());
  playvane::DecideForParty(std::move(request), {subject->memory, subject->game}, std::move(calls),
                           std::move(reply));
}

void Engine::DecideForMember(v1::DecideRequest request, Reply<v1::DecideResponse> reply) {
  DecideAlone(std::move(request), /*in_party=*/true, std::move(reply));
}

void Engine::GiveBackTurn(v1::DecideRequest request, Reply<v1::DecideResponse> reply) {
  AskPlayer(std::move(request), std::move(reply),
            [](const v1::DecideRequest& /*asked*/, Game& game,
               const Player* player) -> absl::StatusOr<v1::DecideResponse> {
              if (player != nullptr) game.gate().GiveBack(player->id());
              return v1::DecideResponse();
            });
}

void Engine::DecideAlone(v1::DecideRequest request, bool in_party,
                         Reply<v1::DecideResponse> reply) {
  AskPlayer(std::move(request), std::move(reply),
            [this, in_party](const v1::DecideRequest& asked, Game& game,
                             Player* player) -> absl::StatusOr<v1::DecideResponse> {
              const std::shared_ptr<const Edition> edition = game.edition();
              v1::DecideResponse response;
              response.set_reason(v1::REASON_UNKNOWN_PLAYER);
              if (player != nullptr) {
                player->Read(*edition, [&](const PlayerModel& model) {
                  response = DecisionFor(asked, *edition, game.vocabulary(), model);
                });
              }
              if (player != nullptr && !response.place().empty() && !player->facts().test &&
                  !game.gate().Admit(player->id(), edition->record().game().rollout(),
                                     absl::ToUnixMillis(options_.clock()))) {
                response.clear_place();
                response.set_reason(v1::REASON_WAITING_TURN);
              }
              response.set_token(TokenFor(response.reason(), response.place(), game.vocabulary()));
              game.activity().Count([&](GameStats& stats) {
                ++stats.decisions;
                if (!in_party) stats.distractions += response.place_size();
              });
              return response;
            });
}

void Engine::Rank(v1::RankRequest request, Reply<v1::RankResponse> reply) {
  if (!request.party().empty())
    return RankForParty(std::move(request), std::bind_front(&Engine::DescribeMember, this),
                        std::move(reply));
  AskPlayer(std::move(request), std::move(reply),
            [](const v1::RankRequest& asked, Game& game, Player* player) {
              return RankFor(asked, *game.edition(), game.vocabulary(), player);
            });
}

void Engine::RankForParty(v1::RankRequest request, const MemberAsker& ask,
                          Reply<v1::RankResponse> reply) {
  if (absl::Status valid = CheckSetting(request); !valid.ok()) return reply(valid);
  const absl::StatusOr<Subject> subject = Identify(*writer_, request.game(), request.player_id());
  if (!subject.ok()) return reply(subject.status());
  playvane::RankForParty(std::move(request), {subject->memory, subject->game}, ask,
                         std::move(reply));
}

void Engine::DescribeMember(v1::GetPlayerRequest request, Reply<std::string> reply) {
  AskPlayer(std::move(request), std::move(reply),
            [](const v1::GetPlayerRequest& /*asked*/, Game& game, Player* player)
                -> absl::StatusOr<std::string> { return PackMember(*game.edition(), player); });
}

void Engine::GetPlayer(v1::GetPlayerRequest request, Reply<v1::GetPlayerResponse> reply) {
  AskPlayer(std::move(request), std::move(reply),
            [](const v1::GetPlayerRequest& /*asked*/, Game& game,
               Player* player) -> absl::StatusOr<v1::GetPlayerResponse> {
              if (player == nullptr)
                return absl::NotFoundError("no event of this player has arrived");
              return ModelToServe(*game.edition(), *player);
            });
}

void Engine::FitProfile(const v1::FitProfileRequest& request,
                        const Reply<v1::FitProfileResponse>& reply) {
  const absl::StatusOr<std::shared_ptr<Memory>> memory = writer_->ForWriting();
  if (!memory.ok()) return reply(memory.status());
  const absl::StatusOr<Game*> game = (*memory)->registry.Find(request.game());
  game.ok() ? fitter_->Fit((*game)->number(), reply) : reply(game.status());
}

void Engine::LinkPlayer(const v1::LinkPlayerRequest& request,
                        const Reply<v1::LinkPlayerResponse>& reply) {
  const absl::StatusOr<Subject> account = Identify(*writer_, request.game(), request.player_id());
  if (!account.ok()) return reply(account.status());
  if (absl::Status valid = CheckName("guestId", request.guest_id()); !valid.ok())
    return reply(valid);
  if (request.guest_id() == request.player_id())
    return reply(absl::InvalidArgumentError("guestId and playerId are the same"));
  linker_->Link(account->game->number(), account->game->hasher().Player(request.guest_id()),
                account->key, request.player_id(),
                [reply](const absl::StatusOr<LinkAnswer>& answer) {
                  if (!answer.ok()) return reply(answer.status());
                  v1::LinkPlayerResponse response;
                  response.set_model_carried(answer->model_carried);
                  response.set_group(answer->group);
                  reply(response);
                });
}

void Engine::AnswerAboutLink(const std::string& call, const Reply<std::string>& reply) {
  linker_->AnswerPeer(call, reply);
}

void Engine::DeletePlayer(const v1::DeletePlayerRequest& request,
                          const Reply<v1::DeletePlayerResponse>& reply) {
  const absl::StatusOr<Subject> subject = Identify(*writer_, request.game(), request.player_id());
  if (!subject.ok()) return reply(subject.status());
  linker_->Delete(subject->game->number(), subject->key,
                  [reply](const absl::StatusOr<bool>& existed) {
                    if (!existed.ok()) return reply(existed.status());
                    v1::DeletePlayerResponse response;
                    response.set_existed(*existed);
                    reply(response);
                  });
}

void Engine::ReadmitPlayer(const v1::ReadmitPlayerRequest& request,
                           const Reply<v1::ReadmitPlayerResponse>& reply) {
  const absl::StatusOr<Subject> subject = Identify(*writer_, request.game(), request.player_id());
  if (!subject.ok()) return reply(subject.status());
  deleter_->Readmit({subject->key, subject->game->number()}, [reply](const absl::Status& status) {
    status.ok() ? reply(v1::ReadmitPlayerResponse()) : reply(status);
  });
}

absl::Status Engine::ReapplyDeletions(const std::vector<TombstoneRow>& tombstones) {
  return deleter_->ReapplyDeletions(tombstones);
}

absl::Status Engine::Record(const std::function<void(Commit&)>& add) {
  return writer_->CommitWith(*writer_->ForReading(), add);
}

absl::Status Engine::ApplyRetention() { return deleter_->CatchUp(); }

bool Engine::Writable() const { return writer_->ForWriting().ok(); }

EngineStats Engine::Stats() const {
  EngineStats stats = writer_->Stats();
  stats.damaged_tables = store_.DamagedTables();
  stats.queued_bytes = admission_->queued_bytes();
  const std::shared_ptr<Memory> memory = writer_->ForReading();
  for (const auto& partition : memory->partitions) {
    const MutexLock lock(partition->mutex);
    if (!partition->held()) continue;
    stats.partitions_served += partition->serving();
    stats.players_in_memory += partition->players();
    stats.live_sessions += partition->live_sessions();
  }
  for (const std::shared_ptr<Game>& game : Games()) {
    GameStats& figures = stats.games.emplace_back(game->activity().stats());
    const std::shared_ptr<const Edition> edition = game->edition();
    figures.id = edition->record().game().id();
    const ProbeGate::Load load = game->gate().load(edition->record().game().rollout());
    figures.playing = load.playing;
    figures.probed = load.probed;
    figures.waiting = load.waiting;
    figures.profile_version = edition->profile().version();
    const auto refusals = game->vocabulary().refusals();
    for (size_t kind = 0; kind < kNameKinds; ++kind) {
      figures.refused_names.emplace_back(kNameKindWords.at(kind), refusals.at(kind));
    }
  }
  return stats;
}

absl::Status Engine::Checkpoint() {
  PV_TRY(writer_->Checkpoint());
  return writer_->CloseManifests();
}

absl::Duration Engine::CheckpointIfCheap(bool for_export) {
  const absl::Duration others =
      peers() != nullptr ? peers()->CheckpointIfCheap(for_export) : absl::ZeroDuration();
  return std::max(others, CheckpointOwnIfCheap(for_export));
}

absl::Duration Engine::CheckpointOwnIfCheap(bool for_export) {
  const size_t players = writer_->policy().dirty_players();
  const int64_t start = std::chrono::steady_clock::now().time_since_epoch().count();
  if (players > 0 && players <= kCheapCheckpointPlayers && start >= next_cheap_checkpoint_ns_) {
    // Callers who poll get a small share of the writer's time, beyond a short burst.
    next_cheap_checkpoint_ns_ =
        std::max(next_cheap_checkpoint_ns_.load(), start - kCheapCheckpointBurstNs) +
        static_cast<int64_t>(players) * kCheapCheckpointNsPerPlayer;
    writer_->Checkpoint().IgnoreError();
  }
  if (for_export) writer_->CloseManifests().IgnoreError();
  return writer_->policy().Lag();
}

absl::Status Engine::Sweep() {
  PV_ASSIGN(const std::shared_ptr<Memory> memory, writer_->ForWriting());
  for (const auto& partition : memory->partitions) {
    const MutexLock lock(partition->mutex);
    partition->Sweep();
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<PlayerSnapshot>> Engine::ReadPlayer(
    const Game& game, absl::string_view player_id, std::optional<absl::string_view> session_id) {
  PV_TRY(CheckName("playerId", player_id));
  std::optional<uint64_t> session;
  if (session_id) {
    PV_TRY(CheckName("sessionId", *session_id));
    session = game.hasher().Session(*session_id);
  }
  const PlayerKey key = game.hasher().Player(player_id);
  const std::shared_ptr<Memory> memory = writer_->ForReading();
  Partition& partition = memory->PartitionOf(key);
  const MutexLock lock(partition.mutex);
  PV_ASSIGN(const Partition::Found found, partition.Find(store_, key, session));
  if (session && found.session == nullptr)
    return absl::NotFoundError("no event of this session has arrived");
  if (found.player == nullptr) return std::nullopt;
  PlayerSnapshot snapshot = found.player->Snapshot();
  std::partition(snapshot.sessions.begin(), snapshot.sessions.end(),
                 [&](const SessionSnapshot& each) { return each.row.key == session; });
  return snapshot;
}

absl::StatusOr<std::vector<PlayerSnapshot>> Engine::ReadLinked(const Game& game,
                                                               absl::string_view player_id) {
  const auto result = std::make_shared<std::promise<absl::StatusOr<std::vector<LinkAnswer>>>>();
  linker_->Others(game.number(), game.hasher().Player(player_id), /*copy=*/true,
                  [result](auto others) { result->set_value(std::move(others)); });
  PV_ASSIGN(std::vector<LinkAnswer> others, result->get_future().get());
  std::vector<PlayerSnapshot> snapshots(others.size());
  std::ranges::transform(others, snapshots.begin(),
                         [](LinkAnswer& other) { return std::move(other.snapshot); });
  return snapshots;
}

void Engine::AwaitRecords() {
  const std::shared_ptr<Memory> memory = writer_->ForReading();
  const auto waiting = [](const std::unique_ptr<Partition>& partition) {
    const MutexLock lock(partition->mutex);
    return partition->has_records();
  };
  // If the store refuses, what it holds can still be listed.
  if (std::ranges::any_of(memory->partitions, waiting)) Record([](Commit&) {}).IgnoreError();
}

absl::StatusOr<std::string> Engine::RawId(Id id) const {
  if (std::optional<std::string> recent = writer_->ForReading()->raw_ids.Recent(id))
    return *std::move(recent);
  PV_ASSIGN(const std::optional<NameRow> name, store_.FindName(id));
  return name ? name->text : "";
}

}  // namespace playvane
