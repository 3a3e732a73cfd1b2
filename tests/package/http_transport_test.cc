#include "client/sdk/http_transport.h"

#include <future>
#include <stdexcept>

#include "gmock/gmock.h"

namespace playvane::sdk {
namespace {

using Respond = std::function<void(HttpResponse)>;

auto IsOnly(Code code, const std::string& text) {
  return testing::ElementsAre(testing::FieldsAre(code, testing::HasSubstr(text)));
}

std::vector<Reply> RepliesThrough(HttpPost post) {
  std::vector<Reply> replies;
  MakeHttpTransport("http://127.0.0.1/", std::move(post))
      ->Call("/method", "bytes", {}, [&](Reply reply) { replies.push_back(std::move(reply)); });
  return replies;
}

std::vector<Reply> RepliesTo(const HttpResponse& response) {
  return RepliesThrough([&](const HttpRequest& request, const Respond& done) {
    EXPECT_EQ(request.url, "http://127.0.0.1/method");
    done(response);
    done(response);
  });
}

TEST(HttpTransportTest, MapsResponsesToCodes) {
  EXPECT_THAT(RepliesTo({200, "application/proto", "answer"}), IsOnly(Code::kOk, "answer"));
  EXPECT_THAT(RepliesTo({200, "text/html", "<p>Log in"}), IsOnly(Code::kUnknown, "is not"));
  EXPECT_THAT(RepliesTo({404, "application/json", R"({"code":"not_found","message":"no game"})"}),
              IsOnly(Code::kNotFound, "no game"));
  EXPECT_THAT(RepliesTo({401, "application/json", R"({"code":"unauthenticated"})"}),
              IsOnly(Code::kUnauthenticated, ""));
  EXPECT_THAT(RepliesTo({200, "Application/Proto; charset=utf-8", "a"}), IsOnly(Code::kOk, "a"));
  EXPECT_THAT(RepliesTo({413, "text/html", "<p>"}), IsOnly(Code::kInvalidArgument, "413"));
  EXPECT_THAT(
      RepliesTo({413, "application/json", R"({"code":"invalid_argument","message":"big"})"}),
      IsOnly(Code::kInvalidArgument, "big"));
  EXPECT_THAT(RepliesTo({429, "application/json", R"({"code":"resource_exhausted"})"}),
              IsOnly(Code::kResourceExhausted, "429"));
  EXPECT_THAT(RepliesTo({500, "application/json",
                         R"({"code":"internal","message":")" + std::string(1 << 20, 'x') + "\"}"}),
              IsOnly(Code::kUnknown, "500"));
  EXPECT_THAT(RepliesTo({502, "text/html", "<p>"}), IsOnly(Code::kUnavailable, "502"));
  EXPECT_THAT(RepliesTo({0, "", "refused"}), IsOnly(Code::kUnavailable, "refused"));
}

TEST(HttpTransportTest, TellsTheServerItsTimeout) {
  HttpRequest seen;
  MakeHttpTransport("http://127.0.0.1", [&](HttpRequest request, const Respond& /*done*/) {
    seen = std::move(request);
  })->Call("/method", "", std::chrono::milliseconds(500), [](const Reply&) {});
  EXPECT_THAT(seen.headers, testing::Contains(testing::Pair("Connect-Timeout-Ms", "500")));
}

TEST(HttpTransportTest, AHostThatThrowsFailsTheCall) {
  EXPECT_THAT(RepliesThrough([](auto&&, auto&&) { throw std::runtime_error("offline"); }),
              IsOnly(Code::kUnavailable, "offline"));
}

TEST(HttpTransportTest, AHostThatForgetsFailsTheCall) {
  EXPECT_THAT(RepliesThrough([](auto&&, auto&&) {}), IsOnly(Code::kUnavailable, "abandoned"));
}

TEST(HttpTransportTest, IgnoresAResponseAfterItIsDestroyed) {
  Respond late;
  int replies = 0;
  MakeHttpTransport("http://127.0.0.1", [&](const HttpRequest&, Respond done) {
    late = std::move(done);
  })->Call("/method", "", {}, [&](const Reply&) { ++replies; });
  late({.status = 503});
  EXPECT_EQ(replies, 0);
}

// The headers that the host would send, or else the reason for sending nothing.
std::string Offered(const std::string& url, const Access& access) {
  std::string seen;
  MakeHttpTransport(
      url,
      [&](const HttpRequest& request, const Respond& /*done*/) {
        for (const auto& header : request.headers)
          seen += header.first + ": " + header.second + "\n";
      },
      access)
      ->Call("/method", "", {}, [&](const Reply& reply) { seen += reply.body; });
  return seen;
}

TEST(HttpTransportTest, SendsAKeyOnlyWhereItIsPrivateOrAllowed) {
  const auto sent = testing::HasSubstr("Authorization: Bearer k3y\n");
  const auto withheld =
      testing::AllOf(testing::HasSubstr("not sent"), testing::Not(testing::HasSubstr("k3y")));
  for (const char* url : {"http://127.0.0.1:1", "http://127.9.9.9/", "http://localhost:1/a",
                          "http://[::1]:1", "http://[::1]", "https://game.example"}) {
    EXPECT_THAT(Offered(url, {.key = "k3y"}), sent) << url;
  }
  for (const char* url :
       {"http://game.example", "http://127.0.0.1.example", "http://localhost:1@game.example",
        "http://192.0.2.1:1", "http://[2001:db8::1]:1", "http://", ""}) {
    EXPECT_THAT(Offered(url, {.key = "k3y"}), withheld) << url;
    EXPECT_THAT(Offered(url, {.key = "k3y", .allow_key_in_clear = true}), sent) << url;
  }
  EXPECT_THAT(Offered("http://localhost", {.key = "k3y\r\nHost: other"}), withheld);
  EXPECT_THAT(Offered("http://localhost", {.key = "k3y", .tls = true}),
              testing::StartsWith("TLS was asked"));
}

TEST(HttpTransportTest, AppliesTheRulesOfAccessToEachUrlOfAList) {
  const auto posted_to = [](const Access& access) {
    std::vector<std::string> urls;
    std::promise<void> failed;
    const auto transport = MakeHttpTransport(
        "http://localhost:1, http://game.example ,https://game.example/a/",
        [&](const HttpRequest& request, const Respond& /*done*/) { urls.push_back(request.url); },
        access);
    transport->Call("/m", "", std::chrono::minutes(1), [&](const Reply&) { failed.set_value(); });
    failed.get_future().wait();
    return urls;
  };
  EXPECT_THAT(posted_to({.key = "k3y"}),
              testing::UnorderedElementsAre("http://localhost:1/m", "https://game.example/a/m"));
  EXPECT_THAT(posted_to({.key = "k3y", .allow_key_in_clear = true}), testing::SizeIs(3));
  EXPECT_THAT(posted_to({.tls = true}), testing::ElementsAre("https://game.example/a/m"));
}

TEST(HttpTransportTest, ReplacesTheKeyAndKeepsItOutOfErrors) {
  const auto transport =
      MakeHttpTransport("http://localhost",
                        [](const HttpRequest& request, const Respond& done) {
                          EXPECT_EQ(request.headers.back().second, "Bearer second");
                          done({.body = "failed with " + request.headers.back().second});
                        },
                        {.key = "first"});
  transport->SetKey("second");
  std::string error;
  transport->Call("/method", "", {}, [&](const Reply& reply) { error = reply.body; });
  EXPECT_THAT(error, testing::EndsWith("Bearer [key]"));
}

}  // namespace
}  // namespace playvane::sdk
