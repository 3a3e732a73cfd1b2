#include <thread>

#include "client/sdk/client.h"
#include "client/sdk/cpp/ranking_cache.h"
#include "client/sdk/http_transport.h"
#include "gmock/gmock.h"
#include "tests/client/sdk/sdk_town.h"
#include "tests/harness/loopback_post.h"
#include "tests/harness/test_server.h"

namespace playvane::sdk {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Calls a method that the server lacks in place of Step, as a 0.1.2 server lacks Step itself.
class SteplessTransport final : public Transport {
 public:
  explicit SteplessTransport(std::unique_ptr<Transport> real) : real_(std::move(real)) {}

  void Call(std::string_view method, std::string request, std::chrono::milliseconds timeout,
            std::function<void(Reply)> done) override {
    method = "/playvane.v1.GameService/Absent";
    real_->Call(method, std::move(request), timeout, std::move(done));
  }

 private:
  std::unique_ptr<Transport> real_;
};

// The parameter is whether to use HTTP.
class SdkRankTest : public testing::TestWithParam<bool> {
 protected:
  SdkRankTest() {
    v1::PutGameRequest request;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
        R"(game { id: "town" action_types: ["look", "talk", "read"] neutral_types: "move"
          distractions { id: "vase" type: "look" data: "Props/Vase" }
          distractions { id: "old-map" type: "read" data: "Props/Map" }
          content { id: "view" types { key: "look" value: 1 } pool: "quests" data: "View" }
          content { id: "feud" types { key: "talk" value: 1 } pool: "quests" data: "Feud" }
          content { id: "will" types { key: "read" value: 1 } pool: "quests" data: "Will" }
          content { id: "book" types { key: "read" value: 1 } pool: "shop" only_in: "market" } })",
        &request));
    v1::PutGameResponse response;
    EXPECT_EQ(OpsCaller(options_.server, kPatience).Call("PutGame", request, response),
              absl::OkStatus());
  }

  std::unique_ptr<Transport> Connect() {
    return GetParam() ? MakeHttpTransport("http://" + server_.http_address(), LoopbackPost(posts_))
                      : MakeGrpcTransport(options_.server);
  }

  static Ranking AwaitRanking(Client& client, const Session& session, RankOptions options = {}) {
    const RequestId request = client.Rank(session, std::move(options));
    Updates updates;
    while (updates.rankings.empty()) updates = client.Poll(kPatience);
    EXPECT_THAT(updates.rankings, ElementsAre(testing::Field(&Ranking::request, request)));
    return updates.rankings.front();
  }

  static std::vector<std::string> Ids(const Ranking& ranking) { return ranking.ToScene().content; }

  static Session Fan(Client& client, const std::string& type) {
    const Session session = client.StartSession(type + "-fan", "s");
    for (int i = 0; i < 40; ++i) client.TrackAction(session, {type});
    return session;
  }

  TestServer server_{{.engine = {.background_fits = false}}};
  ClientOptions options_ = TownOptions(server_.grpc_address());
  std::vector<std::jthread> posts_;
};

INSTANTIATE_TEST_SUITE_P(Transports, SdkRankTest, testing::Bool(),
                         [](const auto& http) { return http.param ? "Http" : "Grpc"; });

TEST_P(SdkRankTest, SeesEarlierEventsAndPassesOnEachOption) {
  Client client(options_, Connect());
  EXPECT_EQ(AwaitRanking(client, client.StartSession("new")).basis, RankBasis::kUnknownPlayer);

  const Session reader = Fan(client, "read");
  const Ranking ranking = AwaitRanking(client, reader, {.count = 2, .explain = true});
  EXPECT_EQ(ranking.error, "");
  EXPECT_EQ(ranking.basis, RankBasis::kPlayer);
  ASSERT_EQ(ranking.items.size(), 2);
  EXPECT_EQ(ranking.items[0].id, "will");
  EXPECT_EQ(ranking.items[0].data, "Will");
  const auto [taste, doubt, appeal, freshness, variety] = ranking.items[0].explanation.value();
  EXPECT_GT(taste, 0.5);
  EXPECT_NEAR(ranking.items[0].score, (taste + doubt) * appeal * freshness * variety, 1e-6);

  EXPECT_THAT(Ids(AwaitRanking(client, reader, {.pool = "shop"})), IsEmpty());
  EXPECT_THAT(Ids(AwaitRanking(client, reader, {.pool = "shop", .location = "market"})),
              ElementsAre("book"));
  EXPECT_THAT(Ids(AwaitRanking(client, reader, {.candidates = {"feud"}})), ElementsAre("feud"));
  EXPECT_LT(AwaitRanking(client, reader, {.candidates = {"will"}, .available = {"read"}})
                .items.at(0)
                .score,
            ranking.items[0].score);
}

TEST_P(SdkRankTest, RanksForAPartyAfterEveryMembersEvents) {
  Client client(options_, Connect());
  const Session reader = Fan(client, "read");
  Fan(client, "look");
  const Ranking ranking = AwaitRanking(
      client, reader, {.count = 2, .party = {"read-fan", "look-fan"}, .explain = true});
  ASSERT_THAT(Ids(ranking), testing::UnorderedElementsAre("will", "view"));
  for (const RankedItem& item : ranking.items) EXPECT_GT(item.explanation.value().taste, 0.35);
}

TEST_P(SdkRankTest, ADecisionAllowsForTheScenesContentAndGivesData) {
  Client client(options_, Connect());
  const Session session = Fan(client, "talk");
  Decision decision;
  for (int room = 0; room < 100 && decision.place.empty(); ++room) {
    const Ranking ranking =
        AwaitRanking(client, session,
                     {.candidates = {"view"}, .location = "hall", .available = {"talk", "move"}});
    client.DecideForScene(session, ranking.ToScene());
    Updates updates;
    while (updates.decisions.empty()) updates = client.Poll(kPatience);
    decision = updates.decisions.front();
    const Scene scene = decision.SceneFor(session.player_id());
    EXPECT_EQ(scene.location, "hall");
    EXPECT_THAT(scene.content, ElementsAre("view"));
    EXPECT_EQ(scene.rank_token, ranking.token);
    client.TrackScene(session, scene);
    client.TrackAction(session, {"move"});
  }
  // The content offers looking, so there is no vase.
  ASSERT_EQ(decision.place.size(), 1);
  EXPECT_EQ(decision.place[0].data, "Props/Map");
}

TEST_P(SdkRankTest, ContentSurvivesTheSpool) {
  const TempDir directory;
  options_.spool_directory = directory.Path("spool");
  Client first(options_, Connect());
  const Session session = first.StartSession("p", "s");
  const Ranking ranking = AwaitRanking(first, session, {.candidates = {"will"}});
  server_.Stop();
  first.TrackScene(session, ranking.ToScene());
  first.TrackAction(session,
                    {.type = "read", .play_time_ms = 7, .forced = true, .content = "will"});
  EXPECT_FALSE(first.TrackAction(session, {.type = "read", .content = "\xff"}));
  EXPECT_FALSE(first.TrackScene(session, {.content = {"\xff"}}));
  EXPECT_FALSE(first.Shutdown({}));

  server_.Start();
  Client second(options_, Connect());
  ASSERT_TRUE(second.Flush(kPatience));
  const auto stored = StoredEvents(options_.server, "town", "p", "s");
  ASSERT_EQ(stored.size(), 2);
  EXPECT_THAT(stored[0].event().scene().content(), ElementsAre("will"));
  EXPECT_NE(ranking.token, "");
  EXPECT_EQ(stored[0].event().scene().rank_token(), ranking.token);
  EXPECT_EQ(
      stored[1].event().ShortDebugString(),
      R"(action { type: "read" forced: true content: "will" } play_time_ms: 7 restored: true)");
}

TEST_P(SdkRankTest, InAnOutageGivesTheLastItemsThatFitTheQuestion) {
  Client client(options_, Connect());
  const Session reader = Fan(client, "read");
  const Session talker = Fan(client, "talk");
  AwaitRanking(client, reader, {.count = 1});
  AwaitRanking(client, talker, {.count = 1});
  server_.Stop();

  const Ranking own = AwaitRanking(client, reader, {.count = 1});
  EXPECT_THAT(Ids(own), ElementsAre("will"));
  EXPECT_NE(own.error, "");
  EXPECT_FALSE(own.refused);
  EXPECT_EQ(own.token, "");
  EXPECT_THAT(Ids(AwaitRanking(client, client.StartSession("new"), {.count = 1})),
              ElementsAre("feud"));
  for (const RankOptions& other :
       {RankOptions{.count = 1, .pool = "shop"}, RankOptions{.count = 1, .candidates = {"view"}},
        RankOptions{.count = 1, .location = "crypt"}}) {
    EXPECT_THAT(AwaitRanking(client, reader, other).items, IsEmpty());
  }

  // This one waits for an event that cannot be delivered, until the client gives up.
  client.TrackAction(reader, {"read"});
  client.Rank(reader, {.count = 1});
  client.Shutdown({});
  const std::vector<Ranking> last = client.Poll().rankings;
  ASSERT_EQ(last.size(), 1);
  EXPECT_THAT(Ids(last[0]), ElementsAre("will"));
  EXPECT_THAT(AwaitRanking(client, reader).error, HasSubstr("shut down"));
}

TEST_P(SdkRankTest, AWrongQuestionIsRefusedWithoutEarlierItems) {
  Client client(options_, Connect());
  const Session session = client.StartSession("p");
  const Ranking mistyped = AwaitRanking(client, session, {.pool = "qests"});
  EXPECT_TRUE(mistyped.refused);
  EXPECT_THAT(mistyped.error, HasSubstr("qests"));
  EXPECT_THAT(AwaitRanking(client, session, {.pool = "\xff"}).error, HasSubstr("UTF-8"));

  EXPECT_EQ(AwaitRanking(client, session).items.size(), 3);
  DefineTown(options_.server);
  const Ranking emptied = AwaitRanking(client, session);
  EXPECT_TRUE(emptied.refused);
  EXPECT_THAT(emptied.error, HasSubstr("no content"));
  EXPECT_THAT(emptied.items, IsEmpty());
}

TEST_P(SdkRankTest, NamesAServerThatIsTooOld) {
  Client client(options_, std::make_unique<SteplessTransport>(Connect()));
  const Session session = client.StartSession("p");
  client.TrackAction(session, {"read"});
  client.Flush({});
  EXPECT_THAT(client.Poll(kPatience).problems.at(0).message, HasSubstr("does not have Step"));
  const Ranking ranking = AwaitRanking(client, session);
  EXPECT_TRUE(ranking.refused);
  EXPECT_THAT(ranking.error, HasSubstr("a release after 0.1.2"));
  EXPECT_EQ(client.stats().queued, 1);
}

TEST(RankingCacheTest, ForgetsTheOldestBeyondItsLimit) {
  RankingCache cache;
  const auto in_room = [](size_t room) { return Question{.location = std::to_string(room)}; };
  const std::vector<RankedItem> items = {{.id = "item", .data = std::string(4096, 'x')}};
  constexpr size_t kRooms = RankingCache::kMaxBytes / 4096;
  for (size_t room = 0; room <= kRooms; ++room) cache.Put(in_room(room), items);
  EXPECT_THAT(cache.Find(in_room(0)), IsEmpty());
  for (size_t room = kRooms * 2 / 3; room <= kRooms; ++room)
    ASSERT_EQ(cache.Find(in_room(room)).size(), 1);
}

}  // namespace
}  // namespace playvane::sdk
