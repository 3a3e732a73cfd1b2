// A URL for --server. client_access_test.cc has the same with keys and TLS.
#include "tests/harness/nginx.h"
#include "tests/harness/tcp_proxy.h"
#include "tests/tools/console/console_rig.h"

namespace playvane {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

ProcessResult RunAt(const std::string& server, std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--server", server});
  return RunPlayvane(arguments);
}

TEST_F(ConsoleTest, EitherPortTakesAUrl) {
  Define("g");
  const std::string http = server_.http_address();
  const ReservedPort dead;
  for (const std::string& url :
       {"http://" + http, " HTTP://" + http + "/index.html?x=1#/games ",
        "http://" + server_.grpc_address() + "/", "grpc://" + server_.grpc_address(),
        "dns:///" + server_.grpc_address(), "http://" + dead.address() + ",http://" + http}) {
    const ProcessResult result = RunAt(url, {"games"});
    EXPECT_EQ(result.out, Out({"games"})) << url << result.err;
  }
}

TEST_F(ConsoleTest, ADashboardsPageNamesItsGame) {
  Define("g");
  Define("my town & co");
  const std::string page =
      "http://" + server_.http_address() + "/#/shifts?label=game%3Dg&game=my+town+%26+co&from=a,b";
  EXPECT_EQ(RunAt(page, {"game", "show"}).out, Out({"game", "show", "my town & co"}));
  EXPECT_EQ(RunAt(page, {"game", "show", "g"}).out, Out({"game", "show", "g"}));
}

TEST_F(ConsoleTest, TheDashboardsUrlServesEveryKindOfCommandThroughAProxy) {
  const ReservedPort port;
  const Nginx proxy(absl::StrCat("server { listen ", port.address(),
                                 "; location /tools/vane/ { proxy_pass http://",
                                 server_.http_address(), "/; } }"));
  const std::string url = "http://" + port.address() + "/tools/vane/";
  std::vector<std::string> erase = {"privacy", "delete", "--game", "log"};
  for (int i = 0; i < 20; ++i) erase.push_back(absl::StrCat("p", i));
  for (const std::vector<std::string>& command :
       {{"demo"},
        {"play", "--bot", "magic", "--turns", "2"},
        {"replay", "--bots", "--players", "2", "--duration", "0.1", "--game", "bots"},
        {"replay", files_.Write("log.csv", "player,action\np,talk\np,read\n"), "--game", "log"},
        erase}) {
    const ProcessResult result = RunAt(url, command);
    EXPECT_EQ(result.exit_code, 0) << command[0] << result.err;
  }
  EXPECT_THAT(Out({"player", "p", "--game", "log"}), HasSubstr("Player p"));
  EXPECT_THAT(RunAt("http://" + port.address() + "/other/", {"games"}).err,
              HasSubstr("is not Playvane"));
}

TEST_F(ConsoleTest, AKeyFollowsNoRedirectAndNoProxyInClear) {
  const TcpProxy elsewhere(server_.http_address());
  const ReservedPort port;
  const Nginx redirect(absl::StrCat("server { listen ", port.address(), "; return 307 http://",
                                    elsewhere.address(), "$request_uri; }"));
  std::vector<std::string> command =
      PlayvaneCommand({"games", "--server", "http://" + port.address()});
  command.insert(command.begin(), {"env", "PLAYVANE_KEY=sesame", "no_proxy=", "NO_PROXY=",
                                   "http_proxy=http://" + elsewhere.address()});
  EXPECT_THAT(ChildProcess(command).Wait().err, HasSubstr("HTTP status 307"));
  EXPECT_EQ(elsewhere.connections(), 0);
}

TEST_F(ConsoleTest, AWrongAddressSaysWhatToGive) {
  const std::string http = server_.http_address();
  const ReservedPort dead;
  EXPECT_THAT(RunAt(http, {"games"}).err, HasSubstr("give --server the dashboard's URL"));
  EXPECT_THAT(RunAt(http + "/#/games", {"games"}).err, HasSubstr("with http:// or https://"));
  EXPECT_THAT(RunAt("http://" + dead.address(), {"games"}).err,
              HasSubstr("this URL opens its dashboard"));
  EXPECT_THAT(RunAt("http://127.0.0.1:99999", {"games"}).err, HasSubstr("malformed"));
  EXPECT_THAT(RunAt("http://me:sesame@" + http, {"games"}).err,
              AllOf(HasSubstr("PLAYVANE_KEY"), Not(HasSubstr("sesame"))));
  // Neither falls back to a connection in clear.
  EXPECT_EQ(RunAt("https://" + http, {"games"}).exit_code, 1);
  EXPECT_EQ(RunAt("https://" + server_.grpc_address(), {"games"}).exit_code, 1);
}

}  // namespace
}  // namespace playvane
