// Step, and JSON as engines write it, through the HTTP port.
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "server/api/limits.h"
#include "tests/harness/test_server.h"
#include "tests/server/api/curl.h"

namespace playvane {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;

class StepTest : public testing::Test {
 protected:
  void SetUp() override {
    Call("OpsService/PutGame", R"({"game": {"id": "town", "actionTypes": ["talk", "read"],
        "distractions": [{"id": "old-map", "type": "read"}],
        "content": [{"id": "chat", "types": {"talk": 1}}, {"id": "book", "types": {"read": 1}}]}})");
  }

  json Call(const std::string& method, const std::string& body) {
    return json::parse(Curl(server_.http_address(), "/playvane.v1." + method,
                            {"-H", "Content-Type: application/json", "--data-binary",
                             "@" + files_.Write("body", body)})
                           .Wait()
                           .body);
  }

  json Step(const std::string& parts) {
    return Call("GameService/Step", R"({"game": "town", )" + parts + "}");
  }

  // An entry for a new session. `player` is JSON.
  std::string Entry(const std::string& player, const std::string& events) {
    return absl::StrCat(R"({"playerId": )", player, R"(, "sessionId": )", ++sessions_,
                        R"(, "firstSeq": 1.0, "events": [)", events, "]}");
  }

  // The event as it was stored, or else why it was rejected.
  json Stored(const std::string& event) {
    const json ack = Step(R"("sessions": [)" + Entry("7", event) + "]")["sessions"][0];
    EXPECT_EQ(ack["nextSeq"], "2") << event;
    if (!ack["rejected"].empty()) return ack["rejected"][0]["reason"];
    return Call("OpsService/GetSession",
                absl::StrCat(R"({"game": "town", "playerId": "7", "sessionId": ")", sessions_,
                             "\"}"))["events"][0]["event"];
  }

  static constexpr const char* kRead = R"({"action": {"type": "read"}})";
  TestServer server_;
  TempDir files_;
  int sessions_ = 0;
};

TEST_F(StepTest, QuestionsSeeTheCallsEventsAndFailAlone) {
  std::string reads = kRead;
  for (int i = 1; i < 30; ++i) absl::StrAppend(&reads, ",", kRead);
  const json reply = Step(absl::StrCat(
      R"("link": [{"guestId": "p", "playerId": "account"}, {"guestId": "nobody", "playerId": "b"}],
      "rank": [{"playerId": "p", "pool": "none"}, {"playerId": "p", "count": 1}],
      "decide": [{"playerId": "p"}, {}, {"playerId": "q", "game": "other"}, {"playerId": "q", "game": "town"}, {"playerId": "\ud83d"}],
      "getPlayer": [{"playerId": "p"}], "manageStory": [{"playerId": "p"}],
      "sessions": [)",
      Entry("\"\"", kRead), ",", Entry("\"p\"", reads), "]"));
  EXPECT_EQ(reply["sessions"][0]["nextSeq"], "0");
  EXPECT_EQ(reply["sessions"][1]["nextSeq"], "31");
  EXPECT_EQ(reply["players"][0]["actionCount"], "30");
  EXPECT_EQ(reply["rankings"][0]["error"]["code"], 3);
  EXPECT_EQ(reply["rankings"][0]["error"]["retry"], false);
  EXPECT_EQ(reply["rankings"][1]["items"][0]["id"], "book");
  EXPECT_EQ(reply["decisions"][0]["reason"], "REASON_NOT_RECOVERING");
  EXPECT_THAT(reply["decisions"][1].dump(), HasSubstr("playerId is missing"));
  EXPECT_THAT(reply["decisions"][2].dump(), HasSubstr("another game"));
  EXPECT_EQ(reply["decisions"][3]["reason"], "REASON_UNKNOWN_PLAYER");
  EXPECT_THAT(reply["decisions"][4].dump(), HasSubstr("playerId: the text is not valid Unicode"));
  EXPECT_EQ(reply["stories"][0]["error"]["code"], 9);
  EXPECT_EQ(reply["links"][0]["modelCarried"], true);
  EXPECT_EQ(reply["links"][1]["error"]["code"], 5);
}

TEST_F(StepTest, FailsWholeForAnUnknownGameOrPastItsLimit) {
  EXPECT_EQ(Call("GameService/Step", R"({"game": "city", "decide": [{"playerId": "p"}]})")["code"],
            "not_found");
  EXPECT_EQ(Step(R"("sessions": {}, "decide": null)")["decisions"], json::array());
  json questions = std::vector(limits::kQuestionsPerStep, json{{"playerId", "p"}});
  const json decisions = Step("\"decide\": " + questions.dump())["decisions"];
  EXPECT_EQ(decisions.size(), limits::kQuestionsPerStep);
  EXPECT_THAT(decisions.dump(), Not(HasSubstr("error")));
  questions.push_back(questions[0]);
  EXPECT_THAT(Step("\"decide\": " + questions.dump())["message"].dump(),
              HasSubstr("10000 questions"));
}

TEST_F(StepTest, AnswersThatDoNotFitTheReplyMayBeAskedAgain) {
  json game = {{"id", "town"}, {"actionTypes", {"talk", "read"}}};
  for (int i = 0; i < 100; ++i)
    game["content"].push_back(
        {{"id", absl::StrCat(i)}, {"types", {{"talk", 1}}}, {"data", std::string(1'000, 'x')}});
  Call("OpsService/PutGame", json{{"game", game}}.dump());
  const json questions = std::vector(40, json{{"playerId", "p"}, {"count", 100}});
  const json rankings = Step("\"rank\": " + questions.dump())["rankings"];
  const auto full = std::ranges::count_if(rankings, [](const json& ranking) {
    return ranking.contains("error") && ranking["error"]["retry"] == true;
  });
  EXPECT_NEAR(full, 10, 2);
}

TEST_F(StepTest, ReadsWhatCanMeanOnlyOneThing) {
  EXPECT_EQ(Stored(R"({"action": {"type": "talk"}, "playTimeMs": 1520.6})")["playTimeMs"], "1521");
  EXPECT_EQ(Stored(R"({"action": {"type": "talk"}, "clientTimeMs": 6.38e17})")["clientTimeMs"],
            "638000000000000000");
  EXPECT_EQ(
      Stored(R"({"start": {"labels": {"a": 17.0, "b": 1.5, "c": true, "d": 76561198012345678}}})")
          ["start"]["labels"],
      json({{"a", "17"}, {"b", "1.5"}, {"c", "true"}, {"d", "76561198012345678"}}));
  EXPECT_EQ(
      Stored(R"({"scene": {"location": 3, "available": {}, "placed": null}})")["scene"]["location"],
      "3");
  for (const auto& [event, kind] : std::vector<std::pair<std::string, std::string>>{
           {R"({"end": null})", "end"},
           {R"({"end": []})", "end"},
           {R"({"scene": null})", "scene"},
           {R"({"start": {"labels": []}})", "start"},
           {R"({"action": null, "scene": null, "end": {}})", "end"},
           {R"({"action": {"type": ""}, "end": {}})", "end"},
           {R"({"end": null, "action": {"type": "talk"}, "scene": null})", "action"},
           {R"({"scene": {"location": "", "available": [], "decisionTimedOut": false}, "end": {},
                "metric": {"name": "", "value": 0.0}, "action": {"type": "talk", "distraction": ""}})",
            "action"}}) {
    EXPECT_TRUE(Stored(event).contains(kind)) << event;
  }
}

TEST_F(StepTest, ABadValueCostsOnlyItsEvent) {
  for (const auto& [event, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"({"action": {"type": "ta\ud83d"}})", "action.type: the text is not valid Unicode"},
           {"{\"action\": {\"type\": \"\\\"\xF0\x9F\"}}",
            "action.type: the text is not valid Unicode"},
           {R"({"start": {"labels": {"\udc00": "x"}}})", "start.labels: the text is not valid"},
           {R"({"metric": {"name": "gold", "value": 1e999}})", "metric.value: expected a number"},
           {R"({"metric": {"name": "gold", "value": -nan}})", "metric.value: expected a number"},
           {R"({"action": {"type": "talk"}, "playTimeMs": 99999999999999999999999})", "playTimeMs"},
           {R"({"action": {"type": "talk"}, "playTimeMs": -1})", "playTimeMs"},
           {R"({"scene": NaN})", "scene: expected an object"},
           {R"({"scene": {"available": []}, "end": {}})", "only one of scene and end"},
           {R"({"scene": null, "end": null})", "only one of scene and end"},
           {R"({"action": {"type": "talk"}, "scene": {"location": "inn"}})", "only one of"},
           {R"({"action": null, "metric": null})", "the event"}}) {
    EXPECT_THAT(Stored(event).dump(), HasSubstr(cause)) << event;
  }
}

TEST_F(StepTest, ABadIdCostsOnlyItsEntry) {
  for (const char* method : {"GameService/Step", "GameService/Ingest"}) {
    for (const char* id : {R"("p\ud83d")", "7.6561198012346e+16", "1e999", "[1]", "true"}) {
      const json acks =
          Call(method, absl::StrCat(R"({"game": "town", "sessions": [)", Entry(id, kRead), ",",
                                    Entry("17.0", kRead), "]}"))["sessions"];
      EXPECT_EQ(acks[0]["nextSeq"], "0") << id;
      EXPECT_THAT(acks[0]["rejected"].dump(), HasSubstr("playerId: ")) << id;
      EXPECT_EQ(acks[1]["nextSeq"], "2") << id;
    }
  }
  EXPECT_EQ(Step(R"("getPlayer": [{"playerId": "17"}])")["players"][0]["actionCount"], "10");
}

TEST_F(StepTest, UnknownDistractionsAreReported) {
  const json ack =
      Step(R"("sessions": [)" + Entry("1", R"({"scene": {"placed": ["old-map", "oldmap"]}},
      {"offer": {"placed": ["new-map", "old-map"]}}, {"action": {"type": "read", "distraction": "oldmap"}})") +
           "]")["sessions"][0];
  EXPECT_EQ(ack["unknownDistractions"], json({"oldmap", "new-map"}));
  EXPECT_EQ(ack["rejected"], json::array());
  server_.Stop();
  server_.Start();
  EXPECT_EQ(Call("OpsService/GetSummary", R"({"game": "town"})")["unknownDistractions"],
            json::parse(R"([{"name": "oldmap", "count": "2"}])"));
}

TEST(CorsTest, OnlyListedOriginsMayCallAndOnlyGameService) {
  const auto ask = [](const TestServer& server, const std::string& method,
                      const std::string& origin, const char* verb) {
    return Curl(server.http_address(), "/playvane.v1." + method,
                {"-X", verb, "-H", "Origin: " + origin, "-H", "Content-Type: application/json",
                 "-d", "{}"})
        .Wait();
  };
  const std::string page = "https://play.example.com";
  const auto is_shared = HasSubstr("< Access-Control-Allow-Origin: " + page);
  const auto is_private = Not(HasSubstr("Access-Control-Allow"));
  EXPECT_THAT(ask(TestServer(), "GameService/Step", page, "OPTIONS").trace, is_private);

  const TestServer server({.cors_origins = {"HTTPS://Play.example.com:443/"}});
  const CurlResult preflight = ask(server, "GameService/Step", page, "OPTIONS");
  EXPECT_EQ(preflight.status, 200);
  EXPECT_THAT(preflight.trace, testing::AllOf(is_shared, HasSubstr("Authorization, Content-Type")));
  const CurlResult call = ask(server, "GameService/Step", page, "POST");
  EXPECT_THAT(call.body, HasSubstr("game"));
  EXPECT_THAT(call.trace, is_shared);
  for (const CurlResult& refused : {ask(server, "OpsService/ListGames", page, "POST"),
                                    ask(server, "GameService/Step", page + ".org", "POST")}) {
    EXPECT_EQ(refused.status, 403);
    EXPECT_THAT(refused.trace, is_private);
  }
  for (const char* origin :
       {"*", "null", "play.example.com", "https://*.example.com", "https://a.com/game"})
    EXPECT_THAT(Server::Start({.cors_origins = {origin}}).status().ToString(),
                HasSubstr("is not an origin"));
}

}  // namespace
}  // namespace playvane
