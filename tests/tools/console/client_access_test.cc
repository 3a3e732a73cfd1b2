// The SDK and the commands, against a real server with keys and TLS.
#include <filesystem>

#include "absl/strings/ascii.h"
#include "client/sdk/client.h"
#include "gmock/gmock.h"
#include "google/protobuf/util/json_util.h"
#include "playvane/v1/ops_service.pb.h"
#include "tests/harness/server_process.h"
#include "tests/harness/tcp_proxy.h"

namespace playvane {
namespace {

using testing::HasSubstr;

constexpr std::chrono::seconds kAccessPatience(60);
constexpr char kOperatorKey[] = "0123456789abcdef0123456789abcdef0123456789abcdef";

class ClientAccessTest : public testing::Test {
 protected:
  ClientAccessTest() {
    for (const std::string name : {"server", "stranger"}) {
      const ProcessResult made =
          ChildProcess({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-noenc", "-subj", "/CN=test", "-addext",
                        "subjectAltName=IP:127.0.0.1", "-keyout", files_.Path(name + ".key"),
                        "-out", files_.Path(name + ".pem")})
              .Wait();
      EXPECT_EQ(made.exit_code, 0) << made.err;
    }
    server_.emplace(std::vector<std::string>{
        "--admin-key-file", files_.Write("admin", kOperatorKey), "--tls-cert",
        files_.Path("server.pem"), "--tls-key", files_.Path("server.key")});
    Admin({"game", "put", files_.Write("g.txtpb", "id: 'g' action_types: ['talk', 'read']")});
  }

  ProcessResult As(const std::string& key, const std::vector<std::string>& arguments) {
    std::vector<std::string> command = PlayvaneCommand(arguments);
    command.insert(command.begin(), {"env", "PLAYVANE_KEY=" + key});
    command.insert(command.end(),
                   {"--server", server_->grpc_address(), "--ca-file", files_.Path("server.pem")});
    return ChildProcess(command).Wait();
  }

  std::string Admin(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--key-file", files_.Path("admin")});
    const ProcessResult result = As("overridden", arguments);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    return std::string(absl::StripAsciiWhitespace(result.out));
  }

  sdk::ClientOptions OptionsWith(const std::string& key) {
    return {.server = server_->grpc_address(),
            .game = "g",
            .max_backoff = std::chrono::milliseconds(100),
            .shutdown_timeout = {},
            .access = {.key = key, .ca_file = files_.Path("server.pem")}};
  }

  static void Talk(sdk::Client& client, const std::string& player, int times = 1) {
    const sdk::Session session = client.StartSession(player);
    for (int i = 0; i < times; ++i)
      client.TrackAction(session, {.type = "talk", .location = std::string(100, 'x')});
  }

  static sdk::Problem NextProblem(sdk::Client& client) {
    return client.Poll(kAccessPatience).problems.at(0);
  }

  bool IsPrivate(const std::string& name) const {
    using std::filesystem::perms;
    return std::filesystem::status(files_.Path(name)).permissions() ==
           (perms::owner_read | perms::owner_write);
  }

  TempDir files_;
  std::optional<ServerProcess> server_;
};

TEST_F(ClientAccessTest, ARefusedKeyLosesNothing) {
  const std::string reader = Admin({"keys", "create", "--role", "read-only"});
  sdk::ClientOptions options;
  for (const std::string& key : {std::string(), std::string("unknown-secret"), reader}) {
    options = OptionsWith(key);
    options.spool_directory = files_.Path("spool");
    sdk::Client client(options);
    Talk(client, "p");
    EXPECT_TRUE(client.FlushToSpool(kAccessPatience));
    const sdk::Problem problem = NextProblem(client);
    EXPECT_EQ(problem.kind, sdk::Problem::Kind::kRetrying);
    EXPECT_THAT(problem.message, testing::StartsWith("access refused: "));
  }
  for (const auto& file : std::filesystem::directory_iterator(options.spool_directory)) {
    EXPECT_THAT(files_.Read("spool/" + file.path().filename().string()),
                testing::Not(HasSubstr(reader)));
  }
  sdk::Client client(options);
  EXPECT_EQ(NextProblem(client).kind, sdk::Problem::Kind::kRetrying);
  client.SetKey(Admin({"keys", "create", "--role", "game", "--game", "g"}));
  ASSERT_TRUE(client.Flush(kAccessPatience));
  EXPECT_EQ(client.stats().accepted, 3);
}

TEST_F(ClientAccessTest, TrustsOnlyTheGivenRoots) {
  for (const std::string& roots : {std::string(), files_.Path("stranger.pem"),
                                   files_.Path("missing"), files_.Write("empty", "")}) {
    sdk::ClientOptions options = OptionsWith(kOperatorKey);
    options.access.tls = true;
    options.access.ca_file = roots;
    sdk::Client client(options);
    Talk(client, "p");
    EXPECT_EQ(NextProblem(client).kind, sdk::Problem::Kind::kRetrying) << roots;
    EXPECT_EQ(client.stats().queued, 1);
  }
}

TEST_F(ClientAccessTest, ChecksTheNameOfEachAddressAndGivesEachTheKey) {
  TcpProxy first(server_->grpc_address());
  TcpProxy second(server_->grpc_address());
  // The certificate names 127.0.0.1 alone.
  const std::string misnamed = "localhost:" + std::to_string(second.port());
  sdk::ClientOptions options = OptionsWith("unknown-secret");
  options.server = first.address() + "," + misnamed + "," + second.address();
  sdk::Client client(options);
  Talk(client, "p");
  EXPECT_THAT(NextProblem(client).message, testing::StartsWith("access refused: "));
  client.SetKey(kOperatorKey);
  for (TcpProxy* stopped : {&first, &second}) {
    stopped->Stop();
    Talk(client, "p");
    ASSERT_TRUE(client.Flush(kAccessPatience));
    stopped->Start();
  }

  first.Stop();
  options = OptionsWith(kOperatorKey);
  options.server = first.address() + "," + misnamed;
  sdk::Client misled(options);
  Talk(misled, "p");
  EXPECT_THAT(NextProblem(misled).message, HasSubstr(misnamed));
  EXPECT_EQ(misled.stats().queued, 1);
}

TEST_F(ClientAccessTest, CreatesListsAndRevokesKeys) {
  EXPECT_THAT(As("", {"game", "list"}).err, HasSubstr("PLAYVANE_KEY"));
  EXPECT_THAT(As("", {"game", "list", "--key-file", files_.Write("blank", "\n")}).err,
              HasSubstr("empty"));
  const std::vector<std::string> create = {"keys",   "create",  "--role", "admin",
                                           "--name", "nightly", "--out",  files_.Path("new")};
  Admin(create);
  EXPECT_TRUE(IsPrivate("new"));
  EXPECT_THAT(As(kOperatorKey, create).err, HasSubstr("exists"));
  const std::string secret = files_.Read("new");
  const ProcessResult load =
      As(secret, {"replay", "--bots", "--players", "2", "--duration", "0.1", "--game", "town"});
  EXPECT_EQ(load.exit_code, 0) << load.err;
  EXPECT_THAT(Admin({"keys", "list"}), HasSubstr("nightly"));

  v1::ListKeysResponse all;
  ASSERT_TRUE(
      google::protobuf::util::JsonStringToMessage(Admin({"keys", "list", "--json"}), &all).ok());
  for (const v1::Key& key : all.keys()) {
    if (key.name() == "nightly") Admin({"keys", "revoke", key.id()});
  }
  EXPECT_EQ(As(secret, {"game", "list"}).exit_code, 1);
}

TEST_F(ClientAccessTest, AUrlTakesAKeyOnlyToATrustedServer) {
  const auto games = [&](const std::string& url, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"games", "--key-file", files_.Path("admin"), "--server", url});
    return RunPlayvane(flags);
  };
  for (const std::string& address : {server_->http_address(), server_->grpc_address()}) {
    const std::string url = "https://" + address + "/";
    EXPECT_THAT(games(url, {"--ca-file", files_.Path("server.pem")}).out, HasSubstr("REVISION"));
    EXPECT_EQ(games(url, {"--ca-file", files_.Path("stranger.pem")}).exit_code, 1);
    EXPECT_EQ(games(url, {}).exit_code, 1);
  }
  // This reaches the same server, by an address that is not loopback's.
  const std::string port = server_->http_address().substr(server_->http_address().find(':'));
  EXPECT_THAT(games("http://0.0.0.0" + port, {}).err, HasSubstr("--allow-key-in-clear"));
  EXPECT_THAT(As("", {"games"}).err,
              HasSubstr("needs an API key: set PLAYVANE_KEY or give --key-file\n"));
}

TEST_F(ClientAccessTest, ExportsDeletesAndReadmitsPlayers) {
  // More than one page of an export.
  constexpr int kActions = 20'000;
  sdk::Client client(OptionsWith(kOperatorKey));
  Talk(client, "[a,b]", kActions);
  Talk(client, "a");
  ASSERT_TRUE(client.Flush(kAccessPatience));
  Admin({"privacy", "export", "[a,b]", "--out", files_.Path("player.json")});
  EXPECT_TRUE(IsPrivate("player.json"));
  v1::ExportPlayerResponse all;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(files_.Read("player.json"), &all).ok());
  EXPECT_EQ(all.next_page_token(), "");
  int exported = 0;
  for (const auto& run : all.runs()) exported += run.events_size();
  EXPECT_EQ(exported, kActions);

  EXPECT_THAT(Admin({"privacy", "delete", "[a,b]", "nobody"}),
              testing::AllOf(HasSubstr("is deleted"), HasSubstr("had nothing stored")));
  EXPECT_EQ(As(kOperatorKey, {"privacy", "export", "[a,b]"}).exit_code, 1);
  EXPECT_THAT(Admin({"privacy", "export", "a"}), HasSubstr("talk"));
  client.Poll();
  Talk(client, "[a,b]", 2);
  ASSERT_TRUE(client.Flush(kAccessPatience));
  const sdk::Problem problem = NextProblem(client);
  EXPECT_EQ(problem.kind, sdk::Problem::Kind::kRejected);
  EXPECT_THAT(problem.message, HasSubstr("deleted"));

  Admin({"privacy", "readmit", "[a,b]"});
  Talk(client, "[a,b]");
  ASSERT_TRUE(client.Flush(kAccessPatience));
  EXPECT_EQ(client.stats().rejected, 2);
  EXPECT_EQ(client.stats().accepted, kActions + 2);
}

}  // namespace
}  // namespace playvane
