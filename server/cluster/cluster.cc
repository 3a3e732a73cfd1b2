#include "server/cluster/cluster.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>
#include <utility>

#include "base/try.h"
#include "server/cluster/routed_ingest.h"
#include "server/engine/moved.h"
#include "server/engine/registry/game.h"

namespace playvane {
namespace {

// For the other servers to checkpoint every player, before a fit.
constexpr absl::Duration kCheckpointWait = absl::Seconds(30);
using peer::v1::RelayRequest;
using peer::v1::RelayResponse;
using peer::v1::SyncRequest;
using peer::v1::SyncResponse;

// An operator's query goes on without a server that takes longer.
constexpr absl::Duration kQueryWait = absl::Seconds(1);
constexpr absl::Duration kCallBackWait = absl::Seconds(4);
// Long enough for a busy server's handover, if the lease is shorter.
constexpr absl::Duration kLeastPatience = absl::Seconds(5);

constexpr const char* kLinkMethod = "AboutLink";

SyncRequest ReloadRequest() {
  SyncRequest request;
  request.set_reload(true);
  return request;
}

}  // namespace

Cluster::Cluster(SharedStore& store, PeerIdentity identity)
    : store_(store), identity_(std::move(identity)) {}

void Cluster::Offer(const std::string& method, Handler handler) {
  handlers_[method] = std::move(handler);
}

absl::Status Cluster::Join(Engine& engine, const std::string& address, Hooks hooks) {
  engine_ = &engine;
  hooks_ = std::move(hooks);
  reloads_.emplace(1);
  checkpoints_.emplace(2);
  const auto renewed = [this] {
    if (!joined_) return;
    router_->Prune();
    mover_->Wake();
  };
  membership_.emplace(
      store_, engine,
      ServerRow{.address = address, .certificate = identity_.certificate, .token = identity_.token},
      Membership::Hooks{hooks_.reload_keys, renewed});
  // Until it is known to be reachable, it must be given no partition.
  membership_->set_leaving(true);
  router_.emplace(*membership_, std::bind_front(&Cluster::Answer, this),
                  std::max(store_.lease(), kLeastPatience));
  const auto moved = [this] { Announce([] {}); };
  mover_.emplace(store_, engine, *membership_, moved);
  joined_ = true;
  PV_TRY(membership_->Renew());
  PV_TRY(AwaitCallBack(address));
  membership_->set_leaving(false);
  PV_TRY(mover_->CatchUp());
  Announce([] {});
  return absl::OkStatus();
}

absl::Status Cluster::AwaitCallBack(const std::string& address) {
  SyncRequest request = ReloadRequest();
  request.set_call_back(membership_->view()->self);
  const Gathered gathered = Gather(request, 2 * kCallBackWait);
  if (gathered.refusal.ok() || !gathered.answers.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the other servers cannot reach this one at ", address,
                   ": give --peer or --advertise an address that they can"));
}

absl::Status Cluster::CallBack(int64_t server) {
  const auto reached = std::make_shared<std::promise<bool>>();
  std::future<bool> result = reached->get_future();
  router_->Send(
      *membership_->view(), server, kSyncMethod, "",
      [reached](const absl::StatusOr<std::string>& reply) { reached->set_value(reply.ok()); });
  return result.wait_for(absl::ToChronoNanoseconds(kCallBackWait)) == std::future_status::ready &&
                 result.get()
             ? absl::OkStatus()
             : absl::FailedPreconditionError("the caller cannot be called back");
}

void Cluster::HandOver() {
  if (!joined_) return;
  membership_->set_leaving(true);
  if (const absl::Status status = mover_->CatchUp(); !status.ok()) {
    spdlog::warn("stopping without a whole handover, so others will replay the journal: {}",
                 status.ToString());
  }
  Gather(ReloadRequest(), kQueryWait);
}

void Cluster::Leave() {
  if (!joined_.exchange(false)) return;
  // The engine's threads may still ask these two, which then answer at once.
  membership_->Leave();
  router_->Stop();
  reloads_.reset();
  checkpoints_.reset();
  mover_.reset();
}

ClusterStats Cluster::Stats() const {
  const std::shared_ptr<const ClusterView> view = membership_->view();
  return {.servers = view->roster.servers.size(),

          .unowned = static_cast<uint64_t>(
              std::ranges::count(view->roster.leases, int64_t{0}, &LeaseRow::owner)),
          .forwarded = router_->forwarded(),
          .lease_losses = membership_->losses()};
}

void Cluster::Ingest(PartFailure failure, std::string request, Reply<std::string> reply,
                     std::function<void()> applied) {
  RouteIngest(*router_, *engine_, failure, std::move(request), std::move(reply),
              std::move(applied));
}

void Cluster::CallOwner(const std::string& method, absl::string_view game, absl::string_view player,
                        std::string request, Reply<std::string> reply) {
  const absl::StatusOr<std::shared_ptr<Game>> found = engine_->FindGame(game);
  if (!found.ok() || player.empty())
    return Answer(method, std::move(request), std::move(reply), {});
  const uint32_t partition =
      (*found)->hasher().Player(player).Partition(store_.layout().partitions);
  router_->Call(method, (*found)->number(), partition, std::move(request), std::move(reply));
}

void Cluster::CallAboutLink(uint32_t game, const PlayerKey& player, std::string call,
                            Reply<std::string> reply) {
  if (!joined_) return reply(Moved());
  router_->Call(kLinkMethod, game, player.Partition(store_.layout().partitions), std::move(call),
                std::move(reply));
}

int64_t Cluster::OtherOwner(const Game& game, absl::string_view player) const {
  const std::shared_ptr<const ClusterView> view = membership_->view();
  if (!view->valid()) return 0;
  const uint32_t partition = game.hasher().Player(player).Partition(store_.layout().partitions);
  const int64_t owner = view->roster.leases.at(partition).owner;
  return owner == view->self ? 0 : owner;
}

void Cluster::CallServer(int64_t server, const std::string& method, std::string request,
                         Reply<std::string> reply) {
  router_->Send(*router_->view(), server, method, std::move(request), std::move(reply),
                /*applied=*/{});
}

void Cluster::CallLeader(const std::string& method, std::string request, Reply<std::string> reply) {
  router_->Call(method, /*game=*/0, /*partition=*/0, std::move(request), std::move(reply));
}

void Cluster::Announce(std::function<void()> done) {
  Broadcast(*router_, ReloadRequest(), store_.lease(), /*patient=*/true,
            [done = std::move(done)](const Gathered& /*gathered*/) { done(); });
}

size_t Cluster::Relay(const std::string& bytes, RelayedCalls& open, const RelayReply& reply) {
  RelayRequest request;
  if (!request.ParseFromString(bytes)) return 0;
  const bool trusted = identity_.Accepts(request.token());
  // A stranger's message gets one refusal, however many calls it has.
  const int calls = trusted ? request.calls_size() : std::min(request.calls_size(), 1);
  for (int i = 0; i < calls; ++i) {
    const CallerScope scope(trusted ? open.Add(request.calls(i)) : Caller());
    AnswerPeer(*request.mutable_calls(i), trusted, reply);
  }
  for (const uint64_t id : request.cancelled()) open.Cancel(id);
  return calls;
}

void Cluster::AnswerPeer(peer::v1::Call& call, bool trusted, const RelayReply& reply) {
  const auto tell = [reply, id = call.id()](bool last, absl::StatusOr<std::string> result) {
    RelayResponse response;
    peer::v1::News& news = *response.add_news();
    news.set_id(id);
    news.set_applied(!last);
    news.set_code(result.status().raw_code());
    news.set_moved(IsMoved(result.status()));
    news.set_response(result.ok() ? *std::move(result) : std::string(result.status().message()));
    reply(response.SerializeAsString(), last);
  };
  const Reply<std::string> answer = std::bind_front(tell, /*last=*/true);
  if (!trusted) return answer(absl::UnauthenticatedError("this port is for the cluster's servers"));
  if (!joined_) return answer(Moved());
  std::function<void()> applied;
  if (call.tell_applied()) applied = [tell] { tell(/*last=*/false, std::string()); };
  Answer(call.method(), std::move(*call.mutable_request()), answer, std::move(applied));
}

void Cluster::Answer(const std::string& method, std::string request, Reply<std::string> reply,
                     std::function<void()> applied) {
  if (SyncRequest sync; method == kSyncMethod && sync.ParseFromString(request)) {
    // An empty request only checks that this server can be reached, so it is not queued.
    if (request.empty()) return reply(std::string());
    return (sync.reload() && sync.call_back() == 0 ? reloads_ : checkpoints_)
        ->Post([this, sync, reply] { reply(Sync(sync)); });
  }
  if (!Valid()) return reply(LeaseLapsed());
  if (method == kIngestMethod) {
    return engine_->Ingest(std::move(request), std::move(reply), std::move(applied));
  }
  if (method == kLinkMethod) return engine_->AnswerAboutLink(request, reply);
  const auto handler = handlers_.find(method);
  if (handler == handlers_.end()) {
    return reply(absl::UnimplementedError("the server that owns this is an earlier release"));
  }
  handler->second(std::move(request), std::move(reply));
}

absl::StatusOr<std::string> Cluster::Sync(const SyncRequest& request) {
  SyncResponse response;
  if (request.reload()) PV_TRY(membership_->Renew());
  if (request.call_back() != 0) PV_TRY(CallBack(request.call_back()));
  if (request.checkpoint()) PV_TRY(engine_->Checkpoint());
  if (request.checkpoint_if_cheap()) {
    response.set_lag_ms(absl::ToInt64Milliseconds(
        absl::Ceil(engine_->CheckpointOwnIfCheap(request.for_export()), absl::Milliseconds(1))));
  }
  if (!request.game().empty()) {
    PV_ASSIGN(*response.mutable_activity(), hooks_.activity(request.game()));
  }
  return response.SerializeAsString();
}

Gathered Cluster::Gather(const SyncRequest& request, absl::Duration wait) {
  if (!joined_) return {.complete = false};
  const auto result = std::make_shared<std::promise<Gathered>>();
  Broadcast(*router_, request, wait, /*patient=*/false,
            [result](Gathered gathered) { result->set_value(std::move(gathered)); });
  return result->get_future().get();
}

absl::Duration Cluster::CheckpointIfCheap(bool for_export) {
  SyncRequest request;
  request.set_checkpoint_if_cheap(true);
  request.set_for_export(for_export);
  const Gathered gathered = Gather(request, kQueryWait);
  absl::Duration lag = gathered.complete ? absl::ZeroDuration() : engine_->options().checkpoint_lag;
  for (const SyncResponse& answer : gathered.answers) {
    lag = std::max(lag, absl::Milliseconds(answer.lag_ms()));
  }
  return lag;
}

void Cluster::Checkpoint() {
  SyncRequest request;
  request.set_checkpoint(true);
  Gather(request, kCheckpointWait);
}

std::vector<v1::GetSummaryResponse> Cluster::Activities(const std::string& game) {
  SyncRequest request;
  request.set_game(game);
  std::vector<v1::GetSummaryResponse> activities;
  for (const SyncResponse& answer : Gather(request, kQueryWait).answers) {
    activities.push_back(answer.activity());
  }
  return activities;
}

}  // namespace playvane
