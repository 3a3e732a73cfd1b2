#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "gmock/gmock.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"
#include "server/api/limits.h"
#include "server/api/listen_address.h"
#include "server/games/limits.h"
#include "tests/harness/test_server.h"
#include "tests/server/api/curl.h"

namespace playvane {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// Matches a response whose body is Connect's error JSON.
MATCHER_P3(IsConnectError, status, code, words, "") {
  *result_listener << arg.status << " " << arg.body;
  google::protobuf::Struct error;
  if (!google::protobuf::util::JsonStringToMessage(arg.body, &error).ok()) return false;
  auto& fields = *error.mutable_fields();
  return arg.status == status && fields["code"].string_value() == code &&
         fields["message"].string_value().find(words) != std::string::npos &&
         arg.trace.find("< Content-Type: application/json") != std::string::npos;
}

class HttpTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(Post("OpsService/PutGame", R"({"game": {"id": "town",
        "actionTypes": ["look", "talk", "read"], "neutralTypes": ["move"],
        "distractions": [{"id": "old-map", "type": "read"}]}})")
                  .body,
              R"({"revision":1,"profileVersion":0,"changes":[],"changeCount":0})");
  }

  CurlResult Get(const std::string& path, std::vector<std::string> flags = {}) {
    return Curl(server_.http_address(), path, std::move(flags)).Wait();
  }

  CurlResult Post(const std::string& method, const std::string& body,
                  const std::string& type = "application/json",
                  const std::string& header = "Connect-Protocol-Version: 1") {
    return Get("/playvane.v1." + method, {"-H", "Content-Type: " + type, "-H", header,
                                          "--data-binary", "@" + files_.Write("body", body)});
  }

  // Sends all of `bytes` on one connection, then returns all that comes back.
  std::string SendRaw(const std::string& bytes) {
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(ParseListenAddress(server_.http_address())->port),
                              .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int connection = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT_EQ(connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    EXPECT_EQ(send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
    shutdown(connection, SHUT_WR);
    std::string received;
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read(connection, buffer.data(), buffer.size())) > 0;) {
      received.append(buffer.data(), size);
    }
    close(connection);
    return received;
  }

  TestServer server_;
  TempDir files_;
};

TEST_F(HttpTest, JsonRepliesPrintZeroFields) {
  const CurlResult ingest = Post("GameService/Ingest", R"({"game": "town", "sessions": [
      {"playerId": "p1", "sessionId": "s1", "firstSeq": 1, "events": [
        {"scene": {"location": "square", "available": ["talk", "move"], "placed": ["old-map"]}},
        {"action": {"type": "talk"}, "playTimeMs": 5200},
        {"action": {"type": "read", "distraction": "old-map"}},
        {"end": {}}]}]})");
  EXPECT_EQ(ingest.body,
            R"({"sessions":[{"nextSeq":"5","phase":"PHASE_LEARNING","duplicates":0,)"
            R"("rejected":[],"withdraw":[],"holdout":false,"unknownDistractions":[]}]})");
  EXPECT_THAT(ingest.trace, HasSubstr("< Content-Type: application/json"));

  const std::string player = R"({"game": "town", "playerId": "p1"})";
  EXPECT_THAT(Post("GameService/Decide", player).body, HasSubstr(R"("place":[])"));
  EXPECT_THAT(Post("GameService/GetPlayer", player).body, HasSubstr(R"("actionCount":"2")"));
  EXPECT_EQ(Post("OpsService/ListShifts", R"({"game": "town"})").body,
            R"({"shifts":[],"nextPageToken":"","sortedAmong":"0"})");
  EXPECT_THAT(
      Post("OpsService/GetSession", R"({"game": "town", "playerId": "p1", "sessionId": "s1"})")
          .body,
      AllOf(HasSubstr(R"("playTimeMs":"5200")"), HasSubstr(R"("end":{})"),
            Not(HasSubstr("clientTimeMs"))));
}

TEST_F(HttpTest, ServesProtobuf) {
  v1::GetGameRequest request;
  request.set_game("town");
  const CurlResult result =
      Post("OpsService/GetGame", request.SerializeAsString(), "application/proto");
  v1::GetGameResponse response;
  ASSERT_TRUE(response.ParseFromString(result.body));
  EXPECT_EQ(response.game().distractions_size(), 1);
  EXPECT_THAT(result.trace, HasSubstr("< Content-Type: application/proto"));

  EXPECT_THAT(Post("OpsService/GetGame", "\xff\xff", "application/proto"),
              IsConnectError(400, "invalid_argument", "GetGameRequest"));
  EXPECT_THAT(Post("GameService/Ingest", "\xff\xff", "application/proto"),
              IsConnectError(400, "invalid_argument", ""));
}

TEST_F(HttpTest, BadJsonIsRefusedWithItsCause) {
  EXPECT_THAT(Post("GameService/Ingest", R"({"game": "town", "sessions": [{"playerID": "p"}]})"),
              IsConnectError(400, "invalid_argument", "playerID"));
  EXPECT_THAT(
      Post("GameService/Ingest", R"({"game": "town", "sessions": [{"firstSeq": -1}]})").body,
      HasSubstr(R"("seq":"0","reason":"firstSeq: expected a whole number)"));
  for (const std::string& body :
       {std::string(), std::string("[]"), std::string("{\"game\": \"\xff"),
        "{\"sessions\":" + std::string(100'000, '[')}) {
    EXPECT_THAT(Post("GameService/Ingest", body),
                IsConnectError(400, "invalid_argument", "IngestRequest"));
  }
}

TEST_F(HttpTest, AnEventWithBadJsonIsRejectedAlone) {
  const CurlResult result = Post("GameService/Ingest", R"({"game": "town", "sessions": [
      {"playerId": "p", "sessionId": "s", "firstSeq": "1", "events": [{"action": {"type": [5]}}, null,
        {"end": {}, "scene": {}}, {"acton": {}}, {"action": {"type": "talk"}, "playTimeMs": 5e3}]}]})");
  for (const char* part :
       {R"("nextSeq":"6")", R"("seq":"1","reason":"action.type: expected a string")",
        R"("seq":"2","reason":"expected an object")", "only one of end and scene", "acton"}) {
    EXPECT_THAT(result.body, HasSubstr(part));
  }
  EXPECT_THAT(Post("GameService/GetPlayer", R"({"game": "town", "playerId": "p"})").body,
              HasSubstr(R"("actionCount":"1")"));
}

TEST_F(HttpTest, UsersTextInAnErrorStaysText) {
  EXPECT_THAT(Post("OpsService/GetGame", R"({"a\"b\\": 1})"),
              IsConnectError(400, "invalid_argument", "a\"b\\"));
}

TEST_F(HttpTest, FollowsConnectForWhatItCannotServe) {
  const std::string town = R"({"game": "town"})";
  EXPECT_THAT(Post("OpsService/GetGame", R"({"game": "city"})"),
              IsConnectError(404, "not_found", "city"));
  EXPECT_THAT(Post("OpsService/Dance", town), IsConnectError(404, "unimplemented", "Dance"));
  EXPECT_THAT(Post("GameService/Play", town), IsConnectError(501, "unimplemented", "gRPC"));
  EXPECT_THAT(Get("/playvane.v1.OpsService/GetGame"), IsConnectError(405, "unimplemented", "POST"));
  EXPECT_THAT(Post("OpsService/GetGame", town, "text/plain"),
              IsConnectError(415, "unimplemented", "application/json"));
  EXPECT_EQ(Post("OpsService/GetGame", town, "Application/JSON; charset=utf-8").status, 200);
  EXPECT_THAT(Post("OpsService/GetGame", town, "application/json", "Content-Encoding: br"),
              IsConnectError(501, "unimplemented", "identity"));
  EXPECT_THAT(Post("OpsService/GetGame", town, "application/json", "Connect-Protocol-Version: 2"),
              IsConnectError(400, "invalid_argument", "Version"));
}

TEST_F(HttpTest, TakesABodyAtTheLimitAndRefusesOneByteMore) {
  for (const char* header : {"Expect: 100-continue", "Expect:", "Transfer-Encoding: chunked"}) {
    SCOPED_TRACE(header);
    std::string body = R"({"game": "town"})";
    body.resize(limits::kRequestBytes, ' ');
    EXPECT_EQ(Post("OpsService/GetGame", body, "application/json", header).status, 200);
    EXPECT_THAT(Post("OpsService/GetGame", body + " ", "application/json", header),
                IsConnectError(413, "invalid_argument", std::to_string(limits::kRequestBytes)));
  }
}

TEST_F(HttpTest, AClientThatReadsOnlyAfterSendingStillLearnsTheLimit) {
  const size_t size = 4 * limits::kRequestBytes;
  EXPECT_THAT(SendRaw("POST /playvane.v1.GameService/Ingest HTTP/1.1\r\nContent-Length: " +
                      std::to_string(size) + "\r\n\r\n" + std::string(size, ' ')),
              HasSubstr("HTTP/1.1 413"));
}

TEST_F(HttpTest, LimitsHeaders) {
  const auto with_cookie = [this](size_t size) {
    return Get("/healthz", {"-H", "Cookie: " + std::string(size, 'x')});
  };
  EXPECT_EQ(with_cookie(limits::kHeaderBytes - 200).status, 200);
  EXPECT_THAT(with_cookie(limits::kHeaderBytes + 200),
              IsConnectError(431, "invalid_argument", std::to_string(limits::kHeaderBytes)));
}

TEST_F(HttpTest, InvitesTheBodyWhenAsked) {
  const CurlResult result =
      Post("OpsService/GetGame", R"({"game": "town"})", "application/json", "Expect: 100-continue");
  EXPECT_EQ(result.status, 200);
  EXPECT_THAT(result.trace, HasSubstr("< HTTP/1.1 100 Continue"));
}

TEST_F(HttpTest, AnswersPipelinedRequestsInOrderOnOneConnection) {
  EXPECT_THAT(SendRaw("POST /playvane.v1.OpsService/ListShifts HTTP/1.1\r\nHost: localhost\r\n"
                      "Content-Type: application/json\r\nContent-Length: 15\r\n\r\n"
                      "{\"game\":\"town\"}"
                      "HEAD /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
                      "nonsense\r\n\r\n"),
              testing::MatchesRegex("HTTP/1.1 200.*nextPageToken.*"
                                    "HTTP/1.1 200.*Content-Length: 3\r\n\r\n"
                                    "HTTP/1.1 400.*Connection: close.*invalid_argument.*"));
}

TEST_F(HttpTest, ReportsHealth) {
  EXPECT_EQ(Get("/healthz").status, 200);
  EXPECT_EQ(Get("/readyz?verbose").status, 200);
  const auto check = [this](const std::string& service) {
    return Get("/grpc.health.v1.Health/Check", {"--json", R"({"service": ")" + service + "\"}"});
  };
  EXPECT_EQ(check("playvane.v1.GameService").body, R"({"status":"SERVING"})");
  EXPECT_THAT(check("other.Service"), IsConnectError(404, "not_found", "service"));
}

TEST_F(HttpTest, RefusesWhatAForeignPageWouldSend) {
  for (const char* header :
       {"Host: game.example", "Host: localhost.example:80", "Host: 127.0.0.1.example",
        "Origin: http://game.example", "Origin: http://localhost.example", "Origin: null"}) {
    EXPECT_THAT(Get("/healthz", {"-H", header}), IsConnectError(403, "permission_denied", "header"))
        << header;
  }
  for (const char* header : {"Host: localhost:9", "Host: [::1]", "Origin: http://127.0.0.1:9"}) {
    EXPECT_EQ(Get("/healthz", {"-H", header}).status, 200) << header;
  }
}

}  // namespace
}  // namespace playvane
