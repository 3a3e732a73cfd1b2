#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "absl/strings/escaping.h"
#include "client/sdk/client.h"
#include "gmock/gmock.h"
#include "tests/client/sdk/sdk_stored_events.h"
#include "tests/client/sdk/sdk_town.h"
#include "tests/harness/server_process.h"
#include "tests/harness/test_server.h"

namespace playvane::sdk {
namespace {

namespace fs = std::filesystem;

// The messages of the spool's problems since the last poll.
std::string SpoolProblems(Client& client) {
  std::string messages;
  for (const Problem& problem : client.Poll().problems) {
    if (problem.kind == Problem::Kind::kSpool) messages += problem.message;
  }
  return messages;
}

class SpoolTest : public testing::Test {
 protected:
  SpoolTest() {
    DefineTown(server_.grpc_address());
    options_.spool_directory = directory_.Path("spool");
  }

  // Leaves one record for each type in the spool, as session s1 of p1.
  void Leave(const std::vector<std::string>& types) {
    server_.Stop();
    Client client(options_);
    const Session session = client.StartSession("p1", "s1");
    for (const std::string& type : types) {
      client.TrackAction(session, {type});
      ASSERT_TRUE(client.FlushToSpool(kPatience));
    }
    client.Shutdown({});
    server_.Start();
  }

  std::vector<v1::StoredEvent> Stored() {
    return StoredEvents(options_.server, "town", "p1", "s1");
  }

  // Delivers one event, and returns what the spool had to say.
  std::string DeliverOne() {
    Client client(options_);
    client.TrackAction(client.StartSession("p2"), {"talk"});
    EXPECT_TRUE(client.FlushToSpool(kPatience));
    EXPECT_EQ(client.stats().accepted, 1);
    return SpoolProblems(client);
  }

  TestServer server_;
  TempDir directory_;
  ClientOptions options_ = TownOptions(server_.grpc_address());
  const fs::path first_file_ = directory_.Path("spool/1.spool");
};

TEST_F(SpoolTest, ShutdownKeepsEventsInPrivateFilesForTheNextClient) {
  server_.Stop();
  Client first(options_);
  const Session session = first.StartSession("p1", "s1");
  first.TrackScene(session, {"square", {"talk", "move"}, {"old-map"}, 0, -5});
  first.TrackAction(session, {"\xff"});
  first.TrackAction(session, {"read", "old-map", "well", 5200, 17});
  first.EndSession(session);
  EXPECT_FALSE(first.Shutdown({}));
  EXPECT_EQ(first.stats().queued, 3);
  EXPECT_EQ(first.stats().dropped, 1);
  EXPECT_EQ(fs::status(options_.spool_directory).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(first_file_).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  server_.Start();
  Client second(options_);
  ASSERT_TRUE(second.Flush(kPatience));
  EXPECT_EQ(second.stats().restored, 3);
  EXPECT_EQ(second.stats().queued, 0);
  EXPECT_TRUE(fs::is_empty(options_.spool_directory));
  const auto stored = Stored();
  ASSERT_THAT(Outline(stored), testing::ElementsAre("scene", "lost 1", "read", "end"));
  EXPECT_EQ(stored[0].event().ShortDebugString(),
            R"(scene { location: "square" available: "talk" available: "move" )"
            R"(placed: "old-map" } play_time_ms: 0 client_time_ms: -5 restored: true)");
  EXPECT_EQ(stored[2].event().ShortDebugString(),
            R"(action { type: "read" distraction: "old-map" location: "well" } )"
            "play_time_ms: 5200 client_time_ms: 17 restored: true");
}

TEST_F(SpoolTest, OpensAFileInTheFormatOfRelease012) {
  fs::create_directory(options_.spool_directory);
  directory_.Write(
      "spool/1.spool",
      absl::HexStringToBytes(
          "40000000061940e476acc5480a04746f776e12380a027031120273311801221912170a0673717561"
          "7265120474616c6b1a076f6c642d6d617022110a0f0a047265616412076f6c642d6d6170"));
  Client client(options_);
  ASSERT_TRUE(client.Flush(kPatience));
  const auto stored = Stored();
  ASSERT_THAT(Outline(stored), testing::ElementsAre("scene", "read"));
  EXPECT_THAT(stored[0].event().scene().placed(), testing::ElementsAre("old-map"));
  EXPECT_EQ(stored[1].event().action().ShortDebugString(),
            R"(type: "read" distraction: "old-map")");
}

TEST_F(SpoolTest, ATornTailIsIgnoredAndCounted) {
  Leave({"talk", "read", "look"});
  fs::resize_file(first_file_, fs::file_size(first_file_) - 1);
  Client client(options_);
  ASSERT_TRUE(client.Flush(kPatience));
  EXPECT_EQ(client.stats().torn_records, 1);
  EXPECT_THAT(SpoolProblems(client), testing::HasSubstr("torn"));
  EXPECT_THAT(Outline(Stored()), testing::ElementsAre("talk", "read"));
}

TEST_F(SpoolTest, AChangedByteFailsTheChecksum) {
  Leave({"talk", "read"});
  std::fstream(first_file_).seekp(-1, std::ios::end).put('x');
  Client client(options_);
  ASSERT_TRUE(client.Flush(kPatience));
  EXPECT_EQ(client.stats().torn_records, 1);
  EXPECT_THAT(Outline(Stored()), testing::ElementsAre("talk"));
}

TEST_F(SpoolTest, ASecondClientIsLockedOutAndStillDelivers) {
  Client owner(options_);
  ASSERT_TRUE(owner.Flush(kPatience));
  EXPECT_THAT(DeliverOne(), testing::HasSubstr("another client"));
}

TEST_F(SpoolTest, AnotherGamesEventsAreLeftAlone) {
  Leave({"talk"});
  options_.game = "city";
  Client client(options_);
  ASSERT_TRUE(client.Flush(kPatience));
  EXPECT_THAT(SpoolProblems(client), testing::HasSubstr("another game"));
  EXPECT_TRUE(fs::exists(first_file_));
}

TEST_F(SpoolTest, AnUnusableDirectoryDoesNotStopDelivery) {
  options_.spool_directory = directory_.Write("file", "") + "/spool";
  EXPECT_THAT(DeliverOne(), testing::HasSubstr("Not a directory"));
}

TEST(SpoolDiskTest, AFailingWriteDoesNotStopDelivery) {
  const ServerProcess server;
  DefineTown(server.grpc_address());
  const TempDir directory;
  ClientOptions options = TownOptions(server.grpc_address());
  options.spool_directory = directory.Path("spool");
  Client client(options);

  // To this process, the disk is full after five bytes of any file.
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{5, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  client.TrackAction(client.StartSession("p1"), {"talk"});
  const bool safe = client.FlushToSpool(kPatience);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_TRUE(safe);
  EXPECT_EQ(client.stats().accepted, 1);
  EXPECT_THAT(SpoolProblems(client), testing::HasSubstr("cannot be written"));
  EXPECT_TRUE(fs::is_empty(options.spool_directory));
}

TEST_F(SpoolTest, AFullSpoolPromisesNothingUntilThereIsRoom) {
  server_.Stop();
  options_.max_spool_bytes = 200;
  Client client(options_);
  const Session session = client.StartSession("p1", "s1");
  client.TrackAction(session, {"talk"});
  ASSERT_TRUE(client.FlushToSpool(kPatience));
  client.TrackAction(session, {.type = "look", .location = std::string(200, 'x')});
  EXPECT_FALSE(client.FlushToSpool(std::chrono::milliseconds(20)));

  server_.Start();
  ASSERT_TRUE(client.Flush(kPatience));
  EXPECT_THAT(SpoolProblems(client), testing::HasSubstr("max_spool_bytes"));
  for (int i = 0; i < 20; ++i) {
    client.TrackAction(session, {"read"});
    ASSERT_TRUE(client.Flush(kPatience));
  }
  EXPECT_EQ(SpoolProblems(client), "");
  EXPECT_EQ(Stored().size(), 22);
}

TEST(SpoolCrashTest, EveryFlushedEventArrivesOnceAfterTheServerAndThenTheGameAreKilled) {
  ServerProcess server;
  DefineTown(server.grpc_address());
  const TempDir directory;
  ClientOptions options = TownOptions(server.grpc_address());
  options.spool_directory = directory.Path("spool");

  ChildProcess game({SPOOLING_GAME, options.server, options.spool_directory});
  const auto await_flushes = [&](int count) {
    const auto lines = [&] { return std::ranges::count(game.err(), '\n'); };
    for (const auto goal = lines() + count; lines() < goal && game.Running();) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  };
  await_flushes(30);
  server.Stop(SIGKILL);
  await_flushes(30);
  game.Signal(SIGKILL);
  const ProcessResult result = game.Wait();
  ASSERT_EQ(result.exit_code, 128 + SIGKILL);
  std::istringstream said(result.err);
  std::vector<std::string> sessions(3);
  for (std::string& session : sessions) said >> session;
  uint64_t flushed = 0;
  for (uint64_t count = 0; said >> count;) flushed = count;
  ASSERT_GE(flushed, 500);

  server.Start();
  Client client(options);
  EXPECT_NE(client.StartSession("p0").id(), sessions[0]);
  ASSERT_TRUE(client.Flush(kPatience));
  EXPECT_GT(client.stats().accepted, 0);
  EXPECT_TRUE(fs::is_empty(options.spool_directory));
  for (size_t i = 0; i < sessions.size(); ++i) {
    const auto stored = StoredEvents(options.server, "town", absl::StrCat("p", i), sessions[i]);
    ASSERT_GE(stored.size(), flushed);
    for (size_t n = 0; n < stored.size(); ++n) {
      ASSERT_TRUE(stored[n].event().has_action());
      ASSERT_EQ(stored[n].event().play_time_ms(), n);
    }
  }
}

}  // namespace
}  // namespace playvane::sdk
