#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/support/sync_stream.h"
#include "server/api/auth/keyring.h"
#include "tests/harness/server_process.h"
#include "tests/harness/test_server.h"
#include "tests/server/api/api_client.h"
#include "tests/server/api/curl.h"

namespace playvane {
namespace {

using ::google::protobuf::Message;
using ::google::protobuf::MethodDescriptor;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr char kFileSecret[] = "0123456789abcdefghijklmnopqrstuvwxyz";

std::vector<const MethodDescriptor*> EveryRpc() {
  std::vector<const MethodDescriptor*> methods;
  for (const auto* type : {v1::IngestRequest::descriptor(), v1::PutGameRequest::descriptor()}) {
    const auto& service = *type->file()->service(0);
    for (int i = 0; i < service.method_count(); ++i) methods.push_back(service.method(i));
  }
  return methods;
}

std::string RpcPath(const std::string& name) {
  for (const MethodDescriptor* method : EveryRpc()) {
    if (method->name() == name) return "/" + method->service()->full_name() + "/" + name;
  }
  return name;
}

// A call of any method, in bytes. On the wire, every kind of call is a two-way stream.
class RawCall {
 public:
  RawCall(const std::shared_ptr<grpc::Channel>& channel, const std::string& name,
          const std::string& secret)
      : path_(RpcPath(name)) {
    using ::grpc::internal::RpcMethod;
    if (!secret.empty()) context_.AddMetadata("authorization", "Bearer " + secret);
    stream_.reset(
        grpc::internal::ClientReaderWriterFactory<grpc::ByteBuffer, grpc::ByteBuffer>::Create(
            channel.get(), RpcMethod(path_.c_str(), RpcMethod::BIDI_STREAMING), &context_));
  }

  // Sends a message, and returns the next that comes.
  std::optional<std::string> Ask(const std::string& request, bool last = false) {
    const grpc::Slice slice(request);
    stream_->Write(grpc::ByteBuffer(&slice, 1));
    if (last) stream_->WritesDone();
    grpc::ByteBuffer buffer;
    grpc::Slice reply;
    if (!stream_->Read(&buffer) || !buffer.DumpToSingleSlice(&reply).ok()) return std::nullopt;
    return std::string(reply.begin(), reply.end());
  }

  void Cancel() { context_.TryCancel(); }
  // Waits for the server to end the call.
  grpc::Status End() { return stream_->Finish(); }

 private:
  std::string path_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>> stream_;
};

template <typename Type>
std::string WireOf(const std::string& text) {
  return FromText<Type>(text).SerializeAsString();
}

std::string DefinitionOf(const std::string& game) {
  return "game { id: '" + game + "' action_types: ['look', 'talk'] }";
}

std::string RequestForTown(const MethodDescriptor& method) {
  if (method.name() == "Play") return WireOf<v1::PlayRequest>("ingest { game: 'town' }");
  if (method.name() == "PutGame") return WireOf<v1::PutGameRequest>(DefinitionOf("town"));
  const std::unique_ptr<Message> request(google::protobuf::MessageFactory::generated_factory()
                                             ->GetPrototype(method.input_type())
                                             ->New());
  if (const auto* game = method.input_type()->FindFieldByName("game")) {
    request->GetReflection()->SetString(request.get(), game, "town");
  }
  return request->SerializeAsString();
}

class AccessTest : public testing::Test {
 protected:
  AccessTest() {
    Connect();
    for (const char* game : {"town", "cave"}) {
      EXPECT_EQ(Code("PutGame", "", WireOf<v1::PutGameRequest>(DefinitionOf(game))), grpc::OK);
    }
  }

  void Connect() {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    channel_ = grpc::CreateCustomChannel(server_.grpc_address(), grpc::InsecureChannelCredentials(),
                                         arguments);
  }

  // The call's code, or that of a Play stream's first reply.
  int Code(const std::string& name, const std::string& secret, const std::string& request = "",
           Message* response = nullptr) {
    RawCall call(channel_, name, secret);
    const std::optional<std::string> reply = call.Ask(request, /*last=*/true);
    if (!reply) return call.End().error_code();
    call.Cancel();
    call.End();
    v1::PlayResponse played;
    if (name == "Play") response = &played;
    EXPECT_TRUE(response == nullptr || response->ParseFromString(*reply));
    return played.error().code();
  }

  CurlResult Http(const std::string& path, const std::string& secret,
                  std::vector<std::string> flags = {}) {
    if (!secret.empty()) flags.insert(flags.end(), {"-H", "Authorization: bearer " + secret});
    return Curl(server_.http_address(), path, flags).Wait();
  }

  v1::CreateKeyResponse Create(const std::string& text) {
    v1::CreateKeyResponse made;
    EXPECT_EQ(Code("CreateKey", admin_.secret(), WireOf<v1::CreateKeyRequest>(text), &made), 0);
    return made;
  }

  void RequireKeys() { admin_ = Create("role: ROLE_ADMIN"); }

  int Revoke(const v1::CreateKeyResponse& made) {
    return Code("RevokeKey", admin_.secret(),
                WireOf<v1::RevokeKeyRequest>("id: '" + made.key().id() + "'"));
  }

  TempDir files_;
  TestServer server_;
  std::shared_ptr<grpc::Channel> channel_;
  v1::CreateKeyResponse admin_;
};

TEST_F(AccessTest, EveryRpcAnswersEveryKindOfCallerAsTheTableSays) {
  RequireKeys();
  const v1::CreateKeyResponse revoked = Create("role: ROLE_ADMIN");
  ASSERT_EQ(Revoke(revoked), grpc::OK);
  std::vector<std::string> secrets = {"", "pvk_wrong", revoked.secret()};
  for (const std::string games : {"", "games: 'town'", "games: 'cave'"}) {
    for (const char* role : {" role: ROLE_GAME", " role: ROLE_READ_ONLY", " role: ROLE_ADMIN"}) {
      secrets.push_back(Create(games + role).secret());
    }
  }
  // A letter for each secret: Unauthenticated, Denied, or + for a call that reaches its handler.
  const std::map<std::string, std::vector<std::string>> table = {
      {"UUU+D++D+DDD", {"Step", "Ingest", "Decide", "Rank", "ManageStory", "LinkPlayer", "Play"}},
      {"UUU++++++DDD", {"GetPlayer"}},
      {"UUUD++D++DDD",
       {"GetGame", "ListSessions", "GetSession", "ListShifts", "WatchShifts", "ListPlayers",
        "GetStyles", "GetTimeline", "GetSummary", "Export", "GetStoryWeights", "ListStories",
        "GetStoryEffect", "ExportPlayer", "ListRevisions", "ExportCatalogue"}},
      {"UUU+++++++++", {"GetAccess"}},
      {"UUUD++D++D++", {"ListGames"}},
      {"UUUDD+DD+DDD",
       {"PutGame", "DeleteGame", "RollBackGame", "FitProfile", "TestPlayer", "DeletePlayer",
        "ReadmitPlayer", "ImportCatalogue"}},
      {"UUUDD+DDDDDD", {"CreateKey", "RevokeKey", "ListKeys"}}};
  std::map<std::string, std::string> expected;
  for (const auto& [outcomes, names] : table) {
    for (const std::string& name : names) expected[name] = outcomes;
  }

  for (const MethodDescriptor* method : EveryRpc()) {
    const std::string& name = method->name();
    const std::string request = RequestForTown(*method);
    const std::string body = "@" + files_.Write("body", request);
    std::string over_grpc;
    std::string over_http;
    for (const std::string& secret : secrets) {
      const int code = Code(name, secret, request);
      EXPECT_NE(code, grpc::UNIMPLEMENTED) << name;
      over_grpc += code == grpc::UNAUTHENTICATED     ? 'U'
                   : code == grpc::PERMISSION_DENIED ? 'D'
                                                     : '+';
      const int status = Http(RpcPath(name), secret,
                              {"-H", "Content-Type: application/proto", "--data-binary", body})
                             .status;
      EXPECT_NE(status, 0) << name;
      over_http += status == 401 ? 'U' : status == 403 ? 'D' : '+';
    }
    EXPECT_EQ(over_grpc, expected[name]) << name;
    // HTTP serves no streams, so it never looks at their game.
    const size_t compared = method->server_streaming() ? 9 : secrets.size();
    EXPECT_EQ(over_http.substr(0, compared), expected[name].substr(0, compared)) << name;
  }
}

TEST_F(AccessTest, TheGameThatIsCheckedIsTheOneThatTheHandlerWouldUse) {
  RequireKeys();
  const std::string key = Create("role: ROLE_ADMIN games: 'town'").secret();
  const auto last_wins = [&](const char* name, const std::string& town, const std::string& cave) {
    EXPECT_EQ(Code(name, key, town + cave), grpc::PERMISSION_DENIED) << name;
    EXPECT_EQ(Code(name, key, cave + town), grpc::OK) << name;
  };
  const auto ingest = WireOf<v1::IngestRequest>;
  const auto play = WireOf<v1::PlayRequest>;
  const auto put = WireOf<v1::PutGameRequest>;
  last_wins("Ingest", ingest("game: 'town'"), ingest("game: 'cave'"));
  last_wins("Play", play("ingest { game: 'town' }"), play("ingest { game: 'cave' }"));
  last_wins("Play", play("ingest { game: 'town' }"), play("decide { game: 'cave' }"));
  last_wins("PutGame", put(DefinitionOf("town")), put("game { id: 'cave' }"));
  EXPECT_EQ(Code("PutGame", key, put("game { id: 'town' }") + put("game { action_types: 'a' }")),
            grpc::OK);
  EXPECT_EQ(Code("Ingest", key, ingest("game: 'nowhere'")), grpc::PERMISSION_DENIED);
  EXPECT_EQ(Code("Ingest", key, ingest("game: 'town'") + "\xff"), grpc::INVALID_ARGUMENT);
  EXPECT_EQ(Http(RpcPath("GetGame"), key, {"--json", R"({"game":"cave"})"}).status, 403);
}

TEST_F(AccessTest, AScopedKeySeesOnlyItsGamesInListsAndMetrics) {
  RequireKeys();
  const std::string key = Create("role: ROLE_READ_ONLY games: 'cave'").secret();
  v1::ListGamesResponse list;
  ASSERT_EQ(Code("ListGames", key, WireOf<v1::ListGamesRequest>("page_size: 1"), &list), grpc::OK);
  ASSERT_EQ(list.games_size(), 1);
  EXPECT_EQ(list.games(0).id(), "cave");
  EXPECT_THAT(Http("/metrics", key).body, AllOf(HasSubstr("cave"), Not(HasSubstr("town"))));
  EXPECT_EQ(Http("/metrics", "").status, 401);
  EXPECT_EQ(Http("/metrics", Create("role: ROLE_GAME").secret()).status, 403);
  EXPECT_EQ(Code("Decide", ""), grpc::UNAUTHENTICATED);
  EXPECT_THAT(Http("/metrics", admin_.secret()).body,
              AllOf(HasSubstr("town"), HasSubstr(R"(method="Decide",code="UNAUTHENTICATED"} 1)")));
}

TEST_F(AccessTest, ACallerIsToldWhatItsKeyAllows) {
  const auto access = [&](const std::string& secret) {
    v1::GetAccessResponse response;
    EXPECT_EQ(Code("GetAccess", secret, "", &response), grpc::OK);
    EXPECT_THAT(server_.grpc_address(), testing::EndsWith(absl::StrCat(":", response.grpc_port())));
    response.clear_grpc_port();
    return response.ShortDebugString();
  };
  EXPECT_EQ(access(""), "role: ROLE_ADMIN");
  RequireKeys();
  EXPECT_EQ(access(admin_.secret()), "role: ROLE_ADMIN needs_key: true");
  EXPECT_EQ(access(Create("role: ROLE_READ_ONLY").secret()),
            "role: ROLE_READ_ONLY needs_key: true");
  EXPECT_EQ(access(Create("role: ROLE_GAME games: 'cave'").secret()),
            R"(role: ROLE_GAME games: "cave" needs_key: true)");
}

TEST_F(AccessTest, ProbesAndTheDashboardStayOpenAndNoBodyIsParsedWithoutAKey) {
  RequireKeys();
  for (const char* path : {"/healthz", "/readyz", "/"}) {
    EXPECT_EQ(Http(path, "", {"-H", "Host: game.example"}).status, 200) << path;
  }
  EXPECT_EQ(Code("/grpc.health.v1.Health/Check", ""), grpc::OK);
  const CurlResult refused = Http(RpcPath("Ingest"), "", {"--json", "{not json"});
  EXPECT_EQ(refused.status, 401);
  EXPECT_THAT(refused.trace, HasSubstr("WWW-Authenticate: Bearer"));
}

TEST_F(AccessTest, OpenStreamsEndAtTheFirstKeyAndAtRevocation) {
  const auto streams_end = [&](const std::string& secret, const std::function<void()>& change) {
    RawCall play(channel_, "Play", secret);
    RawCall watch(channel_, "WatchShifts", secret);
    ASSERT_TRUE(play.Ask(WireOf<v1::PlayRequest>("ingest { game: 'town' }")));
    ASSERT_TRUE(watch.Ask(WireOf<v1::WatchShiftsRequest>("game: 'town'"), /*last=*/true));
    change();
    EXPECT_EQ(play.End().error_code(), grpc::UNAUTHENTICATED);
    EXPECT_EQ(watch.End().error_code(), grpc::UNAUTHENTICATED);
  };
  streams_end("", [&] { RequireKeys(); });
  const v1::CreateKeyResponse key = Create("role: ROLE_ADMIN games: 'town'");
  streams_end(key.secret(), [&] { ASSERT_EQ(Revoke(key), grpc::OK); });
}

TEST_F(AccessTest, NobodyCanLockThemselvesOut) {
  for (const char* first : {"role: ROLE_GAME", "role: ROLE_ADMIN games: 'town'"}) {
    EXPECT_EQ(Code("CreateKey", "", WireOf<v1::CreateKeyRequest>(first)),
              grpc::FAILED_PRECONDITION);
  }
  RequireKeys();
  Create("role: ROLE_ADMIN games: 'town'");
  EXPECT_EQ(Revoke(admin_), grpc::FAILED_PRECONDITION);
  Create("role: ROLE_ADMIN");
  EXPECT_EQ(Revoke(admin_), grpc::OK);
}

TEST_F(AccessTest, KeysAndRevocationsOutliveARestart) {
  RequireKeys();
  const v1::CreateKeyResponse revoked = Create("role: ROLE_READ_ONLY");
  ASSERT_EQ(Revoke(revoked), grpc::OK);
  server_.Stop();
  server_.Start();
  Connect();
  EXPECT_EQ(Code("ListGames", ""), grpc::UNAUTHENTICATED);
  EXPECT_EQ(Code("ListGames", revoked.secret()), grpc::UNAUTHENTICATED);
  v1::ListKeysResponse list;
  ASSERT_EQ(Code("ListKeys", admin_.secret(), "", &list), grpc::OK);
  ASSERT_EQ(list.keys_size(), 2);
  EXPECT_EQ(list.keys(0).id(), admin_.key().id());
  EXPECT_TRUE(list.keys(1).has_revoke_time());
}

TEST(KeyFileTest, GivesOneKeyThatStaysRevokedAndNoSecretIsStoredOrLogged) {
  const TempDir files;
  ServerProcess server({"--admin-key-file", files.Write("key", std::string(kFileSecret) + "\n")});
  const auto call = [&](const std::string& name, const std::string& secret,
                        const std::string& json = "{}") {
    return Curl(server.http_address(), RpcPath(name),
                {"--json", json, "-H", "Authorization: Bearer " + secret})
        .Wait();
  };
  const auto field = [](const std::string& json, const std::string& name) {
    const size_t start = json.find('"' + name + "\":\"") + name.size() + 4;
    return json.substr(start, json.find('"', start) - start);
  };
  const std::string keys = call("ListKeys", kFileSecret).body;
  std::string written = server.Stop(SIGTERM).err;
  files.Write("key", kFileSecret);
  server.Start();
  EXPECT_EQ(call("ListKeys", kFileSecret).body, keys);

  const std::string second =
      field(call("CreateKey", kFileSecret, R"({"role":"ROLE_ADMIN"})").body, "secret");
  EXPECT_THAT(second, testing::MatchesRegex("pvk_[0-9a-f]{64}"));
  written += call("RevokeKey", second, R"({"id":")" + second + "\"}").body;
  EXPECT_EQ(call("RevokeKey", second, R"({"id":")" + field(keys, "id") + "\"}").status, 200);
  written += server.Stop(SIGKILL).err;
  const std::filesystem::path database = server.database();
  for (const auto& file : std::filesystem::directory_iterator(database.parent_path())) {
    written += (std::ostringstream() << std::ifstream(file.path()).rdbuf()).str();
  }
  server.Start();
  EXPECT_EQ(call("ListKeys", kFileSecret).status, 401);
  EXPECT_EQ(call("ListKeys", second).status, 200);
  written += server.Stop(SIGTERM).err;
  EXPECT_NE(written.find(field(keys, "id")), std::string::npos);
  EXPECT_EQ(written.find(kFileSecret), std::string::npos);
  EXPECT_EQ(written.find(second.substr(4)), std::string::npos);
}

TEST(RefusalToStartTest, NamesTheFixAndCreatesNoDatabase) {
  const TempDir files;
  const std::string database = files.Path("new.db");
  const auto refusal = [&](const char* grpc, const char* http, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"serve", "--db", database, "--grpc", grpc, "--http", http});
    const ProcessResult result = RunPlayvane(flags);
    EXPECT_NE(result.exit_code, 0);
    EXPECT_FALSE(std::filesystem::exists(database));
    return result.err;
  };
  // Reserved for documentation, so that a server which failed to refuse could still not listen.
  const char* outer = "192.0.2.1:0";
  const char* local = "127.0.0.1:0";
  const std::string key = files.Write("key", kFileSecret);
  EXPECT_THAT(refusal(outer, local, {"--admin-key-file", key}), HasSubstr("--behind-tls-proxy"));
  EXPECT_THAT(refusal(local, outer, {"--admin-key-file", key}), HasSubstr("--tls-cert"));
  EXPECT_THAT(refusal(outer, local, {"--behind-tls-proxy"}), HasSubstr("--admin-key-file"));
  EXPECT_THAT(refusal(local, outer, {"--behind-tls-proxy"}), HasSubstr("--admin-key-file"));
  EXPECT_THAT(refusal(local, local, {"--tls-cert", key}), HasSubstr("--tls-key"));
  EXPECT_THAT(refusal(local, local, {"--tls-cert", key, "--tls-key", key}), HasSubstr(key));
  EXPECT_THAT(refusal(local, local, {"--admin-key-file", files.Path("none")}),
              HasSubstr("cannot read"));
  EXPECT_THAT(refusal(local, local, {"--admin-key-file", files.Write("short", "hunter2\n")}),
              AllOf(HasSubstr("32"), Not(HasSubstr("hunter2"))));
}

TEST(KeyringTest, TheLimitOnKeysIsNotTakenForOverload) {
  const TempDir files;
  const auto store = OpenSqliteStore(files.Path("playvane.db")).value();
  const auto engine = Engine::Open(*store).value();
  Keyring keyring(*engine, *store);
  ASSERT_EQ(keyring.Reload(), absl::OkStatus());
  const auto request = FromText<v1::CreateKeyRequest>("role: ROLE_ADMIN");
  for (size_t i = 0; i < limits::kKeys; ++i) ASSERT_TRUE(keyring.CreateKey(request).ok());
  EXPECT_EQ(keyring.CreateKey(request).status().code(), absl::StatusCode::kFailedPrecondition);
}

}  // namespace
}  // namespace playvane
