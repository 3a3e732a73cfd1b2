#include "client/sdk/client.h"

#include <set>
#include <thread>

#include "client/sdk/examples/town.h"
#include "gmock/gmock.h"
#include "town_server.h"

namespace playvane::sdk {
namespace {

enum class Threading { kOwn, kHosts, kNone };

// Each test runs with each kind of thread.
class ThreadingTest : public testing::TestWithParam<Threading> {
 protected:
  ThreadingTest() {
    if (GetParam() == Threading::kNone) options_.start_thread = NoThread;
    if (GetParam() != Threading::kHosts) return;
    options_.start_thread = [this](std::function<void()> run) {
      hosts_thread_ = std::thread(std::move(run));
      return true;
    };
  }
  ~ThreadingTest() override {
    EXPECT_EQ(hosts_thread_.joinable(), GetParam() == Threading::kHosts);
    if (hosts_thread_.joinable()) hosts_thread_.join();
  }

  // The tests share a server.
  const std::string player_ = testing::UnitTest::GetInstance()->current_test_info()->name();
  ClientOptions options_ = TownOptions();
  std::thread hosts_thread_;
};

TEST_P(ThreadingTest, RecoversAShift) {
  Client client(options_, Network().Connect());
  ASSERT_TRUE(town::Play(client, player_));
  EXPECT_EQ(client.stats().queued, 0);

  Client later(TownOptions(), Network().Connect());
  later.GetPlayer(player_);
  EXPECT_EQ(town::AwaitAnswer(later).players.front().favorite, "read");
}

TEST_P(ThreadingTest, ThreadsLoseAndDoubleNothingWhenRepliesGoMissing) {
  constexpr size_t kEvents = 200;
  options_.batch_events = 37;
  Client client(options_, Network(Network::State::kLosingEveryOtherReply).Connect());
  std::vector<Session> sessions;
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    sessions.push_back(client.StartSession(player_ + std::to_string(i % 3)));
    threads.emplace_back([&client, session = sessions.back()] {
      for (size_t n = 0; n < kEvents; ++n) {
        Talk(client, session, n, n + 1);
        client.Poll();
      }
      EXPECT_TRUE(client.Flush(kPatience));
    });
  }
  for (std::thread& thread : threads) thread.join();

  const Stats stats = client.stats();
  EXPECT_GT(stats.duplicates, 0);
  EXPECT_EQ(stats.accepted + stats.duplicates, sessions.size() * kEvents);
  for (const Session& session : sessions) {
    EXPECT_EQ(StoredTimes(session.player_id(), session.id()), Count(kEvents));
  }
}

TEST_P(ThreadingTest, RidesOutAnOutageWithFallbacks) {
  const Network network(Network::State::kDown);
  options_.answer_timeout = std::chrono::milliseconds(20);
  Client client(options_, network.Connect());
  const Session session = client.StartSession(player_);
  Talk(client, session, 0, 5);
  client.Decide(session, "forest", {"move"});
  Updates updates;
  while (updates.decisions.empty()) updates = client.Poll(kPatience);
  EXPECT_NE(updates.decisions.front().error, "");
  EXPECT_FALSE(client.Flush(std::chrono::milliseconds(10)));

  network.Set(Network::State::kUp);
  ASSERT_TRUE(client.Shutdown(kPatience));
  EXPECT_EQ(StoredTimes(player_, session.id()), Count(5));
}

TEST_P(ThreadingTest, ShutdownAccountsForEverything) {
  Client client(options_, Network(Network::State::kDown).Connect());
  const Session session = client.StartSession(player_);
  Talk(client, session, 0, 1);
  client.Decide(session, "forest", {});
  EXPECT_FALSE(client.Shutdown({}));
  EXPECT_FALSE(client.TrackAction(session, {"talk"}));
  EXPECT_EQ(client.Poll(kPatience).decisions.size(), 1);
  EXPECT_EQ(client.stats().dropped, 2);
}

TEST_P(ThreadingTest, PostsOnlyFromItsThreadAndPassesOverAServerThatIsDown) {
  // Nothing is sent to this one.
  const std::string down = "http://127.0.0.1:1/down";
  std::set<std::thread::id> posters;
  const HttpPost post = [&](const HttpRequest& request, const auto& done) {
    posters.insert(std::this_thread::get_id());
    done(request.url.starts_with(down) ? HttpResponse{} : Network().Post(request));
  };
  Client client(options_, MakeHttpTransport(down + "/1," + down + "/2," + TownUrl(), post));
  const Session session = client.StartSession(player_);
  Talk(client, session, 0, 3);
  ASSERT_TRUE(client.Shutdown(kPatience));
  EXPECT_EQ(StoredTimes(player_, session.id()), Count(3));
  ASSERT_EQ(posters.size(), 1);
  EXPECT_EQ(*posters.begin() == std::this_thread::get_id(), GetParam() == Threading::kNone);
  EXPECT_EQ(*posters.begin() == hosts_thread_.get_id(), GetParam() == Threading::kHosts);
}

INSTANTIATE_TEST_SUITE_P(Sdk, ThreadingTest,
                         testing::Values(Threading::kOwn, Threading::kHosts, Threading::kNone));

// As in an engine whose HTTP client answers on the game's thread, a frame later.
TEST(NoThreadTest, NeedsOnlyPollsThatDoNotWait) {
  ClientOptions options = TownOptions();
  options.start_thread = NoThread;
  std::vector<std::function<void()>> pending;
  Client client(options, MakeHttpTransport(TownUrl(), [&](const HttpRequest& request, auto done) {
                  pending.emplace_back([=] { done(Network().Post(request)); });
                }));
  Talk(client, client.StartSession("frames"), 0, 7);
  client.GetPlayer("frames");
  EXPECT_TRUE(pending.empty());
  Updates updates = client.Poll();
  while (!pending.empty()) {
    for (const auto& request : std::exchange(pending, {})) request();
    updates = client.Poll();
  }
  ASSERT_EQ(updates.players.size(), 1);
  EXPECT_EQ(updates.players.front().action_count, 7);
}

}  // namespace
}  // namespace playvane::sdk
