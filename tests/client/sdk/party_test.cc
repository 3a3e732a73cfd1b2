// Parties of four play on two game-server processes, against the real server. The test steps them
// in turn, so that one seed gives one order of events.
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "client/bots/random.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "playvane/v1/game_service.pb.h"
#include "tests/client/sdk/sdk_stored_events.h"
#include "tests/harness/server_process.h"

namespace playvane {
namespace {

// A running party_game, whose pipes are named after its spool.
class GameServer {
 public:
  GameServer(const std::string& server, const std::string& spool)
      : process_({PARTY_GAME, server, spool, Pipe(spool + ".in"), Pipe(spool + ".out")}),
        commands_(spool + ".in"),
        replies_(spool + ".out") {}

  std::istringstream Ask(const std::string& command) {
    commands_ << command << '\n' << std::flush;
    std::string reply;
    if (!std::getline(replies_, reply)) throw std::runtime_error(process_.Wait().err);
    return std::istringstream(reply);
  }

  int Kill() {
    process_.Signal(SIGKILL);
    return process_.Wait().exit_code;
  }

 private:
  static std::string Pipe(const std::string& path) {
    std::filesystem::remove(path);
    if (mkfifo(path.c_str(), 0600) != 0) throw std::runtime_error("cannot make " + path);
    return path;
  }

  ChildProcess process_;
  std::ofstream commands_;
  std::ifstream replies_;
};

class PartyTest : public testing::TestWithParam<uint64_t> {
 protected:
  static constexpr int kParties = 8;
  static constexpr int kBudget = 24;
  static constexpr int kSlots = 2;
  // Enough to raise an alarm several times over, if they were taken as new.
  static constexpr int kLateActions = 150;

  struct Gamer {
    std::string id;
    std::string taste = "talk";
    bool holdout = false;
    // As the game servers counted them.
    int own_objects = 0;
    int friends_objects = 0;
  };
  struct Party {
    std::array<Gamer, 4> gamers;
    int host = 0;
  };

  void SetUp() override {
    v1::PutGameRequest request;
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(
        absl::StrCat(R"(game { id: "keep" neutral_types: "move"
            action_types: ["talk", "look", "read", "fight", "craft"]
            distractions { id: "map" type: "read" } distractions { id: "rat" type: "fight" }
            distractions { id: "anvil" type: "craft" } distractions { id: "vase" type: "look" }
            rollout { holdout: 0.3 } profile { pinned: true } detector { find_unmet: false }
            bandit { per_scene: )",
                     kSlots, " per_recovery: ", kBudget, "} }"),
        &request));
    Ops<v1::PutGameResponse>("PutGame", request);
    for (int i = 0; i < kParties; ++i) {
      Party& party = parties_.emplace_back(Party{.host = i % 2});
      int seat = 0;
      for (Gamer& gamer : party.gamers) gamer.id = absl::StrCat("p", GetParam(), "-", i, seat++);
    }
    StartHost(0);
    StartHost(1);
  }

  void StartHost(int host) {
    hosts_[host].emplace(server_.grpc_address(), files_.Path(absl::StrCat("spool", host)));
  }

  template <typename Response>
  Response Ops(const std::string& method, const google::protobuf::MessageLite& request,
               const std::string& service = "OpsService") {
    Response response;
    EXPECT_EQ(ops_.Finish(ops_.Start(service, method, request), response), absl::OkStatus());
    return response;
  }

  template <typename Request>
  static Request About(const Gamer& gamer) {
    Request request;
    request.set_game("keep");
    request.set_player_id(gamer.id);
    return request;
  }

  v1::GetPlayerResponse Model(const Gamer& gamer) {
    return Ops<v1::GetPlayerResponse>("GetPlayer", About<v1::GetPlayerRequest>(gamer),
                                      "GameService");
  }

  std::string OwnFavorite(const Gamer& gamer) {
    const v1::GetPlayerResponse model = Model(gamer);
    return (gamer.holdout ? model.own() : model).favorite();
  }

  v1::ListShiftsResponse Shifts(const Gamer& gamer) {
    return Ops<v1::ListShiftsResponse>("ListShifts", About<v1::ListShiftsRequest>(gamer));
  }

  // Whether one of them has been shown distractions, and their recovery is not over.
  bool MidRecovery(const Party& party) {
    return std::ranges::any_of(party.gamers, [&](const Gamer& gamer) {
      return gamer.own_objects > 0 && Model(gamer).phase() == v1::PHASE_RECOVERING;
    });
  }

  void EnterRooms() {
    for (Party& party : parties_) {
      std::string command = absl::StrCat("enter ", random_.Below(1'000'000));
      for (const Gamer& gamer : party.gamers) {
        absl::StrAppend(&command, " ", gamer.id, " ", gamer.taste);
      }
      std::istringstream counts = hosts_[party.host]->Ask(command);
      for (Gamer& gamer : party.gamers) {
        int own = 0;
        int friends = 0;
        ASSERT_TRUE(counts >> own >> friends);
        EXPECT_LE(own + friends, kSlots);
        gamer.own_objects += own;
        gamer.friends_objects += friends;
      }
    }
  }

  void PlayRooms() {
    for (std::optional<GameServer>& host : hosts_) {
      if (!host) continue;
      host->Ask("play");
      host->Ask("flush");
    }
  }

  void PlayRounds(int rounds) {
    for (int i = 0; i < rounds; ++i) {
      EnterRooms();
      PlayRooms();
    }
  }

  // Some sessions end, and the others are left open, as when a connection drops.
  void Hop(Party& party) {
    for (const Gamer& gamer : party.gamers) {
      hosts_[party.host]->Ask(absl::StrCat("leave ", gamer.id, " ", random_.Below(2)));
    }
    hosts_[party.host]->Ask("flush");
    party.host = 1 - party.host;
  }

  // Up to two of each party tire of talking, and want something that no room offers. The last two
  // parties stay as they are, so that their holdout players see nothing.
  void ShiftTastes() {
    const std::array<std::string, 3> hidden = {"read", "fight", "craft"};
    for (int i = 0; i < kParties; ++i) {
      int shifts = i < kParties - 2 ? 2 : 0;
      for (Gamer& gamer : parties_[i].gamers) {
        gamer.holdout = Model(gamer).group() == v1::GROUP_HOLDOUT;
        if (!gamer.holdout && shifts-- > 0) gamer.taste = hidden[random_.Below(hidden.size())];
      }
    }
  }

  // Host 1 places its distractions, loses the network, plays on into its spool, and is killed. Its
  // parties move to host 0. Returns the number of events that it leaves.
  uint64_t Crash() {
    EnterRooms();
    hosts_[1]->Ask("cut");
    PlayRooms();
    for (Party& party : parties_) {
      if (std::exchange(party.host, 0) == 0) continue;
      for (const Gamer& gamer : party.gamers) {
        hosts_[1]->Ask(absl::StrCat("repeat ", gamer.id, " look ", kLateActions));
      }
    }
    uint64_t stranded = 0;
    hosts_[1]->Ask("flush") >> stranded;
    EXPECT_EQ(hosts_[1]->Kill(), 128 + SIGKILL);
    hosts_[1].reset();
    return stranded;
  }

  std::vector<Gamer> Gamers() const {
    std::vector<Gamer> all;
    for (const Party& party : parties_)
      all.insert(all.end(), party.gamers.begin(), party.gamers.end());
    return all;
  }

  // Each player's favourite and shift records.
  std::vector<std::string> Standings() {
    std::vector<std::string> standings;
    for (const Gamer& gamer : Gamers()) {
      standings.push_back(
          absl::StrCat(gamer.id, " ", OwnFavorite(gamer), " ", Shifts(gamer).ShortDebugString()));
    }
    return standings;
  }

  uint64_t StoredActions() {
    uint64_t actions = 0;
    for (const Gamer& gamer : Gamers()) actions += Model(gamer).action_count();
    return actions;
  }

  // Summaries come from checkpoints, so this waits for one that has every action.
  std::map<v1::Group, uint64_t> ReportedGroups() {
    const uint64_t actions = StoredActions();
    v1::GetSummaryRequest request;
    request.set_game("keep");
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    v1::GetSummaryResponse summary;
    while (summary.totals().actions() != actions && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      summary = Ops<v1::GetSummaryResponse>("GetSummary", request);
    }
    EXPECT_EQ(summary.totals().actions(), actions);
    std::map<v1::Group, uint64_t> players;
    for (const v1::GroupResult& group : summary.groups()) players[group.group()] = group.players();
    return players;
  }

  bots::Random random_{GetParam()};
  TempDir files_;
  ServerProcess server_;
  OpsCaller ops_{server_.grpc_address(), kPatience};
  std::array<std::optional<GameServer>, 2> hosts_;
  std::vector<Party> parties_;
};

TEST_P(PartyTest, EveryShiftedPlayerIsRecoveredThroughHopsAndACrash) {
  PlayRounds(20);
  ShiftTastes();

  // Parties hop whenever they are in mid-recovery, until enough have and one of them is on host 1.
  int hops = 0;
  bool ripe = false;
  for (int round = 0; round < 40 && !ripe; ++round) {
    PlayRounds(1);
    for (Party& party : parties_) {
      if (!MidRecovery(party)) continue;
      if (hops >= 4 && party.host == 1) {
        ripe = true;
      } else {
        Hop(party);
        ++hops;
      }
    }
  }
  ASSERT_TRUE(ripe) << "after " << hops << " hops";
  const auto stranded_parties = std::ranges::count(parties_, 1, &Party::host);
  const uint64_t stranded = Crash();
  PlayRounds(30);

  const std::vector<std::string> standings = Standings();
  const uint64_t actions = StoredActions();
  StartHost(1);
  uint64_t queued = 0;
  uint64_t restored = 0;
  ASSERT_TRUE(hosts_[1]->Ask("flush") >> queued >> restored);
  EXPECT_EQ(queued, 0);
  EXPECT_EQ(restored, stranded);
  // Each stranded player left one scene, and the rest are actions.
  EXPECT_GT(stranded, stranded_parties * 4 * kLateActions);
  EXPECT_EQ(StoredActions() - actions, stranded - stranded_parties * 4);
  EXPECT_EQ(Standings(), standings);
  for (Party& party : parties_) {
    if (random_.Below(2) == 0) Hop(party);
  }
  PlayRounds(5);
  EXPECT_EQ(Standings(), standings);

  std::map<v1::Group, uint64_t> groups;
  for (const Gamer& gamer : Gamers()) {
    SCOPED_TRACE(gamer.id + " " + Shifts(gamer).ShortDebugString());
    EXPECT_EQ(OwnFavorite(gamer), gamer.taste);
    EXPECT_LE(gamer.own_objects, gamer.holdout ? 0 : kBudget);
    const v1::ListShiftsResponse records = Shifts(gamer);
    EXPECT_EQ(records.shifts().empty(), gamer.taste == "talk");
    for (const v1::Shift& shift : records.shifts()) {
      EXPECT_NE(shift.outcome(), v1::OUTCOME_UNSPECIFIED);
    }
    ++groups[!gamer.holdout              ? v1::GROUP_TREATMENT
             : gamer.friends_objects > 0 ? v1::GROUP_EXPOSED
                                         : v1::GROUP_HOLDOUT];
  }
  EXPECT_EQ(groups.size(), 3);
  EXPECT_EQ(ReportedGroups(), groups);
}

INSTANTIATE_TEST_SUITE_P(Seeds, PartyTest, testing::Values(1, 2));

}  // namespace
}  // namespace playvane
