#include "server/api/methods.h"

#include <utility>

#include "base/caller.h"
#include "base/try.h"
#include "health.pb.h"
#include "server/api/auth/access.h"
#include "server/api/cluster_methods.h"
#include "server/api/play.h"
#include "server/api/step.h"
#include "server/api/typed.h"
#include "server/api/watch.h"
#include "server/ops/catalogues.h"
#include "server/ops/tokens.h"

namespace playvane {
namespace {

using ::grpc::health::v1::HealthCheckRequest;
using ::grpc::health::v1::HealthCheckResponse;

template <typename Request, typename Response>
UnaryHandler OnEngine(Engine& engine, void (Engine::*call)(Request, Reply<Response>)) {
  return Typed<Request, Response>(std::bind_front(call, &engine));
}

template <typename Request, typename Response>
UnaryHandler OnEngine(Engine& engine,
                      void (Engine::*call)(const Request&, const Reply<Response>&)) {
  return Typed<Request, Response>(std::bind_front(call, &engine));
}

// Requests for no known game share a queue, so that invented names cannot multiply the queues.
template <typename Request>
uint64_t QueueOf(const Engine& engine, const Request& request) {
  if constexpr (requires { request.game(); }) {
    if (engine.FindGame(request.game()).ok()) {
      return std::hash<std::string>()(request.game());
    }
  }
  return 1;
}

// Runs `call`, which takes a Request and returns a StatusOr<Response>, in its game's queue.
template <typename Request, typename Response, typename Call>
UnaryHandler InGamesQueue(const Engine& engine, WorkerPool& workers, Call call) {
  return Typed<Request, Response>([&engine, &workers, call](Request request,
                                                            const Reply<Response>& reply) {
    const uint64_t queue = QueueOf(engine, request);
    const absl::Status status = workers.Offer(queue, [call, request = std::move(request), reply] {
      const absl::Status waiting = CheckCaller();
      waiting.ok() ? reply(call(request)) : reply(waiting);
    });
    if (!status.ok()) reply(status);
  });
}

template <typename Service, typename Request, typename Response>
UnaryHandler OnWorkers(const Engine& engine, WorkerPool& workers, Service& service,
                       absl::StatusOr<Response> (Service::*call)(const Request&)) {
  return InGamesQueue<Request, Response>(engine, workers, std::bind_front(call, &service));
}

template <typename Request, typename Response>
UnaryHandler OnWorkers(Engine& engine, WorkerPool& workers,
                       absl::StatusOr<Response> (*call)(Engine&, const Request&)) {
  return InGamesQueue<Request, Response>(engine, workers, std::bind_front(call, std::ref(engine)));
}

absl::StatusOr<v1::ListGamesResponse> ListGamesInScope(Queries& queries,
                                                       const std::shared_ptr<const Grant>& grant,
                                                       v1::ListGamesRequest request) {
  PV_ASSIGN(const int size, PageSize(request.page_size()));
  v1::ListGamesResponse response;
  do {
    request.set_page_size(size - response.games_size());
    PV_ASSIGN(const v1::ListGamesResponse page, queries.ListGames(request));
    for (const v1::GameEntry& game : page.games()) {
      if (grant->Reaches(game.id())) *response.add_games() = game;
    }
    request.set_page_token(page.next_page_token());
  } while (response.games_size() < size && !request.page_token().empty());
  response.set_next_page_token(request.page_token());
  return response;
}

ScopedUnaryHandler ScopedListGames(Services& services) {
  return [&services](std::string request, Reply<std::string> reply,
                     std::shared_ptr<const Grant> grant) {
    InGamesQueue<v1::ListGamesRequest, v1::ListGamesResponse>(
        services.engine, services.workers,
        std::bind_front(ListGamesInScope, std::ref(services.queries), std::move(grant)))(
        std::move(request), std::move(reply));
  };
}

// `grant` is null on a server that needs no key.
void DescribeAccess(const Services& services, const std::string& /*request*/,
                    const Reply<std::string>& reply, const std::shared_ptr<const Grant>& grant) {
  v1::GetAccessResponse response;
  response.set_role(grant != nullptr ? grant->role() : v1::ROLE_ADMIN);
  if (grant != nullptr) response.mutable_games()->Add(grant->games().begin(), grant->games().end());
  response.set_needs_key(grant != nullptr);
  response.set_grpc_port(services.grpc_port);
  reply(response.SerializeAsString());
}

Method Unary(const google::protobuf::MethodDescriptor* descriptor, Access access,
             const Route& route, UnaryHandler handler, Stops stops = Stops::kNever) {
  return {.descriptor = descriptor,
          .unary = std::move(handler),
          .route = route,
          .stops = stops,
          .access = access};
}

// gRPC's built-in health service runs on the callback API, whose threads would compete with the
// event loops for every socket.
UnaryHandler HealthCheck(const Services& services) {
  return Typed<HealthCheckRequest, HealthCheckResponse>(
      [&services](const HealthCheckRequest& request, const Reply<HealthCheckResponse>& reply) {
        const auto* pool = google::protobuf::DescriptorPool::generated_pool();
        if (!request.service().empty() && pool->FindServiceByName(request.service()) == nullptr) {
          reply(absl::NotFoundError("this server has no such service"));
          return;
        }
        HealthCheckResponse response;
        response.set_status(services.Ready() ? HealthCheckResponse::SERVING
                                             : HealthCheckResponse::NOT_SERVING);
        reply(response);
      });
}

// Finds a method of the one service in the file that defines Message.
template <typename Message>
const google::protobuf::MethodDescriptor* MethodBeside(const std::string& name) {
  return Message::descriptor()->file()->service(0)->FindMethodByName(name);
}

}  // namespace

bool Services::Ready() const {
  return engine.Writable() && (cluster == nullptr || cluster->Valid());
}

MethodTable MakeMethodTable(Services& services) {
  using enum Access;
  auto& [engine, cluster, queries, stories, keyring, grpc_port, workers, story_workers,
         key_workers] = services;
  const auto game = MethodBeside<v1::IngestRequest>;
  const auto ops = MethodBeside<v1::PutGameRequest>;
  const auto health = MethodBeside<HealthCheckRequest>;
  const Route here;
  const Route owner{Route::To::kOwner};
  const Route leader{Route::To::kLeader};
  const auto on = [&services](auto call) { return OnEngine(services.engine, call); };
  const auto query = [&services](auto call) {
    return OnWorkers(services.engine, services.workers, services.queries, call);
  };
  const auto story = [&services](auto call) {
    return OnWorkers(services.engine, services.workers, services.stories, call);
  };
  const auto key = [&services](auto call) {
    return OnWorkers(services.engine, services.key_workers, services.keyring, call);
  };
  MethodTable methods = {
      Unary(game("Decide"), kPlay, {Route::To::kOwnersOfParty}, on(&Engine::Decide),
            Stops::kAtDeadline),
      Unary(game("Rank"), kPlay, {Route::To::kOwnersOfParty}, on(&Engine::Rank),
            Stops::kAtDeadline),
      Unary(game("GetPlayer"), kPlayOrRead, owner, on(&Engine::GetPlayer)),
      Unary(game("LinkPlayer"), kPlay, here, on(&Engine::LinkPlayer)),
      Unary(game("ManageStory"), kPlay, owner,
            OnWorkers(engine, story_workers, stories, &StoryQueries::ManageStory),
            Stops::kWhenAbandoned),
      Unary(ops("PutGame"), kAdmin, leader, on(&Engine::PutGame)),
      Unary(ops("DeleteGame"), kAdmin, leader, on(&Engine::DeleteGame)),
      Unary(ops("GetGame"), kRead, here, on(&Engine::GetGame)),
      Unary(ops("RollBackGame"), kAdmin, leader, on(&Engine::RollBackGame)),
      Unary(ops("ExportCatalogue"), kRead, here, OnWorkers(engine, workers, &ExportCatalogue)),
      Unary(ops("ImportCatalogue"), kAdmin, leader, OnWorkers(engine, workers, &ImportCatalogue)),
      Unary(ops("ListRevisions"), kRead, here, query(&Queries::ListRevisions)),
      Unary(ops("FitProfile"), kAdmin, leader, on(&Engine::FitProfile)),
      Unary(ops("TestPlayer"), kAdmin, owner, on(&Engine::TestPlayer)),
      Unary(ops("DeletePlayer"), kAdmin, owner, on(&Engine::DeletePlayer)),
      Unary(ops("ReadmitPlayer"), kAdmin, owner, on(&Engine::ReadmitPlayer)),
      Unary(ops("ExportPlayer"), kRead, owner, query(&Queries::ExportPlayer)),
      Unary(ops("ListSessions"), kRead, owner, query(&Queries::ListSessions)),
      Unary(ops("GetSession"), kRead, owner, query(&Queries::GetSession)),
      {.descriptor = ops("ListGames"),
       .unary = query(&Queries::ListGames),
       .access = kRead,
       .scoped_unary = ScopedListGames(services)},
      Unary(ops("ListPlayers"), kRead, here, query(&Queries::ListPlayers)),
      Unary(ops("GetStyles"), kRead, here, query(&Queries::GetStyles)),
      Unary(ops("GetTimeline"), kRead, owner, query(&Queries::GetTimeline)),
      Unary(ops("GetSummary"), kRead, here, query(&Queries::GetSummary)),
      Unary(ops("Export"), kRead, here, query(&Queries::Export)),
      Unary(ops("ListShifts"), kRead, owner, query(&Queries::ListShifts)),
      Unary(ops("GetStoryWeights"), kRead, {Route::To::kOwner, "audience", "player_id"},
            story(&StoryQueries::GetStoryWeights)),
      Unary(ops("ListStories"), kRead, owner, story(&StoryQueries::ListStories)),
      Unary(ops("GetStoryEffect"), kRead, here, story(&StoryQueries::GetStoryEffect)),
      {.descriptor = ops("WatchShifts"),
       .poll = WatchShiftsHandler(queries, workers),
       .access = kRead},
      {.descriptor = ops("GetAccess"),
       .unary =
           [&services](const std::string& request, const Reply<std::string>& reply) {
             DescribeAccess(services, request, reply, nullptr);
           },
       .access = kPlayOrRead,
       .scoped_unary = std::bind_front(DescribeAccess, std::cref(services))},
      Unary(ops("CreateKey"), kWholeServer, leader, key(&Keyring::CreateKey)),
      Unary(ops("RevokeKey"), kWholeServer, leader, key(&Keyring::RevokeKey)),
      Unary(ops("ListKeys"), kWholeServer, leader, key(&Keyring::ListKeys)),
  };
  for (Method& method : methods) {
    // What a read-only key may call changes nothing.
    if (method.access == kRead || method.access == kPlayOrRead)
      method.stops = Stops::kWhenAbandoned;
  }
  IngestHandler ingest = [&services](std::string request, Reply<std::string> reply,
                                     std::function<void()> applied) {
    services.engine.Ingest(std::move(request), std::move(reply), std::move(applied));
  };
  IngestHandler ingest_in_step = ingest;
  if (cluster != nullptr) {
    RouteMethods(methods, *cluster, engine);
    ingest = std::bind_front(&Cluster::Ingest, cluster, PartFailure::kFailsTheCall);
    ingest_in_step = std::bind_front(&Cluster::Ingest, cluster, PartFailure::kMarksItsEntries);
  }
  // The rest route themselves, or need no routing.
  const PlayCalls play{ingest, /*decide=*/methods[0].unary, /*rank=*/methods[1].unary};
  methods.push_back(
      Unary(game("Step"), kPlay, here, StepHandler(engine, cluster, ingest_in_step, methods)));
  methods.push_back(
      Unary(game("Ingest"), kPlay, here, [ingest](std::string request, Reply<std::string> reply) {
        ingest(std::move(request), std::move(reply), nullptr);
      }));
  methods.push_back({.descriptor = game("Play"),
                     .stream = PlayHandler(play),
                     .access = kPlay,
                     .scoped_stream = ScopedPlayHandler(play)});
  methods.push_back(Unary(health("Check"), kOpen, here, HealthCheck(services)));
  return Guard(std::move(methods), keyring);
}

}  // namespace playvane
