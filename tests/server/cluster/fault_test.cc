// Three servers under load, put through every fault, against one server on SQLite that is left
// alone.
#include <atomic>
#include <csignal>
#include <iostream>
#include <set>
#include <thread>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "client/sdk/client.h"
#include "gmock/gmock.h"
#include "tests/server/api/curl.h"
#include "tests/server/api/shifting_crowd.h"
#include "tests/server/cluster/test_cluster.h"

namespace playvane {
namespace {

// Large batches for players of every partition, each sent again until it is acknowledged.
class BulkLoad {
 public:
  static constexpr int kPlayers = 500;

  explicit BulkLoad(std::vector<std::string> addresses)
      : addresses_(std::move(addresses)), thread_([this] { Run(); }) {}
  ~BulkLoad() { Stop(); }

  // Returns once a batch that begins after this call has been acknowledged.
  void AwaitRound() const {
    Eventually([&, wanted = rounds_ + 2] { return rounds_ >= wanted; });
  }
  // Returns how many actions each player has had.
  int Stop() {
    stopping_ = true;
    if (thread_.joinable()) thread_.join();
    return rounds_;
  }

 private:
  void Run() {
    size_t failures = 0;
    auto client = std::make_unique<ApiClient>(addresses_[0]);
    for (; !stopping_; ++rounds_) {
      v1::IngestRequest request;
      for (int i = 0; i < kPlayers; ++i)
        request.MergeFrom(Talk("bulk" + std::to_string(i), rounds_ + 1));
      Answer<v1::IngestResponse> answer;
      while (!(answer = client->Call(&ApiClient::Game::Ingest, request)).status.ok()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        client = std::make_unique<ApiClient>(addresses_[++failures % addresses_.size()]);
      }
      for (const v1::SessionAck& ack : answer->sessions()) ASSERT_EQ(ack.next_seq(), rounds_ + 2);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

  const std::vector<std::string> addresses_;
  std::atomic<bool> stopping_ = false;
  std::atomic<int> rounds_ = 0;
  std::thread thread_;
};

TEST(ClusterFaultTest, NoFaultLosesOrDoublesAnEventOrChangesAModel) {
  constexpr uint32_t kSeed = 5;
  constexpr int kLeaseSeconds = 2;
  constexpr int kStage = ShiftingCrowd::kAllScenes / 5;
  const ServerProcess alone(std::vector<std::string>{"--no-background-fits"});
  const ShiftingCrowd::Transcripts expected = ShiftingCrowd({alone.grpc_address()}, kSeed).Finish();
  ASSERT_GT(ShiftingCrowd::Recovered(expected), ShiftingCrowd::kPlayers / 2);

  TestCluster cluster({"--no-background-fits", "--lease", std::to_string(kLeaseSeconds) + "s"});
  ShiftingCrowd crowd(cluster.addresses(), kSeed, 0);
  // The first server stays up, so that this load can say when service has resumed.
  BulkLoad bulk({cluster.addresses()[0]});
  int stage = 0;
  const auto suffer = [&](const char* name, const std::function<void()>& fault) {
    cluster.AwaitSharedBy();
    crowd.Allow(++stage * kStage + kStage / 2);
    crowd.AwaitScenes(stage * kStage);
    bulk.AwaitRound();
    fault();
    const absl::Time start = absl::Now();
    bulk.AwaitRound();
    std::cout << name << ": service resumed after "
              << absl::ToDoubleSeconds(absl::Now() - start) / kLeaseSeconds << " leases\n";
  };
  const auto ready = [&](int index) {
    return Curl(cluster.server(index).http_address(), "/readyz").Wait().status == 200;
  };

  suffer("kill", [&] { cluster.server(1).Stop(SIGKILL); });
  cluster.server(1).Start();

  suffer("pause", [&] { cluster.server(2).Signal(SIGSTOP); });
  cluster.server(2).Signal(SIGCONT);
  Eventually([&] { return cluster.Metric(2, "playvane_lease_losses_total") >= 1; });

  suffer("cut off", [&] { cluster.route_to_database(1).Stall(); });
  // Others now change its players, so what it remembers of them would be wrong.
  EXPECT_FALSE(ready(1));
  for (int i = 0; i < 30; ++i) {
    const std::string who = "game: 'town' player_id: 'bulk" + std::to_string(i) + "'";
    EXPECT_EQ(cluster.client(1).Call(&ApiClient::Game::GetPlayer, who).status.error_code(),
              grpc::UNAVAILABLE);
  }
  cluster.route_to_database(1).Stop();
  cluster.route_to_database(1).Start();

  suffer("database restart", [&] {
    cluster.postgres().Crash();
    Eventually([&] { return !ready(0); });
    cluster.postgres().Start();
  });
  cluster.AwaitSharedBy();

  const int actions = bulk.Stop();
  for (const auto& [player, transcript] : crowd.Finish()) {
    EXPECT_EQ(transcript, expected.at(player)) << player;
  }
  for (int i = 0; i < TestCluster::kServers; ++i)
    EXPECT_EQ(cluster.server(i).Stop(SIGTERM).exit_code, 0);
  EXPECT_THAT(cluster.Sql("SELECT count(*) || ' ' || action_count FROM players "
                          "WHERE player_id LIKE 'bulk%' GROUP BY action_count"),
              testing::ElementsAre(absl::StrCat(BulkLoad::kPlayers, " ", actions)));
  // The totals too are right, whichever servers added to them.
  cluster.server(0).Start();
  const v1::Totals totals =
      cluster.client(0).Call(&ApiClient::Ops::GetSummary, std::string("game: 'town'"))->totals();
  EXPECT_EQ(std::to_string(totals.actions()),
            cluster.Sql("SELECT sum(action_count) FROM players")[0]);
  EXPECT_EQ(totals.players(), BulkLoad::kPlayers + ShiftingCrowd::kPlayers);
}

// As after a failover to a standby that was behind. Servers must not go on from what they remember.
TEST(ClusterFaultTest, ADatabaseThatLosesItsLatestCommitsIsReloadedAndClientsResend) {
  TestCluster cluster({"--lease", "3s"});
  cluster.client(0).PutTown();
  const auto send = [&](uint64_t seq, const std::string& location) {
    v1::IngestRequest request;
    for (int i = 0; i < 30; ++i) request.MergeFrom(Talk("p" + std::to_string(i), seq));
    for (v1::SessionEvents& entry : *request.mutable_sessions()) {
      entry.mutable_events(0)->mutable_scene()->set_location(location);
    }
    Answer<v1::IngestResponse> answer;
    Eventually([&] {
      return (answer = cluster.client(0).Call(&ApiClient::Game::Ingest, request)).status.ok();
    });
    std::set<uint64_t> next;
    for (const v1::SessionAck& ack : answer->sessions()) next.insert(ack.next_seq());
    return next;
  };
  const auto restart_after = [&](const char* script) {
    cluster.postgres().Crash();
    ASSERT_EQ(
        ChildProcess({"sh", "-c", script, cluster.postgres().data_directory()}).Wait().exit_code,
        0);
    cluster.postgres().Start();
  };
  EXPECT_THAT(send(1, "first"), testing::ElementsAre(2));
  restart_after(R"(cp -a "$0" "$0.standby")");
  EXPECT_THAT(send(2, "second"), testing::ElementsAre(3));
  restart_after(R"(rm -r "$0" && mv "$0.standby" "$0")");
  EXPECT_THAT(send(3, "third"), testing::ElementsAre(2));
  EXPECT_THAT(send(2, "second"), testing::ElementsAre(3));
  EXPECT_THAT(send(3, "third"), testing::ElementsAre(4));
  for (int i = 0; i < 30; ++i) {
    Answer<v1::GetSessionResponse> stored;
    const std::string who = absl::StrCat("game: 'town' session_id: 's1' player_id: 'p", i, "'");
    Eventually([&] {
      return (stored = cluster.client(1).Call(&ApiClient::Ops::GetSession, who)).status.ok();
    });
    std::vector<std::string> locations;
    for (const auto& event : stored->events())
      locations.push_back(event.event().scene().location());
    EXPECT_THAT(locations, testing::ElementsAre("first", "second", "third"));
  }
}

TEST(ClusterFaultTest, AStepServesThePlayersOfTheServersThatAreLeft) {
  TestCluster cluster({"--lease", "60s"});
  ApiClient client = cluster.client(0);
  client.PutTown();
  v1::StepRequest request;
  for (int i = 0; i < 60; ++i) {
    const v1::IngestRequest talk = Talk("p" + std::to_string(i), 1);
    request.set_game(talk.game());
    *request.add_sessions() = talk.sessions(0);
    request.add_get_player()->set_player_id(talk.sessions(0).player_id());
  }
  const auto stored = [&] {
    const auto reply = client.Call(&ApiClient::Game::Step, request);
    EXPECT_TRUE(reply.status.ok());
    int count = 0;
    for (int i = 0; i < reply->sessions_size(); ++i) {
      const bool failed = reply->sessions(i).error().retry();
      EXPECT_EQ(reply->sessions(i).next_seq(), failed ? 0 : request.sessions(i).first_seq() + 1);
      EXPECT_EQ(reply->players(i).error().retry(), failed);
      EXPECT_EQ(reply->players(i).action_count(), failed ? 0 : request.sessions(i).first_seq());
      count += failed ? 0 : 1;
    }
    return count;
  };
  EXPECT_EQ(stored(), 60);
  cluster.server(1).Signal(SIGKILL);
  for (v1::SessionEvents& entry : *request.mutable_sessions()) entry.set_first_seq(2);
  EXPECT_THAT(stored(), testing::AllOf(testing::Gt(20), testing::Lt(60)));
}

TEST(ClusterFaultTest, ARollingRestartShowsAnSdkUserNoErrors) {
  TestCluster cluster({"--lease", "1m"});
  cluster.client(0).PutTown();
  sdk::Client client({.server = absl::StrJoin(cluster.addresses(), ","),
                      .game = "town",
                      .answer_timeout = std::chrono::seconds(50)});
  std::vector<sdk::Session> sessions;
  sessions.reserve(50);
  for (int i = 0; i < 50; ++i) sessions.push_back(client.StartSession("p" + std::to_string(i)));

  std::atomic<bool> restarted = false;
  uint64_t rounds = 0;
  std::thread game([&] {
    for (; !restarted; ++rounds) {
      for (const sdk::Session& session : sessions) {
        client.TrackAction(session, {.type = "talk"});
        client.Decide(session, "square", {"talk"});
        client.GetPlayer(session.player_id());
      }
      for (size_t answers = 0; answers < 2 * sessions.size();) {
        const sdk::Updates updates = client.Poll(std::chrono::seconds(1));
        for (const sdk::Problem& problem : updates.problems) ADD_FAILURE() << problem.message;
        for (const sdk::Decision& decision : updates.decisions) EXPECT_EQ(decision.error, "");
        for (const sdk::PlayerModel& model : updates.players) {
          EXPECT_EQ(model.action_count, rounds + 1) << model.error;
        }
        answers += updates.decisions.size() + updates.players.size();
      }
    }
  });
  for (int i = 0; i < 2 * TestCluster::kServers; ++i) {
    cluster.AwaitSharedBy();
    EXPECT_EQ(cluster.server(i % TestCluster::kServers).Stop(SIGTERM).exit_code, 0);
    cluster.server(i % TestCluster::kServers).Start();
  }
  restarted = true;
  game.join();
  EXPECT_TRUE(client.Flush(std::chrono::minutes(1)));
  const sdk::Stats stats = client.stats();
  EXPECT_EQ(stats.accepted + stats.duplicates, rounds * sessions.size());
  EXPECT_EQ(stats.rejected + stats.dropped + stats.lost, 0);
}

}  // namespace
}  // namespace playvane
