#ifdef _WIN32
#include <process.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <thread>

#include "client/sdk/client.h"
#include "gmock/gmock.h"
#include "town_server.h"

namespace playvane::sdk {
namespace {

namespace fs = std::filesystem;

constexpr std::array kDoomedPlayers = {"doomed0", "doomed1", "doomed2"};
constexpr uint64_t kFlushEvery = 10;
constexpr uint64_t kOutageAt = 200;

// Two levels that do not exist yet, with text that is in no one code page of Windows.
std::string SpoolIn(const std::string& directory) { return directory + "/sauvé/存档 🎮"; }

fs::path PathOf(const std::string& utf8) { return std::u8string(utf8.begin(), utf8.end()); }

// An empty value takes the variable out.
void SetVariable(const char* name, const std::string& value) {
#ifdef _WIN32
  _putenv_s(name, value.c_str());
#else
  value.empty() ? unsetenv(name) : setenv(name, value.c_str(), 1);
#endif
}

bool Kill(int process_id) {
#ifdef _WIN32
  const HANDLE process = OpenProcess(PROCESS_TERMINATE | SYNCHRONIZE, FALSE, process_id);
  return TerminateProcess(process, 1) && WaitForSingleObject(process, INFINITE) == WAIT_OBJECT_0 &&
         CloseHandle(process);
#else
  return kill(process_id, SIGKILL) == 0;
#endif
}

// The messages of the spool's problems since the last poll.
std::string SpoolProblems(Client& client) {
  std::string messages;
  for (const Problem& problem : client.Poll().problems) {
    if (problem.kind == Problem::Kind::kSpool) messages += problem.message;
  }
  return messages;
}

class PortableSpoolTest : public testing::Test {
 protected:
  PortableSpoolTest() { options_.spool_directory = SpoolIn(directory_); }
  ~PortableSpoolTest() override {
    std::error_code ignored;
    fs::remove_all(directory_, ignored);
  }

  // Leaves one record for each event in the spool, as session s1.
  void Leave(uint64_t events) {
    Client client(options_, Network(Network::State::kDown).Connect());
    const Session session = client.StartSession(player_, "s1");
    for (uint64_t n = 0; n < events; ++n) {
      Talk(client, session, n, n + 1);
      ASSERT_TRUE(client.FlushToSpool(kPatience));
    }
  }

  // Delivers one event, and returns what the spool had to say.
  std::string DeliverOne() {
    Client client(options_, Network().Connect());
    Talk(client, client.StartSession(player_), 0, 1);
    EXPECT_TRUE(client.Flush(kPatience));
    return SpoolProblems(client);
  }

  const std::string player_ = testing::UnitTest::GetInstance()->current_test_info()->name();
  const std::string directory_ =
      testing::TempDir() + "playvane-spool-" + std::to_string(std::random_device()());
  const fs::path first_file_ = PathOf(SpoolIn(directory_) + "/1.spool");
  ClientOptions options_ = TownOptions();
};

TEST_F(PortableSpoolTest, KeepsEventsForTheNextClientAndLeavesOtherFilesAlone) {
  Leave(3);
  EXPECT_TRUE(fs::exists(first_file_));
  const fs::path other = first_file_.parent_path() / "2.spool.txt";
  std::ofstream(other) << "notes";
  options_.start_thread = NoThread;
  EXPECT_EQ(DeliverOne(), "");
  EXPECT_EQ(StoredTimes(player_, "s1"), Count(3));
  EXPECT_EQ(std::vector<fs::path>(fs::directory_iterator(other.parent_path()), {}),
            std::vector{other});
}

TEST_F(PortableSpoolTest, WorksUnderAPathOfOver260Characters) {
  for (int i = 0; i < 3; ++i) options_.spool_directory += "/" + std::string(100, 'x');
  Leave(2);
  EXPECT_EQ(DeliverOne(), "");
  EXPECT_EQ(StoredTimes(player_, "s1"), Count(2));
}

TEST_F(PortableSpoolTest, ATornTailIsIgnored) {
  Leave(3);
  fs::resize_file(first_file_, fs::file_size(first_file_) - 1);
  EXPECT_THAT(DeliverOne(), testing::HasSubstr("torn"));
  EXPECT_EQ(StoredTimes(player_, "s1"), Count(2));
}

TEST_F(PortableSpoolTest, ASecondClientIsLockedOutUntilTheFirstShutsDown) {
  Client owner(options_, Network().Connect());
  ASSERT_TRUE(owner.Flush(kPatience));
  EXPECT_THAT(DeliverOne(), testing::HasSubstr("another client"));
  owner.Shutdown({});
  EXPECT_EQ(DeliverOne(), "");
}

TEST_F(PortableSpoolTest, AnUnusableDirectoryDoesNotStopDelivery) {
  std::ofstream(directory_) << "a file";
  EXPECT_THAT(DeliverOne(), testing::HasSubstr("is not in use"));
}

TEST_F(PortableSpoolTest, EveryFlushedEventArrivesOnceAfterAnOutageInWhichTheGameIsKilled) {
  SetVariable(kDoomedGameVariable, directory_);
  FILE* const game = popen(OwnCommand().c_str(), "r");
  SetVariable(kDoomedGameVariable, "");
  ASSERT_NE(game, nullptr);
  const auto read_number = [&] {
    std::array<char, 32> line{};
    return std::fgets(line.data(), line.size(), game) == nullptr ? 0 : std::atoi(line.data());
  };
  const int process_id = read_number();
  ASSERT_GT(process_id, 0);
  uint64_t flushed = 0;
  for (int count = 0; (count = read_number()) > 0;) {
    flushed = count;
    if (flushed != 2 * kOutageAt) continue;
    EXPECT_THAT(DeliverOne(), testing::HasSubstr("another client"));
    EXPECT_TRUE(Kill(process_id));
  }
  EXPECT_NE(pclose(game), 0);
  ASSERT_GE(flushed, 2 * kOutageAt);

  Client client(options_, Network().Connect());
  ASSERT_TRUE(client.Flush(kPatience));
  EXPECT_GE(client.stats().accepted, kDoomedPlayers.size() * kOutageAt);
  EXPECT_FALSE(fs::exists(first_file_));
  for (const char* player : kDoomedPlayers) {
    const std::vector<uint64_t> stored = StoredTimes(player, "s1");
    EXPECT_GE(stored.size(), flushed);
    EXPECT_EQ(stored, Count(stored.size()));
  }
}

}  // namespace

// Prints its process's id, and then each player's number of events whenever those are flushed.
int PlayUntilKilled(const std::string& directory) {
  std::cout << getpid() << std::endl;
  const Network network(Network::State::kLosingEveryOtherReply);
  ClientOptions options = TownOptions();
  options.batch_delay = std::chrono::milliseconds(1);
  options.spool_directory = SpoolIn(directory);
  Client client(options, network.Connect());
  std::vector<Session> sessions;
  for (const char* player : kDoomedPlayers) sessions.push_back(client.StartSession(player, "s1"));
  for (uint64_t n = 0; n < 50'000; n += kFlushEvery) {
    if (n == kOutageAt) network.Set(Network::State::kDown);
    for (const Session& session : sessions) Talk(client, session, n, n + kFlushEvery);
    if (!client.FlushToSpool(kPatience)) return 1;
    std::cout << n + kFlushEvery << std::endl;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return 0;
}

}  // namespace playvane::sdk
