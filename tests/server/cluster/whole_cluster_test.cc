// Whichever server is asked, the answer is the whole cluster's.
#include <csignal>
#include <fstream>
#include <future>
#include <regex>
#include <set>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "server/games/limits.h"
#include "tests/server/api/curl.h"
#include "tests/server/cluster/test_cluster.h"
#include "tools/process/free_port.h"

namespace playvane {
namespace {

using ::testing::HasSubstr;

class WholeClusterTest : public testing::Test {
 protected:
  using Game = ApiClient::Game;
  using Ops = ApiClient::Ops;
  static constexpr int kPlayers = 60;

  WholeClusterTest() {
    cluster_.AwaitSharedBy();
    at(0).PutTown();
  }

  ApiClient at(int index) { return cluster_.client(index % TestCluster::kServers); }
  static std::string Id(int player) { return absl::StrCat("p", player); }
  static std::string Who(int player) { return "game: 'town' player_id: '" + Id(player) + "' "; }

  // Player i talks in a location of their own, and then reads until an alarm has been raised.
  static v1::IngestRequest Shift(int player) {
    v1::IngestRequest request = Talk(Id(player), 1);
    v1::SessionEvents& session = *request.mutable_sessions(0);
    session.add_events()->mutable_scene()->set_location(absl::StrCat("room of ", Id(player)));
    for (int i = 0; i < 110; ++i) {
      session.add_events()->mutable_action()->set_type(i < 98 ? "talk" : "read");
    }
    return request;
  }

  // Through all servers at once, so that they race to number the locations.
  void ShiftEveryone() {
    std::vector<std::future<void>> senders;
    senders.reserve(6);
    for (int first = 0; first < 6; ++first) {
      senders.push_back(std::async(std::launch::async, [this, first] {
        ApiClient client = at(first);
        for (int i = first; i < kPlayers; i += 6) {
          EXPECT_EQ(client.Call(&Game::Ingest, Shift(i))->sessions(0).next_seq(), 113);
        }
      }));
    }
    for (std::future<void>& sender : senders) sender.get();
  }

  TestCluster cluster_{{"--lease", "1m"}};
};

TEST_F(WholeClusterTest, ADeletedGameLeavesEveryServerAndFreesItsId) {
  ShiftEveryone();
  ASSERT_TRUE(at(1).Call(&Ops::DeleteGame, std::string("game: 'town'")).status.ok());
  for (int server = 0; server < TestCluster::kServers; ++server) {
    EXPECT_EQ(at(server).Call(&Game::Ingest, Talk(Id(server), 113)).status.error_code(),
              grpc::NOT_FOUND);
  }
  at(2).PutTown();
  for (int i = 0; i < kPlayers; ++i)
    EXPECT_EQ(at(i).Call(&Game::Ingest, Talk(Id(i), 1))->sessions(0).next_seq(), 2);
  const auto none_in = [&](const std::string& table) {
    return cluster_.Sql("SELECT 1 FROM playvane." + table + " WHERE game = 1").empty();
  };
  Eventually([&] { return none_in("symbols"); });
  for (const char* table :
       {"player_rows", "session_rows", "shift_rows", "manifests", "open_manifests"})
    EXPECT_TRUE(none_in(table)) << table;
  for (int i = 0; i < kPlayers; ++i)
    EXPECT_EQ(at(i + 1).Call(&Game::GetPlayer, Who(i))->action_count(), 1);
}

TEST_F(WholeClusterTest, ABatchIsSplitAndAnsweredInOrder) {
  v1::IngestRequest request;
  for (int i = 0; i < kPlayers; ++i) {
    for (int seq = 1; seq <= 1 + i % 4; ++seq) request.MergeFrom(Talk(i == 7 ? "" : Id(i), seq));
  }
  for (int server = 0; server < TestCluster::kServers; ++server) {
    const v1::IngestResponse response = at(server).Call(&Game::Ingest, request).response;
    ASSERT_EQ(response.sessions_size(), request.sessions_size());
    for (int i = 0; i < request.sessions_size(); ++i) {
      const bool named = !request.sessions(i).player_id().empty();
      EXPECT_EQ(response.sessions(i).rejected_size(), named ? 0 : 1);
      EXPECT_EQ(response.sessions(i).duplicates(), named && server > 0 ? 1 : 0);
      if (named && server == 0) {
        EXPECT_EQ(response.sessions(i).next_seq(), request.sessions(i).first_seq() + 1);
      }
    }
    EXPECT_GT(cluster_.Metric(server, "playvane_forwarded_total"), 0);
    EXPECT_GT(cluster_.Metric(server, "playvane_live_sessions"), 0);
  }
  const v1::GetSummaryResponse summary =
      at(1).Call(&Ops::GetSummary, std::string("game: 'town'")).response;
  EXPECT_EQ(summary.probing().playing(), kPlayers - 1);
  EXPECT_EQ(summary.recent_rejections_size(), 3 * 4);

  // The largest request that a server takes can also be forwarded.
  v1::IngestRequest largest = Talk("large", 1);
  std::string& type =
      *largest.mutable_sessions(0)->mutable_events(0)->mutable_action()->mutable_type();
  type.resize(limits::kRequestBytes - 100, 'x');
  type.resize(type.size() + limits::kRequestBytes - largest.ByteSizeLong(), 'x');
  for (int server = 0; server < TestCluster::kServers; ++server) {
    EXPECT_EQ(at(server).Call(&Game::Ingest, largest)->sessions(0).next_seq(), 2);
    EXPECT_EQ(at(server).Call(&Game::Ingest, std::string("game: 'x'")).status.error_code(),
              grpc::NOT_FOUND);
  }
}

TEST_F(WholeClusterTest, AStreamIsAppliedInOrder) {
  ApiClient client = at(1);
  grpc::ClientContext context;
  const auto stream = client.Play(context);
  for (int i = 0; i < 3 * kPlayers; ++i) {
    v1::PlayRequest request;
    request.set_request_id(i);
    if (i % 3 == 1) {
      *request.mutable_ingest() = Talk(Id(i / 3), 1);
    } else {
      *request.mutable_decide() = FromText<v1::DecideRequest>(Who(i / 3));
    }
    stream->Write(request);
  }
  stream->WritesDone();
  int replies = 0;
  for (v1::PlayResponse reply; stream->Read(&reply); ++replies) {
    EXPECT_FALSE(reply.has_error()) << reply.DebugString();
    EXPECT_EQ(reply.decide().reason() == v1::REASON_UNKNOWN_PLAYER, reply.request_id() % 3 == 0);
  }
  EXPECT_EQ(replies, 3 * kPlayers);
  EXPECT_TRUE(stream->Finish().ok());
}

TEST_F(WholeClusterTest, ListsSummariesWatchesAndExportsHaveEveryPlayer) {
  ApiClient watcher = at(2);
  grpc::ClientContext context;
  const auto watch = watcher.Watch(context, FromText<v1::WatchShiftsRequest>("game: 'town'"));
  ShiftEveryone();
  std::set<std::string> watched;
  for (v1::WatchShiftsResponse news; watched.size() < kPlayers && watch->Read(&news);) {
    for (const v1::Shift& shift : news.shifts()) {
      EXPECT_EQ(shift.location(), "room of " + shift.player_id());
      watched.insert(shift.player_id());
    }
  }
  context.TryCancel();
  watch->Finish();
  EXPECT_EQ(watched.size(), kPlayers);

  const std::string town = "game: 'town' ";
  for (int server = 0; server < TestCluster::kServers; ++server) {
    ApiClient client = at(server);
    const auto sessions = client.Call(&Ops::ListSessions, town);
    EXPECT_EQ(sessions->sessions_size(), kPlayers);
    EXPECT_EQ(sessions->max_lag_ms(), 0);
    EXPECT_EQ(client.Call(&Ops::ListPlayers, town)->players_size(), kPlayers);
    EXPECT_EQ(client.Call(&Ops::ListShifts, town)->shifts_size(), kPlayers);
    EXPECT_EQ(client.Call(&Ops::GetSummary, town)->totals().actions(), kPlayers * 111);
    EXPECT_EQ(client.Call(&Ops::ListShifts, Who(1))->shifts_size(), 1);
    EXPECT_EQ(client.Call(&Ops::GetTimeline, Who(2) + "session_id: 's1'")->shifts_size(), 1);
    EXPECT_EQ(client.Call(&Ops::ExportPlayer, Who(3))->runs(0).events_size(), 112);
    const auto exported = client.Call(&Ops::Export, town + "kind: EXPORT_KIND_EVENTS");
    ASSERT_EQ(exported->runs_size(), kPlayers);
    for (const v1::ExportedRun& run : exported->runs()) {
      EXPECT_EQ(run.events(1).event().scene().location(), "room of " + run.player_id());
    }
  }
}

TEST_F(WholeClusterTest, ASortedSegmentIsCountedAndPagedByEachServerInTurn) {
  ShiftEveryone();
  auto request = FromText<v1::ListPlayersRequest>(
      "game: 'town' segment {id_contains: 'P1'} order_by: 'player_id desc' page_size: 2 "
      "count: true");
  std::string ids;
  for (int server = 0; server == 0 || !request.page_token().empty(); ++server) {
    const auto page = at(server).Call(&Ops::ListPlayers, request);
    EXPECT_EQ(page->total().count(), 11);
    for (const v1::PlayerEntry& entry : page->players()) ids += entry.player_id() + " ";
    request.set_page_token(page->next_page_token());
  }
  EXPECT_EQ(ids, "p19 p18 p17 p16 p15 p14 p13 p12 p11 p10 p1 ");

  for (int i = 0; i < 12; ++i) {
    const std::string counted = "game: 'town' count: true ";
    const std::string padded = counted + "player_id: ' " + Id(i) + " '";
    const std::string room = counted + "location: 'room of " + Id(i) + "'";
    EXPECT_EQ(at(i).Call(&Ops::ListSessions, padded)->total().count(), 1);
    EXPECT_EQ(at(i).Call(&Ops::ListShifts, padded)->total().count(), 1);
    EXPECT_EQ(at(i).Call(&Ops::ListShifts, room)->shifts(0).player_id(), Id(i));
    EXPECT_EQ(at(i).Call(&Ops::GetStyles, std::string("game: 'town'"))->players(), kPlayers);
  }
}

TEST_F(WholeClusterTest, ANewLabelIsKnownEverywhereAtOnce) {
  for (int server = 0; server < TestCluster::kServers; ++server) {
    v1::IngestRequest request = Talk("p", 1);
    request.mutable_sessions(0)->set_session_id(Id(server));
    (*request.mutable_sessions(0)->mutable_events(0)->mutable_start()->mutable_labels())["build"] =
        Id(server);
    ASSERT_TRUE(at(0).Call(&Game::Ingest, request).status.ok());
    EXPECT_EQ(at(server)
                  .Call(&Ops::ListSessions, "game: 'town' label: 'build=" + Id(server) + "'")
                  ->sessions_size(),
              1);
  }
}

TEST_F(WholeClusterTest, AServerThatOthersCouldNotReachDoesNotStart) {
  const ProcessResult result =
      RunPlayvane({"serve", "--db", cluster_.url(), "--grpc", "127.0.0.1:0", "--http",
                   "127.0.0.1:0", "--advertise", "127.0.0.1:" + std::to_string(FreePort())});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("--advertise"));
  cluster_.AwaitSharedBy();
}

TEST_F(WholeClusterTest, APartySpansServers) {
  for (int i = 0; i < 20; ++i) {
    // The reads go one at a time, and stop at the alarm, so that the recovery stays open.
    v1::IngestRequest shift = Shift(i);
    auto& events = *shift.mutable_sessions(0)->mutable_events();
    events.DeleteSubrange(100, events.size() - 100);
    ApiClient client = at(i);
    while (client.Call(&Game::Ingest, shift)->sessions(0).phase() != v1::PHASE_RECOVERING) {
      ASSERT_LT(events.size(), 112);
      events.Add()->mutable_action()->set_type("read");
    }
  }
  auto request = FromText<v1::DecideRequest>(Who(0) + "available: 'move'");
  for (int i = 1; i < 20; ++i) request.add_party(Id(i));
  const v1::DecideResponse first = at(0).Call(&Game::Decide, request).response;
  ASSERT_EQ(first.members_size(), 20);
  for (const v1::PartyMember& member : first.members())
    EXPECT_EQ(member.phase(), v1::PHASE_RECOVERING);
  EXPECT_GT(first.place_size(), 0);
  for (const int server : {1, 2}) {
    EXPECT_EQ(at(server).Call(&Game::Decide, request)->DebugString(), first.DebugString());
  }
}

TEST_F(WholeClusterTest, AnyServerRanksForAPlayerOrAParty) {
  ShiftEveryone();
  v1::PutGameRequest put;
  *put.mutable_game() = at(0).Call(&Ops::GetGame, std::string("game: 'town'"))->game();
  for (const std::string& type : put.game().action_types()) {
    v1::Content& item = *put.mutable_game()->add_content();
    item.set_id(type);
    (*item.mutable_types())[type] = 1;
  }
  ASSERT_TRUE(at(0).Call(&Ops::PutGame, put).status.ok());
  auto request = FromText<v1::RankRequest>(Who(0) + "explain: true");
  for (const int members : {1, 20}) {
    for (int i = 1; i < members; ++i) request.add_party(Id(i));
    const v1::RankResponse first = at(0).Call(&Game::Rank, request).response;
    EXPECT_EQ(first.basis(), v1::RANK_BASIS_PLAYER);
    ASSERT_GT(first.items_size(), 0);
    EXPECT_EQ(first.items(0).id(), "read");
    EXPECT_GT(first.items(0).explanation().taste(), 0.7);
    for (const int server : {1, 2})
      EXPECT_EQ(at(server).Call(&Game::Rank, request)->DebugString(), first.DebugString());
  }
}

TEST_F(WholeClusterTest, ADeletedPlayerIsGoneEverywhereEvenAfterAHandover) {
  ShiftEveryone();
  for (int i = 0; i < 12; ++i) EXPECT_TRUE(at(i).Call(&Ops::DeletePlayer, Who(i))->existed());
  EXPECT_EQ(cluster_.server(2).Stop(SIGTERM).exit_code, 0);
  for (int i = 0; i < 12; ++i) {
    EXPECT_THAT(at(i % 2).Call(&Game::Ingest, Shift(i))->sessions(0).rejected(0).reason(),
                HasSubstr("deleted"));
    EXPECT_THAT(cluster_.Sql("SELECT id FROM names WHERE text = '" + Id(i) + "'"),
                testing::IsEmpty());
  }
  EXPECT_EQ(at(0).Call(&Ops::GetSummary, std::string("game: 'town'"))->totals().players(),
            kPlayers - 12);
}

TEST_F(WholeClusterTest, GamesAndProfilesAreEverywhereWhenTheirCallReturns) {
  for (int i = 0; i < 6; ++i) {
    const std::string id = absl::StrCat("'game", i / 2, "'");
    const std::string put = absl::StrCat("game { id: ", id, " action_types: ['a', 'b", i, "'] }");
    ASSERT_EQ(at(i).Call(&Ops::PutGame, put)->revision(), 1 + i % 2);
    EXPECT_EQ(at(i + 1).Call(&Ops::GetGame, "game: " + id)->revision(), 1 + i % 2);
    EXPECT_EQ(at(i + 2).Call(&Ops::GetGame, "game: " + id)->revision(), 1 + i % 2);
  }
  // No one server has had enough actions for a fit.
  ShiftEveryone();
  Eventually([&] {
    return at(0).Call(&Ops::GetGame, std::string("game: 'town'"))->profile_version() > 0;
  });
  at(2).Call(&Game::Ingest, Shift(kPlayers));
  const auto fitted = at(1).Call(&Ops::FitProfile, std::string("game: 'town'"));
  EXPECT_EQ(fitted->players(), kPlayers + 1);
  for (int server = 0; server < TestCluster::kServers; ++server) {
    EXPECT_EQ(at(server).Call(&Ops::GetGame, std::string("game: 'town'"))->profile_version(),
              fitted->version());
  }
}

TEST_F(WholeClusterTest, AKeyWorksEverywhereUntilItIsRevoked) {
  const auto status = [&](int server, const std::string& method, const std::string& secret,
                          const std::string& json) {
    return Curl(cluster_.server(server).http_address(), "/playvane.v1." + method,
                {"--json", json, "--header", "authorization: Bearer " + secret})
        .Wait()
        .status;
  };
  const std::string decide = R"({"game": "town", "playerId": "p"})";
  const auto first = at(1).Call(&Ops::CreateKey, std::string("role: ROLE_ADMIN"));
  for (int server = 0; server < TestCluster::kServers; ++server) {
    EXPECT_EQ(status(server, "GameService/Decide", "", decide), 401);
    EXPECT_EQ(status(server, "GameService/Decide", first->secret(), decide), 200);
  }
  ASSERT_EQ(status(2, "OpsService/CreateKey", first->secret(), R"({"role": "ROLE_ADMIN"})"), 200);
  ASSERT_EQ(
      status(0, "OpsService/RevokeKey", first->secret(), R"({"id": ")" + first->key().id() + "\"}"),
      200);
  for (int server = 0; server < TestCluster::kServers; ++server) {
    EXPECT_EQ(status(server, "GameService/Decide", first->secret(), decide), 401);
  }
}

TEST_F(WholeClusterTest, EveryMetricInTheRulesExists) {
  const std::string metrics = Curl(cluster_.server(0).http_address(), "/metrics").Wait().body;
  const std::string rules =
      (std::ostringstream() << std::ifstream(PLAYVANE_SOURCE_DIR "/deploy/alerts.yml").rdbuf())
          .str();
  const std::regex name("playvane_[a-z_]+");
  ASSERT_THAT(rules, HasSubstr("playvane_partitions"));
  for (std::sregex_iterator it(rules.begin(), rules.end(), name), end; it != end; ++it) {
    EXPECT_THAT(metrics, HasSubstr("\n" + it->str()));
  }
}

TEST_F(WholeClusterTest, AGuestAndAnAccountOnDifferentServersAreOnePlayer) {
  constexpr int kGuests = 9;
  const auto account = [](int i) { return absl::StrCat("account", i); };
  for (int i = 0; i < kGuests; ++i) {
    ASSERT_TRUE(at(i).Call(&Game::Ingest, Talk(Id(i), 1)).status.ok());
    const std::string link =
        absl::StrCat("game: 'town' guest_id: '", Id(i), "' player_id: '", account(i), "'");
    for (const int server : {i + 1, i + 2})
      EXPECT_TRUE(at(server).Call(&Game::LinkPlayer, link)->model_carried());
    ASSERT_TRUE(at(i).Call(&Game::Ingest, Talk(account(i), 1)).status.ok());
    const v1::ExportPlayerResponse exported = at(i).Call(&Ops::ExportPlayer, Who(i)).response;
    ASSERT_EQ(exported.linked_size(), 1);
    EXPECT_EQ(exported.linked(0).player().player_id(), account(i));
    EXPECT_EQ(exported.linked(0).player().model().action_count(), 2);
    ASSERT_EQ(exported.runs_size(), 2);
    EXPECT_EQ(exported.runs(1).events_size(), 1);
  }
  EXPECT_EQ(at(0).Call(&Ops::GetSummary, "game: 'town'")->totals().players(), kGuests);
  for (int i = 0; i < kGuests; ++i) {
    const std::string named = i % 2 == 0 ? Id(i) : account(i);
    EXPECT_TRUE(
        at(i).Call(&Ops::DeletePlayer, "game: 'town' player_id: '" + named + "'")->existed());
  }
  EXPECT_THAT(cluster_.Sql("SELECT count(text) FROM names"), testing::ElementsAre("0"));
}

}  // namespace
}  // namespace playvane
