#include "server/api/methods.h"

#include <utility>

#include "health.pb.h"
#include "server/api/play.h"
#include "server/api/watch.h"
#include "server/engine/worker_pool.h"
#include "server/ops/queries.h"

namespace playvane {
namespace {

using ::grpc::health::v1::HealthCheckRequest;
using ::grpc::health::v1::HealthCheckResponse;

// Wraps `call`, which takes a Request and a Reply<Response>, in parsing and serialization.
template <typename Request, typename Response, typename Call>
UnaryHandler Typed(Call call) {
  return [call](const std::string& bytes, Reply<std::string> reply) {
    Request request;
    if (!request.ParseFromString(bytes)) {
      reply(absl::InvalidArgumentError("the request is not a valid " + request.GetTypeName()));
      return;
    }
    call(std::move(request), [reply = std::move(reply)](const absl::StatusOr<Response>& response) {
      if (response.ok()) {
        reply(response->SerializeAsString());
      } else {
        reply(response.status());
      }
    });
  };
}

template <typename Request, typename Response>
UnaryHandler OnEngine(Engine& engine, void (Engine::*call)(Request, Reply<Response>)) {
  return Typed<Request, Response>(std::bind_front(call, &engine));
}

template <typename Request, typename Response>
UnaryHandler OnEngine(Engine& engine,
                      void (Engine::*call)(const Request&, const Reply<Response>&)) {
  return Typed<Request, Response>(std::bind_front(call, &engine));
}

template <typename Service, typename Request, typename Response>
UnaryHandler OnWorkers(WorkerPool& workers, Service& service,
                       absl::StatusOr<Response> (Service::*call)(const Request&)) {
  return Typed<Request, Response>(
      [&workers, &service, call](Request request, Reply<Response> reply) {
        workers.Post([&service, call, request = std::move(request), reply = std::move(reply)] {
          reply((service.*call)(request));
        });
      });
}

// gRPC's built-in health service runs on the callback API, whose threads would compete with the
// event loops for every socket.
UnaryHandler HealthCheck(const Engine& engine) {
  return Typed<HealthCheckRequest, HealthCheckResponse>(
      [&engine](const HealthCheckRequest& request, const Reply<HealthCheckResponse>& reply) {
        const auto* pool = google::protobuf::DescriptorPool::generated_pool();
        if (!request.service().empty() && pool->FindServiceByName(request.service()) == nullptr) {
          reply(absl::NotFoundError("this server has no such service"));
          return;
        }
        HealthCheckResponse response;
        response.set_status(engine.Writable() ? HealthCheckResponse::SERVING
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

MethodTable MakeMethodTable(Services& services) {
  auto& [engine, queries, narrator, workers, story_workers] = services;
  const auto game = MethodBeside<v1::IngestRequest>;
  const auto ops = MethodBeside<v1::PutGameRequest>;
  const auto health = MethodBeside<HealthCheckRequest>;
  const UnaryHandler ingest = [&engine = services.engine](std::string request,
                                                          Reply<std::string> reply) {
    engine.Ingest(std::move(request), std::move(reply));
  };
  const UnaryHandler decide = OnEngine(engine, &Engine::Decide);
  return {
      {game("Ingest"), ingest},
      {game("Decide"), decide},
      {game("GetPlayer"), OnEngine(engine, &Engine::GetPlayer)},
      {game("ManageStory"), OnWorkers(story_workers, narrator, &Narrator::ManageStory)},
      {.descriptor = game("Play"), .stream = PlayHandler(engine, decide)},
      {ops("PutGame"), OnEngine(engine, &Engine::PutGame)},
      {ops("GetGame"), OnEngine(engine, &Engine::GetGame)},
      {ops("FitProfile"), OnEngine(engine, &Engine::FitProfile)},
      {ops("ListSessions"), OnWorkers(workers, queries, &Queries::ListSessions)},
      {ops("GetSession"), OnWorkers(workers, queries, &Queries::GetSession)},
      {ops("ListGames"), OnWorkers(workers, queries, &Queries::ListGames)},
      {ops("ListPlayers"), OnWorkers(workers, queries, &Queries::ListPlayers)},
      {ops("GetTimeline"), OnWorkers(workers, queries, &Queries::GetTimeline)},
      {ops("GetSummary"), OnWorkers(workers, queries, &Queries::GetSummary)},
      {ops("Export"), OnWorkers(workers, queries, &Queries::Export)},
      {ops("ListShifts"), OnWorkers(workers, queries, &Queries::ListShifts)},
      {ops("GetStoryWeights"), OnWorkers(workers, narrator, &Narrator::GetStoryWeights)},
      {ops("ListStories"), OnWorkers(workers, narrator, &Narrator::ListStories)},
      {ops("GetStoryEffect"), OnWorkers(workers, narrator, &Narrator::GetStoryEffect)},
      {.descriptor = ops("WatchShifts"), .poll = WatchShiftsHandler(queries, workers)},
      {health("Check"), HealthCheck(engine)},
  };
}

}  // namespace playvane
