// What the SDK has for experiments: metrics, groups, and guests who become accounts.
#include <atomic>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <limits>
#include <stdexcept>

#include "client/sdk/client.h"
#include "client/sdk/cpp/report.h"
#include "gmock/gmock.h"
#include "playvane/v1/game_service.pb.h"
#include "tests/client/sdk/sdk_town.h"
#include "tests/client/sdk/tampered_transport.h"
#include "tests/harness/loopback_post.h"
#include "tests/harness/server_process.h"

namespace playvane::sdk {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Real gRPC, but while `code` is not kOk, a call with a link gets that instead of reaching the
// server.
class LinkFailingTransport final : public Transport {
 public:
  LinkFailingTransport(const std::string& server, const std::atomic<Code>& code)
      : code_(code), real_(MakeGrpcTransport(server)) {}

  void Call(std::string_view method, std::string request, std::chrono::milliseconds timeout,
            std::function<void(Reply)> done) override {
    const Code code = code_;
    v1::StepRequest step;
    step.ParseFromString(request);
    if (code != Code::kOk && step.link_size() > 0) return done({code, "not now"});
    real_->Call(method, std::move(request), timeout, std::move(done));
  }

 private:
  const std::atomic<Code>& code_;
  std::unique_ptr<Transport> real_;
};

class SdkExperimentTest : public testing::Test {
 protected:
  SdkExperimentTest() { DefineTown(options_.server); }

  // Takes the oldest entry of `list`, polling if there is none. Nothing else that arrives is lost.
  template <typename Item>
  Item Next(Client& client, std::vector<Item> Updates::*list) {
    std::vector<Item>& items = arrived_.updates.*list;
    while (items.empty()) {
      Updates updates = client.Poll(kPatience);
      if (updates.empty()) throw std::runtime_error("nothing arrived");
      arrived_.Merge({.updates = std::move(updates)});
    }
    Item item = std::move(items.front());
    items.erase(items.begin());
    return item;
  }

  PlayerModel ModelOf(Client& client, const std::string& player) {
    client.GetPlayer(player);
    return Next(client, &Updates::players);
  }

  static void Act(Client& client, const std::string& player, const char* type, int times) {
    const Session session = client.StartSession(player);
    for (int i = 0; i < times; ++i) client.TrackAction(session, {type});
  }

  void SetRollout(double holdout, bool shadow = false) {
    v1::GetGameRequest get;
    get.set_game("town");
    v1::GetGameResponse got;
    ASSERT_EQ(ops_.Call("GetGame", get, got), absl::OkStatus());
    v1::PutGameRequest put;
    *put.mutable_game() = got.game();
    put.mutable_game()->mutable_rollout()->set_holdout(holdout);
    put.mutable_game()->mutable_rollout()->set_shadow(shadow);
    v1::PutGameResponse response;
    ASSERT_EQ(ops_.Call("PutGame", put, response), absl::OkStatus());
  }

  // A talker turns to reading, until the server has raised its alarm. Returns the notices.
  std::vector<ShiftNotice> PlayIntoRecovery(Client& client, const Session& session) {
    for (int i = 0; i < 150; ++i) client.TrackAction(session, {"talk"});
    ReadUntil(client, session, Phase::kRecovering);
    return std::exchange(arrived_.updates.notices, {});
  }

  void ReadUntil(Client& client, const Session& session, Phase phase) {
    for (int i = 0; i < 300; ++i) {
      client.TrackScene(session, {.available = {"look", "talk", "read"}});
      client.TrackAction(session, {"read"});
      if (ModelOf(client, session.player_id()).phase == phase) return;
    }
    ADD_FAILURE() << "the phase never came";
  }

  ServerProcess server_{std::vector<std::string>{"--no-background-fits"}};
  ClientOptions options_ = TownOptions(server_.grpc_address());
  OpsCaller ops_{options_.server, kPatience};
  Report arrived_;
};

TEST_F(SdkExperimentTest, MetricsSurviveTheSpoolAndOneThatIsNotFiniteCostsOnlyItself) {
  const TempDir files;
  options_.spool_directory = files.Path("spool");
  server_.Stop(SIGTERM);
  Client first(options_);
  const Session session = first.StartSession("p", "s");
  first.TrackMetric(session, {"revenue", 4.99, 5, -6});
  first.TrackMetric(session, {"revenue", std::nan("")});
  first.TrackMetric(session, {"revenue", -std::numeric_limits<double>::infinity()});
  first.TrackMetric(session, {"revenue", -1});
  EXPECT_FALSE(first.TrackMetric(session, {"\xff", 1}));
  first.Shutdown({});

  server_.Start();
  Client second(options_);
  ASSERT_TRUE(second.Flush(kPatience));
  const Problem problem = second.Poll().problems.back();
  EXPECT_EQ(problem.kind, Problem::Kind::kRejected);
  EXPECT_THAT(problem.message, HasSubstr("value"));
  EXPECT_EQ(second.stats().accepted, 2);
  EXPECT_EQ(second.stats().rejected, 2);
  const std::vector<v1::StoredEvent> stored = StoredEvents(options_.server, "town", "p", "s");
  ASSERT_EQ(stored.size(), 4);
  EXPECT_EQ(stored[0].event().metric().ShortDebugString(), R"(name: "revenue" value: 4.99)");
  EXPECT_EQ(stored[0].event().play_time_ms(), 5);
  EXPECT_EQ(stored[0].event().client_time_ms(), -6);
  EXPECT_EQ(stored[3].event().metric().value(), -1);
}

TEST_F(SdkExperimentTest, TheHoldoutGetsThePopulationsModelAndNoNoticesOutsideShadowMode) {
  Client client(options_);
  Act(client, "treated", "read", 50);
  EXPECT_EQ(ModelOf(client, "treated").group, Group::kTreatment);

  SetRollout(1);
  const Session held = client.StartSession("held");
  EXPECT_THAT(PlayIntoRecovery(client, held), IsEmpty());
  ReadUntil(client, held, Phase::kWatching);
  const PlayerModel model = ModelOf(client, "held");
  EXPECT_THAT(arrived_.updates.notices, IsEmpty());
  EXPECT_EQ(model.group, Group::kHoldout);
  EXPECT_TRUE(model.from_population);
  EXPECT_FALSE(model.shared);
  EXPECT_GT(model.action_count, 150);
  Act(client, "looker", "look", 50);
  EXPECT_EQ(ModelOf(client, "looker").preferences, model.preferences);

  SetRollout(1, /*shadow=*/true);
  EXPECT_EQ(PlayIntoRecovery(client, client.StartSession("watched")).size(), 1);
  const PlayerModel own = ModelOf(client, "looker");
  EXPECT_EQ(own.group, Group::kHoldout);
  EXPECT_FALSE(own.from_population);
  EXPECT_EQ(own.favorite, "look");
}

TEST_F(SdkExperimentTest, AnIdThatManyShareIsFlaggedAndCannotBeLinked) {
  const std::string zeros = "00000000-0000-0000-0000-000000000000";
  Client client(options_);
  Act(client, zeros, "read", 1);
  EXPECT_TRUE(ModelOf(client, zeros).shared);
  client.LinkPlayer(zeros, "account");
  EXPECT_TRUE(Next(client, &Updates::links).refused);
}

TEST_F(SdkExperimentTest, NoticesStayInPairsWhenAHoldoutIsSetAndEndedDuringARecovery) {
  Client client(options_);
  const Session session = client.StartSession("p", "s");
  ASSERT_EQ(PlayIntoRecovery(client, session).size(), 1);
  const auto notice_after = [&](double holdout) {
    SetRollout(holdout);
    client.TrackMetric(session, {"ticks", 1});
    client.Flush(kPatience);
    return Next(client, &Updates::notices);
  };
  EXPECT_THAT(notice_after(1), FieldsAre(ShiftNotice::Kind::kRecoveryEnded, "p", "s", ""));
  EXPECT_THAT(notice_after(0), FieldsAre(ShiftNotice::Kind::kRecoveryBegan, "p", "s", ""));
  ReadUntil(client, session, Phase::kWatching);
  EXPECT_THAT(Next(client, &Updates::notices),
              FieldsAre(ShiftNotice::Kind::kRecoveryEnded, "p", "s", "read"));
}

TEST_F(SdkExperimentTest, ManyLinksEachComeBetweenTheirGuestAndTheirAccountOnEitherTransport) {
  constexpr int kPeople = 50;
  options_.batch_events = 7;
  for (const std::string kind : {"grpc", "http"}) {
    std::vector<std::jthread> threads;
    Client client(options_, kind == "grpc" ? MakeGrpcTransport(options_.server)
                                           : MakeHttpTransport("http://" + server_.http_address(),
                                                               LoopbackPost(threads)));
    for (int i = 0; i < kPeople; ++i) {
      const std::string account = absl::StrCat(kind, i);
      Act(client, "guest-" + account, "read", 20);
      client.LinkPlayer("guest-" + account, account);
      Act(client, account, "talk", 2);
      client.GetPlayer(account);
    }
    ASSERT_TRUE(client.Flush(kPatience));
    arrived_.Merge({.updates = client.Poll()});
    ASSERT_EQ(arrived_.updates.links.size(), kPeople);
    for (int i = 0; i < kPeople; ++i) {
      const LinkResult link = Next(client, &Updates::links);
      EXPECT_THAT(link, FieldsAre(testing::Gt(0), "guest-" + link.player_id, testing::_, true,
                                  Group::kTreatment, "", false));
      const PlayerModel model = Next(client, &Updates::players);
      EXPECT_EQ(model.action_count, 22) << model.player_id;
      EXPECT_EQ(model.favorite, "read");
    }
    EXPECT_TRUE(ModelOf(client, "guest-" + kind + "0").linked);
    EXPECT_EQ(client.stats().accepted, 22 * kPeople);
    EXPECT_EQ(client.stats().queued, 0);
    EXPECT_EQ(client.stats().duplicates, 0);
  }
}

TEST_F(SdkExperimentTest, ALinkThatIsRetriedHoldsUpOnlyItsOwnPlayers) {
  options_.batches_in_flight = 1;
  std::atomic<Code> code = Code::kUnavailable;
  Client client(options_, std::make_unique<LinkFailingTransport>(options_.server, code));
  Act(client, "guest", "read", 20);
  const RequestId request = client.LinkPlayer("guest", "account");
  Act(client, "account", "talk", 2);
  client.GetPlayer("account");
  Act(client, "other", "look", 3);
  EXPECT_EQ(ModelOf(client, "other").action_count, 3);
  EXPECT_THAT(Next(client, &Updates::problems),
              FieldsAre(Problem::Kind::kRetrying, "LinkPlayer: not now", 0, "account", "", 0));
  EXPECT_FALSE(client.Flush(std::chrono::milliseconds(20)));
  EXPECT_EQ(client.stats().queued, 2);

  code = Code::kOk;
  ASSERT_TRUE(client.Flush(kPatience));
  EXPECT_THAT(Next(client, &Updates::links),
              FieldsAre(request, "guest", "account", true, Group::kTreatment, "", false));
  EXPECT_EQ(Next(client, &Updates::players).action_count, 22);
}

TEST_F(SdkExperimentTest, ALinkWhoseReplyIsLostOrEmptyIsRepeatedAndCountsOnce) {
  int calls = 0;
  Client client(options_, std::make_unique<TamperedTransport>(
                              options_.server, [&](const std::string& request, Reply& reply) {
                                if (!request.ends_with("account")) return;
                                if (++calls == 1) reply = {Code::kDeadlineExceeded, "late"};
                                if (calls == 2) reply = {};
                              }));
  Act(client, "guest", "read", 20);
  client.LinkPlayer("guest", "account");
  EXPECT_TRUE(Next(client, &Updates::links).model_carried);
  EXPECT_EQ(client.stats().retries, 2);
  EXPECT_EQ(ModelOf(client, "account").action_count, 20);
}

TEST_F(SdkExperimentTest, LinksKeepTheirOrderAndARefusalLetsTheEventsBehindItGo) {
  std::atomic<Code> code = Code::kOk;
  Client client(options_, std::make_unique<LinkFailingTransport>(options_.server, code));
  Act(client, "phone", "read", 20);
  Act(client, "tablet", "look", 20);
  const std::vector<std::pair<const char*, const char*>> links = {
      {"stranger", "account"}, {"phone", "account"}, {"tablet", "account"},
      {"account", "phone"},    {"phone", "rival"},   {"rival", "rival"}};
  for (const auto& [guest, account] : links) client.LinkPlayer(guest, account);
  Act(client, "rival", "talk", 2);
  std::vector<std::string> outcomes;
  while (outcomes.size() < links.size()) {
    const LinkResult link = Next(client, &Updates::links);
    EXPECT_EQ(link.refused, !link.error.empty());
    outcomes.emplace_back(link.refused ? "refused" : link.model_carried ? "carried" : "joined");
  }
  EXPECT_THAT(outcomes,
              ElementsAre("refused", "carried", "joined", "refused", "refused", "refused"));
  EXPECT_EQ(ModelOf(client, "account").favorite, "read");
  EXPECT_EQ(ModelOf(client, "rival").action_count, 2);

  client.LinkPlayer("\xff", "account");
  EXPECT_THAT(Next(client, &Updates::links).error, HasSubstr("UTF-8"));
  // A proxy can send this status, so it does not cost the link.
  code = Code::kUnimplemented;
  client.LinkPlayer("phone", "account");
  EXPECT_THAT(Next(client, &Updates::problems).message, HasSubstr("a release after 0.1.2"));
  code = Code::kOk;
  EXPECT_EQ(Next(client, &Updates::links).error, "");
  EXPECT_TRUE(client.Shutdown(kPatience));
  client.LinkPlayer("phone", "account");
  EXPECT_THAT(Next(client, &Updates::links).error, HasSubstr("shut down"));
}

TEST_F(SdkExperimentTest, ALinkKeepsItsPlaceInTheSpool) {
  const TempDir files;
  options_.spool_directory = files.Path("spool");
  server_.Stop(SIGTERM);
  Client first(options_);
  Act(first, "guest", "read", 20);
  first.LinkPlayer("guest", "account");
  Act(first, "account", "talk", 2);
  ASSERT_TRUE(first.FlushToSpool(kPatience));
  EXPECT_FALSE(first.Shutdown({}));
  const LinkResult left = Next(first, &Updates::links);
  EXPECT_THAT(left.error, HasSubstr("in the spool"));
  EXPECT_FALSE(left.refused);
  EXPECT_EQ(first.stats().dropped, 0);

  server_.Start();
  Client second(options_);
  ASSERT_TRUE(second.Flush(kPatience));
  EXPECT_THAT(Next(second, &Updates::links),
              FieldsAre(0, "guest", "account", true, Group::kTreatment, "", false));
  EXPECT_EQ(second.stats().restored, 22);
  EXPECT_EQ(second.stats().queued, 0);
  EXPECT_EQ(ModelOf(second, "account").action_count, 22);
  EXPECT_TRUE(std::filesystem::is_empty(options_.spool_directory));
}

TEST_F(SdkExperimentTest, AFullQueueStillTakesLinksUpToALimit) {
  server_.Stop(SIGTERM);
  options_.max_queued_bytes = 10'000;
  Client client(options_);
  const Session guest = client.StartSession("guest");
  uint64_t tracked = 1;
  while (client.TrackAction(guest, {"read"})) ++tracked;
  const RequestId first = client.LinkPlayer("guest", "account");
  for (int i = 0; i < 5'000; ++i) client.LinkPlayer("guest", absl::StrCat("account", i));
  const LinkResult dropped = Next(client, &Updates::links);
  EXPECT_THAT(dropped.error, HasSubstr("max_queued_bytes"));
  EXPECT_GT(dropped.request, first + 1'000);
  client.Shutdown({});
  arrived_.Merge({.updates = client.Poll()});
  EXPECT_EQ(arrived_.updates.links.size(), 5'000);
  EXPECT_EQ(client.stats().dropped, tracked);
}

}  // namespace
}  // namespace playvane::sdk
