#include "server/api/cluster_methods.h"

#include <utility>

#include "base/check.h"
#include "server/api/text_field.h"
#include "server/api/typed.h"
#include "server/engine/party.h"

namespace playvane {
namespace {

template <typename Result, typename... Scope>
using HandlerOf = std::function<void(std::string, Reply<Result>, Scope...)>;

template <typename Result, typename... Scope>
HandlerOf<Result, Scope...> WhileValid(const Cluster& cluster,
                                       HandlerOf<Result, Scope...> handler) {
  return [&cluster, handler = std::move(handler)](std::string request, Reply<Result> reply,
                                                  Scope... scope) {
    if (!cluster.Valid()) return reply(LeaseLapsed());
    handler(std::move(request), std::move(reply), std::move(scope)...);
  };
}

// Replies only once every server goes by the change.
UnaryHandler Announced(Cluster& cluster, UnaryHandler change) {
  return [&cluster, change = std::move(change)](std::string request, Reply<std::string> reply) {
    change(std::move(request),
           [&cluster, reply = std::move(reply)](const absl::StatusOr<std::string>& response) {
             if (!response.ok()) return reply(response);
             cluster.Announce([reply, response] { reply(response); });
           });
  };
}

UnaryHandler ToOwner(Cluster& cluster, const std::string& method, const TextField& game,
                     const TextField& player) {
  return [&cluster, method, game, player](const std::string& request, Reply<std::string> reply) {
    // The handler itself says what is wrong with a request that cannot be read.
    cluster.CallOwner(method, game.Read(request).value_or(""), player.Read(request).value_or(""),
                      request, std::move(reply));
  };
}

// Offers one of the engine's calls about a party's member to the other servers, and returns a
// function that makes it on whichever holds the member.
SoloDecider OnMembersServer(Cluster& cluster, const std::string& name, const SoloDecider& own) {
  cluster.Offer(name, Typed<v1::DecideRequest, v1::DecideResponse>(own));
  return [&cluster, name](const v1::DecideRequest& request, Reply<v1::DecideResponse> reply) {
    cluster.CallOwner(name, request.game(), request.player_id(), request.SerializeAsString(),
                      [reply = std::move(reply)](const absl::StatusOr<std::string>& bytes) {
                        v1::DecideResponse response;
                        if (bytes.ok() && response.ParseFromString(*bytes)) return reply(response);
                        reply(bytes.ok() ? absl::InternalError("another server's reply is damaged")
                                         : bytes.status());
                      });
  };
}

UnaryHandler PartyDecider(Cluster& cluster, Engine& engine) {
  const MemberCalls calls{
      OnMembersServer(cluster, "DecideForMember",
                      std::bind_front(&Engine::DecideForMember, &engine)),
      OnMembersServer(cluster, "GiveBackTurn", std::bind_front(&Engine::GiveBackTurn, &engine))};
  return Typed<v1::DecideRequest, v1::DecideResponse>(
      [&engine, calls](v1::DecideRequest request, Reply<v1::DecideResponse> reply) {
        engine.DecideForParty(std::move(request), calls, std::move(reply));
      });
}

UnaryHandler PartyRanker(Cluster& cluster, Engine& engine) {
  static constexpr char kCall[] = "DescribeMember";
  cluster.Offer(kCall, [&engine](const std::string& bytes, Reply<std::string> reply) {
    v1::GetPlayerRequest request;
    // What cannot be read names no game, and is refused for that.
    request.ParseFromString(bytes);
    engine.DescribeMember(std::move(request), std::move(reply));
  });
  const MemberAsker ask = [&cluster](const v1::GetPlayerRequest& request,
                                     Reply<std::string> reply) {
    cluster.CallOwner(kCall, request.game(), request.player_id(), request.SerializeAsString(),
                      std::move(reply));
  };
  return Typed<v1::RankRequest, v1::RankResponse>(
      [&engine, ask](v1::RankRequest request, Reply<v1::RankResponse> reply) {
        engine.RankForParty(std::move(request), ask, std::move(reply));
      });
}

// The members of a party may belong to different servers.
UnaryHandler ToEachMember(Cluster& cluster, Engine& engine,
                          const google::protobuf::Descriptor& request,
                          const UnaryHandler& to_owner) {
  const UnaryHandler party =
      (&request == v1::RankRequest::descriptor() ? PartyRanker : PartyDecider)(cluster, engine);
  const int field = request.FindFieldByName("party")->number();
  return [to_owner, party, field](std::string bytes, Reply<std::string> reply) {
    const bool shared = HasField(bytes, field);
    (shared ? party : to_owner)(std::move(bytes), std::move(reply));
  };
}

void RouteUnary(Method& method, Cluster& cluster, Engine& engine) {
  const std::string& name = method.descriptor->name();
  const google::protobuf::Descriptor& request = *method.descriptor->input_type();
  const Route& route = method.route;
  if (route.to == Route::To::kWhicheverIsAsked) {
    method.unary = WhileValid(cluster, std::move(method.unary));
    return;
  }
  if (route.to == Route::To::kLeader) {
    cluster.Offer(name, Announced(cluster, std::move(method.unary)));
    method.unary = std::bind_front(&Cluster::CallLeader, &cluster, name);
    return;
  }
  const TextField player(request, route.player, route.inner);
  PV_CHECK(player.exists());
  cluster.Offer(name, std::move(method.unary));
  method.unary = ToOwner(cluster, name, GameField(request), player);
  if (route.to == Route::To::kOwnersOfParty)
    method.unary = ToEachMember(cluster, engine, request, method.unary);
}

}  // namespace

void RouteMethods(MethodTable& methods, Cluster& cluster, Engine& engine) {
  for (Method& method : methods) {
    if (method.unary) RouteUnary(method, cluster, engine);
    if (method.poll) method.poll = WhileValid(cluster, std::move(method.poll));
    if (method.scoped_unary) {
      method.scoped_unary = WhileValid(cluster, std::move(method.scoped_unary));
    }
  }
}

MethodTable PeerMethods(Cluster& cluster) {
  return {{.descriptor = peer::v1::RelayRequest::descriptor()->file()->service(0)->method(0),
           .relay = std::bind_front(&Cluster::Relay, &cluster)}};
}

}  // namespace playvane
