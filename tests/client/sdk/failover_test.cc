// A client with several addresses. Proxies in front of one real server stand for a cluster.
#include "client/sdk/cpp/transports/failover.h"

#include <array>
#include <atomic>
#include <deque>
#include <set>
#include <thread>

#include "absl/strings/str_join.h"
#include "base/mutex.h"
#include "client/sdk/client.h"
#include "client/sdk/cpp/hang_detector.h"
#include "client/sdk/cpp/transports/address_list.h"
#include "gmock/gmock.h"
#include "playvane/v1/game_service.pb.h"
#include "tests/client/sdk/sdk_town.h"
#include "tests/client/sdk/tampered_transport.h"
#include "tests/harness/loopback_post.h"
#include "tests/harness/tcp_proxy.h"
#include "tests/harness/test_server.h"

namespace playvane::sdk {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

// Collects everything that a client reports.
class Listener {
 public:
  explicit Listener(Client& client) : client_(client) {}

  PlayerModel AwaitModel() { return Await(&Updates::players); }
  Decision AwaitDecision() { return Await(&Updates::decisions); }

  // Those that came while it waited, and since.
  std::vector<std::string> Problems() {
    Take({});
    return problems_;
  }

 private:
  Updates Take(milliseconds wait) {
    Updates updates = client_.Poll(wait);
    for (const Problem& problem : updates.problems) problems_.push_back(problem.message);
    return updates;
  }

  template <typename T>
  T Await(std::vector<T> Updates::*list) {
    // Every question gets an answer or a fallback.
    while (true) {
      const Updates updates = Take(kPatience);
      if (!(updates.*list).empty()) return (updates.*list).front();
    }
  }

  Client& client_;
  std::vector<std::string> problems_;
};

enum class Protocol { kGrpc, kHttp };

class FailoverTest : public testing::TestWithParam<Protocol> {
 protected:
  FailoverTest() {
    DefineTown(server_.grpc_address());
    const bool http = GetParam() == Protocol::kHttp;
    for (int i = 0; i < 3; ++i) {
      const TcpProxy& proxy =
          proxies_.emplace_back(http ? server_.http_address() : server_.grpc_address());
      addresses_.push_back((http ? "http://" : "") + proxy.address());
    }
    options_ = TownOptions(absl::StrJoin(addresses_, " , "));
  }

  // Ends the requests that a stall holds open.
  ~FailoverTest() override { proxies_.clear(); }

  Client Connect() {
    if (GetParam() == Protocol::kGrpc) return Client(options_);
    return {options_, MakeHttpTransport(options_.server, LoopbackPost(requests_))};
  }

  // Leaves `client` on the first proxy, with a player "p1" who has talked once.
  Session StartOnTheFirst(Client& client) {
    proxies_[1].Stop();
    proxies_[2].Stop();
    Session session = client.StartSession("p1");
    client.TrackAction(session, {"talk"});
    EXPECT_TRUE(client.Flush(kPatience));
    proxies_[1].Start();
    proxies_[2].Start();
    return session;
  }

  static void AwaitSwallowed(const TcpProxy& proxy, const std::string& text) {
    while (!proxy.Swallowed(text)) std::this_thread::sleep_for(milliseconds(1));
  }

  std::vector<std::string> Stored(const Session& session) {
    return Outline(StoredEvents(server_.grpc_address(), "town", session.player_id(), session.id()));
  }

  TestServer server_;
  std::vector<std::jthread> requests_;
  std::deque<TcpProxy> proxies_;
  std::vector<std::string> addresses_;
  ClientOptions options_;
};

INSTANTIATE_TEST_SUITE_P(Each, FailoverTest, testing::Values(Protocol::kGrpc, Protocol::kHttp),
                         [](const auto& test) {
                           return test.param == Protocol::kGrpc ? "Grpc" : "Http";
                         });

TEST_P(FailoverTest, ClientsSpreadOverTheServersAndEachUsesOne) {
  std::set<size_t> used;
  // A fair choice misses a server with a chance below 1e-34.
  for (int clients = 0; clients < 200 && used.size() < proxies_.size(); ++clients) {
    std::vector<int> before;
    for (const TcpProxy& proxy : proxies_) before.push_back(proxy.connections());
    Client client = Connect();
    for (int i = 0; i < 2; ++i) {
      client.GetPlayer("p1");
      Listener(client).AwaitModel();
    }
    std::vector<size_t> called;
    for (size_t i = 0; i < proxies_.size(); ++i) {
      if (proxies_[i].connections() > before[i]) called.push_back(i);
    }
    ASSERT_THAT(called, SizeIs(1));
    used.insert(called[0]);
  }
  EXPECT_THAT(used, SizeIs(proxies_.size()));
}

TEST_P(FailoverTest, CallsInFlightGoToTheNextServerWithoutAPause) {
  options_.min_backoff = options_.max_backoff = std::chrono::hours(1);
  Client client = Connect();
  Listener listener(client);
  const Session session = StartOnTheFirst(client);
  proxies_[0].Stall();
  client.GetPlayer("p1");
  AwaitSwallowed(proxies_[0], "talk");
  client.TrackAction(session, {"read"});
  client.Flush({});
  while (Stored(session).size() < 2) std::this_thread::sleep_for(milliseconds(1));
  proxies_[0].Stop();

  EXPECT_EQ(listener.AwaitModel().error, "");
  ASSERT_TRUE(client.Flush(kPatience));
  EXPECT_THAT(Stored(session), ElementsAre("talk", "read"));
  EXPECT_THAT(listener.Problems(), IsEmpty());
  EXPECT_EQ(client.stats().retries, 0);
}

TEST_P(FailoverTest, AServerThatHasJustComeBackTakesOver) {
  Client client = Connect();
  Listener listener(client);
  const Session session = StartOnTheFirst(client);
  for (size_t turn = 1; turn <= 9; ++turn) {
    for (TcpProxy& proxy : proxies_) proxy.Stop();
    proxies_[turn % proxies_.size()].Start();
    client.TrackAction(session, {"talk"});
    client.GetPlayer("p1");
    const PlayerModel model = listener.AwaitModel();
    ASSERT_EQ(model.error, "");
    ASSERT_EQ(model.action_count, turn + 1);
  }
  EXPECT_THAT(listener.Problems(), IsEmpty());
}

TEST_P(FailoverTest, LeavesAServerThatHangs) {
  options_.ingest_timeout = kPatience;
  Client client = Connect();
  Listener listener(client);
  const Session session = StartOnTheFirst(client);
  proxies_[0].Stall();
  client.Decide(session, "forest", {"move"});
  client.TrackAction(session, {"read"});
  EXPECT_EQ(listener.AwaitDecision().error, "");
  ASSERT_TRUE(client.Flush(kPatience));
  EXPECT_THAT(Stored(session), ElementsAre("talk", "read"));
  EXPECT_THAT(listener.Problems(), IsEmpty());
}

TEST_P(FailoverTest, ReportsEveryAddressOnceAllHaveFailedAndLosesNothing) {
  for (TcpProxy& proxy : proxies_) proxy.Stop();
  Client client = Connect();
  client.GetPlayer("p1");
  const std::string error = Listener(client).AwaitModel().error;
  for (const std::string& address : addresses_) EXPECT_THAT(error, HasSubstr(address + ": "));

  const Session session = client.StartSession("p1");
  client.TrackAction(session, {"talk"});
  client.Flush({});
  EXPECT_EQ(client.Poll(kPatience).problems.at(0).kind, Problem::Kind::kRetrying);
  proxies_[1].Start();
  ASSERT_TRUE(client.Flush(kPatience));
  EXPECT_THAT(Stored(session), ElementsAre("talk"));
}

TEST_P(FailoverTest, ShutsDownWithCallsOpen) {
  Client client = Connect();
  StartOnTheFirst(client);
  proxies_[0].Stall();
  client.GetPlayer("p1");
  AwaitSwallowed(proxies_[0], "talk");
  client.Shutdown({});
  EXPECT_THAT(client.Poll().players, SizeIs(1));
}

TEST_P(FailoverTest, AFaultyListFailsEveryCallAndKeepsTheEvents) {
  options_.server += ",";
  Client client = Connect();
  client.TrackAction(client.StartSession("p1"), {"talk"});
  client.Flush({});
  EXPECT_EQ(client.Poll(kPatience).problems.at(0).message, "server address 4 of 4 is empty");
  EXPECT_EQ(client.stats().queued, 1);
}

// These servers share no database, which a decision about an unknown player does not need.
TEST(RollingRestartTest, RealShutdownsFailNoQuestion) {
  std::array<TestServer, 2> servers;
  for (const TestServer& server : servers) DefineTown(server.grpc_address());
  Client client(TownOptions(servers[0].grpc_address() + "," + servers[1].grpc_address()));
  std::atomic<int> answers = 0;
  const std::jthread game([&](const std::stop_token& stop) {
    const Session session = client.StartSession("p1");
    for (; !stop.stop_requested(); ++answers) {
      client.Decide(session, "forest", {"move"});
      EXPECT_EQ(Listener(client).AwaitDecision().error, "");
    }
  });
  for (int turn = 0; turn < 4; ++turn) {
    // No question may span two restarts, in which it could find each server down in turn.
    for (const int seen = answers; answers < seen + 2;) std::this_thread::yield();
    servers[turn % 2].Stop();
    servers[turn % 2].Start();
  }
}

TEST(FailoverAccessTest, AKeyInClearGoesOnlyToTheLoopbackAddresses) {
  const TestServer server;
  TcpProxy loopback(server.grpc_address());
  const TcpProxy other(server.grpc_address());
  loopback.Stop();
  // This spelling reaches the proxy, and is not one that the SDK takes for loopback.
  const std::string remote = "[::ffff:127.0.0.1]:" + std::to_string(other.port());
  ClientOptions options = TownOptions(loopback.address() + "," + remote);
  options.access.key = "k3y";
  Client client(options);
  client.GetPlayer("p1");
  EXPECT_THAT(Listener(client).AwaitModel().error, HasSubstr(remote + ": the key was not sent"));
  EXPECT_EQ(other.connections(), 0);
}

// Fails the entries and decisions of the player "orphan" as a cluster does when it cannot reach
// them: alone, or with the whole call if that has nothing else. False if it has none of theirs.
bool FailOrphan(const std::string& bytes, Reply& reply) {
  v1::StepRequest request;
  v1::StepResponse response;
  request.ParseFromString(bytes);
  response.ParseFromString(reply.body);
  int failed = 0;
  const auto fail = [&](const auto& parts, auto* results) {
    for (int i = 0; i < parts.size() && i < results->size(); ++i) {
      if (parts[i].player_id() != "orphan") continue;
      ++failed;
      (*results)[i].Clear();
      v1::PlayError& error = *(*results)[i].mutable_error();
      error.set_code(static_cast<int>(Code::kUnavailable));
      error.set_message("being taken over");
      error.set_retry(true);
    }
  };
  fail(request.sessions(), response.mutable_sessions());
  fail(request.decide(), response.mutable_decisions());
  if (failed == 0) return false;
  const bool all =
      failed == request.sessions_size() + request.decide_size() + request.get_player_size();
  reply = all ? Reply{Code::kUnavailable, "being taken over"}
              : Reply{.body = response.SerializeAsString()};
  return true;
}

// Every server fails the player "orphan", after carrying their requests out.
class TakeoverTest : public testing::Test {
 protected:
  TakeoverTest() {
    DefineTown(server_.grpc_address());
    options_.batches_in_flight = 1;
    options_.min_backoff = options_.max_backoff = std::chrono::hours(1);
  }

  std::unique_ptr<Transport> Cluster() {
    return MakeFailoverTransport({{"a", "b", "c"}}, [this](const std::string& name) {
      return std::make_unique<TamperedTransport>(
          server_.grpc_address(), [this, name](const std::string& request, Reply& reply) {
            const MutexLock lock(mutex_);
            if (taking_over_ && FailOrphan(request, reply)) {
              ++refusals_;
            } else {
              answered_by_.insert(name);
            }
          });
    });
  }

  std::set<std::string> AnsweredBy() {
    const MutexLock lock(mutex_);
    return answered_by_;
  }

  TestServer server_;
  ClientOptions options_ = TownOptions("");
  std::atomic<bool> taking_over_ = true;
  std::atomic<int> refusals_ = 0;
  Mutex mutex_;
  std::set<std::string> answered_by_ ABSL_GUARDED_BY(mutex_);
};

TEST_F(TakeoverTest, OtherPlayersGetAnswersThatSeeTheirEvents) {
  options_.batch_events = 4;
  Client client(options_, Cluster());
  Listener listener(client);
  const Session orphan = client.StartSession("orphan");
  const Session p1 = client.StartSession("p1");
  const Session p2 = client.StartSession("p2");
  for (int turn = 1; turn <= 3; ++turn) {
    for (int i = 0; i < 5; ++i) {
      for (const Session& session : {orphan, p1, p2}) client.TrackAction(session, {"talk"});
    }
    client.Decide(orphan, "forest", {"move"});
    client.GetPlayer("p1");
    EXPECT_EQ(listener.AwaitModel().action_count, 5 * turn);
    client.DecideForParty(p1, {"p2", "idle"}, "forest", {"move"});
    const Decision decision = listener.AwaitDecision();
    EXPECT_EQ(decision.player_id, "p1");
    EXPECT_EQ(decision.error, "");
  }
  // The orphan's entry fails once in the shared batch, however often they ask.
  EXPECT_EQ(refusals_, 1);
  EXPECT_THAT(AnsweredBy(), SizeIs(1));
  EXPECT_EQ(client.stats().queued, 15);

  taking_over_ = false;
  ASSERT_TRUE(client.Shutdown(kPatience));
  EXPECT_EQ(client.stats().accepted + client.stats().duplicates, 45);
  for (const Session& session : {orphan, p1, p2}) {
    EXPECT_EQ(
        Outline(StoredEvents(server_.grpc_address(), "town", session.player_id(), session.id())),
        std::vector<std::string>(15, "talk"));
  }
}

TEST_F(TakeoverTest, AQuestionGetsThroughWhatLooksLikeAnOutage) {
  Client client(options_, Cluster());
  client.TrackAction(client.StartSession("orphan"), {"talk"});
  client.Flush({});
  EXPECT_THAT(client.Poll(kPatience).problems.at(0).message, HasSubstr("being taken over"));
  client.TrackAction(client.StartSession("p1"), {"talk"});
  client.GetPlayer("p1");
  EXPECT_EQ(Listener(client).AwaitModel().action_count, 1);
  EXPECT_EQ(refusals_, 3);
  EXPECT_EQ(client.stats().queued, 1);
}

TEST_F(TakeoverTest, AQuestionThatEveryServerRefusesMovesNothing) {
  Client client(options_, Cluster());
  Listener listener(client);
  for (const std::string player : {"p1", "orphan", "p1", "orphan", "p1"}) {
    client.Decide(client.StartSession(player), "forest", {"move"});
    EXPECT_EQ(listener.AwaitDecision().error.empty(), player == "p1");
  }
  EXPECT_EQ(refusals_, 6);
  EXPECT_THAT(AnsweredBy(), SizeIs(1));
}

TEST(HangDetectorTest, ShortCallsThatTimeOutLeadToAProbeAndAnAnswerEndsAHang) {
  const HangDetector::Time start(std::chrono::hours(1));
  HangDetector detector;
  const HangDetector::Wait call = detector.StartCall(start, start + milliseconds(500));
  detector.Finish(call, /*failed=*/true, call.deadline);
  ASSERT_EQ(detector.check_at(), start + HangDetector::kSilenceBeforeCheck);
  HangDetector::Wait check = detector.StartHealthCheck(detector.check_at());
  EXPECT_EQ(detector.check_at(), HangDetector::Time::max());
  detector.Finish(check, /*failed=*/true, check.deadline);
  EXPECT_TRUE(detector.hung());

  ASSERT_LE(detector.check_at(), check.deadline);
  check = detector.StartHealthCheck(check.deadline);
  detector.Finish(check, /*failed=*/false, check.start);
  EXPECT_FALSE(detector.hung());
  EXPECT_EQ(detector.check_at(), HangDetector::Time::max());
}

TEST(HangDetectorTest, AServerThatAnswersAnythingIsOnlySlow) {
  const HangDetector::Time start(std::chrono::hours(1));
  HangDetector detector;
  const HangDetector::Wait call = detector.StartCall(start, start + seconds(60));
  HangDetector::Wait check = detector.StartHealthCheck(detector.check_at());
  detector.Finish(check, /*failed=*/false, check.start);
  ASSERT_EQ(detector.check_at(), check.start + HangDetector::kSilenceBeforeCheck);
  check = detector.StartHealthCheck(detector.check_at());
  detector.Finish(call, /*failed=*/false, check.start + seconds(1));
  detector.Finish(check, /*failed=*/true, check.deadline);
  EXPECT_FALSE(detector.hung());
}

TEST(AddressListTest, SplitsAndTrims) {
  EXPECT_THAT(
      ParseAddressList(" a.example:1,\t[::1]:65535 , b_2:7\n", AddressForm::kHostAndPort).addresses,
      ElementsAre("a.example:1", "[::1]:65535", "b_2:7"));
  EXPECT_THAT(ParseAddressList("http://a, HTTPS://[::1]:2/b/", AddressForm::kUrl).addresses,
              ElementsAre("http://a", "HTTPS://[::1]:2/b/"));
  EXPECT_THAT(ParseAddressList(" unix:/a ", AddressForm::kHostAndPort).addresses,
              ElementsAre("unix:/a"));
}

TEST(AddressListTest, NamesTheFaultyItem) {
  EXPECT_EQ(ParseAddressList("a:1, ,b:2", AddressForm::kHostAndPort).error,
            "server address 2 of 3 is empty");
  for (const std::string item : {"b", "b:", ":1", "b:0", "b:65536", "b:-1", "b:1x", "b:1 c:2",
                                 "::1:1", "[b]:1", "http://b:1"}) {
    EXPECT_EQ(ParseAddressList("a:1," + item, AddressForm::kHostAndPort).error,
              "server address 2 of 2 is not HOST:PORT: \"" + item + "\"");
  }
  for (const std::string item :
       {"b:1", "http://", "ftp://b", "http://b:x", "http://u@b", "http://b/ c"}) {
    EXPECT_THAT(ParseAddressList(item + ",http://a", AddressForm::kUrl).error,
                testing::AllOf(HasSubstr("1 of 2"), HasSubstr('"' + item + '"')));
  }
}

}  // namespace
}  // namespace playvane::sdk
