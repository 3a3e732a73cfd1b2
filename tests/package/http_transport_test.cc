#include "client/sdk/http_transport.h"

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
  EXPECT_THAT(RepliesTo({502, "text/html", "<p>"}), IsOnly(Code::kUnavailable, "502"));
  EXPECT_THAT(RepliesTo({0, "", "refused"}), IsOnly(Code::kUnavailable, "refused"));
}

TEST(HttpTransportTest, AHostThatThrowsOrForgetsFailsTheCall) {
  EXPECT_THAT(RepliesThrough([](auto&&, auto&&) { throw std::runtime_error("offline"); }),
              IsOnly(Code::kUnavailable, "offline"));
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

}  // namespace
}  // namespace playvane::sdk
