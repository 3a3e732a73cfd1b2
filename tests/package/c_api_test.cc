// This program links Protobuf and its own copy of Playvane's messages, beside libplayvane.so.
#include <playvane.h>

#include <array>
#include <memory>

#include "gmock/gmock.h"
#include "playvane/v1/game_service.pb.h"
#include "tests/harness/server_process.h"
#include "tools/process/temp_dir.h"

namespace playvane {
namespace {

using CClient = std::unique_ptr<playvane_client, decltype(&playvane_client_free)>;
using CSession = std::unique_ptr<playvane_session, decltype(&playvane_session_free)>;
using CUpdates = std::unique_ptr<playvane_updates, decltype(&playvane_updates_free)>;

TEST(CApiTest, NamesMissingArguments) {
  EXPECT_EQ(playvane_client_new(nullptr), nullptr);
  EXPECT_STREQ(playvane_last_error(), "options is NULL");
  const playvane_options options = {.game = "town"};
  EXPECT_EQ(playvane_client_new(&options), nullptr);
  EXPECT_STREQ(playvane_last_error(), "options.server is required");
  EXPECT_EQ(playvane_poll(nullptr, 0), nullptr);
  EXPECT_STREQ(playvane_last_error(), "client is NULL");
}

TEST(CApiTest, TakesAListOfServersAndNamesAFaultyItem) {
  const ServerProcess server;
  const std::string faulty = server.grpc_address() + ", no-port";
  playvane_options options = {
      .server = faulty.c_str(), .game = "undefined", .answer_timeout_ms = 60'000};
  EXPECT_EQ(playvane_client_new(&options), nullptr);
  EXPECT_STREQ(playvane_last_error(), R"(server address 2 of 2 is not HOST:PORT: "no-port")");

  const std::string list = server.grpc_address() + " , " + server.grpc_address();
  options.server = list.c_str();
  const CClient client(playvane_client_new(&options), playvane_client_free);
  playvane_get_player(client.get(), "p1");
  const CUpdates answer(playvane_poll(client.get(), 60'000), playvane_updates_free);
  ASSERT_EQ(answer->player_count, 1);
  EXPECT_THAT(answer->players[0].error, testing::HasSubstr("undefined"));
}

TEST(CApiTest, TakesAKeyAndReplacesIt) {
  const TempDir files;
  const std::string key(48, 'k');
  const ServerProcess server({"--admin-key-file", files.Write("key", key)});
  const playvane_options options = {
      .server = server.grpc_address().c_str(), .game = "undefined", .answer_timeout_ms = 60'000};
  const playvane_access access = {.key = "not a key"};
  const CClient client(playvane_client_new_with_access(&options, &access), playvane_client_free);
  const auto error = [&] {
    playvane_get_player(client.get(), "p1");
    const CUpdates answer(playvane_poll(client.get(), 60'000), playvane_updates_free);
    return std::string(answer->player_count == 1 ? answer->players[0].error : "");
  };
  EXPECT_THAT(error(), testing::HasSubstr("the key was not sent"));
  ASSERT_TRUE(playvane_set_key(client.get(), key.c_str()));
  EXPECT_THAT(error(), testing::HasSubstr("undefined"));
}

TEST(CApiTest, KeepsEventsUntilTheirGameIsDefined) {
  const TempDir files;
  const ServerProcess server;
  const std::string& address = server.grpc_address();
  const playvane_options options = {.server = address.c_str(), .game = "late"};
  const CClient client(playvane_client_new(&options), playvane_client_free);
  const CSession session(playvane_session_new(client.get(), "p1", "s1"), playvane_session_free);
  const playvane_action talk = {.type = "talk"};
  ASSERT_TRUE(playvane_track_action(client.get(), session.get(), &talk));
  const CUpdates complaint(playvane_poll(client.get(), 60'000), playvane_updates_free);
  ASSERT_EQ(complaint->problem_count, 1);
  EXPECT_EQ(complaint->problems[0].kind, PLAYVANE_PROBLEM_RETRYING);
  EXPECT_THAT(complaint->problems[0].message, testing::HasSubstr("late"));

  const std::string game = files.Write("late.txtpb", "id: 'late' action_types: ['talk', 'read']");
  ASSERT_EQ(RunPlayvane({"game", "put", game, "--server", address}).exit_code, 0);
  ASSERT_TRUE(playvane_flush(client.get(), 60'000));
  playvane_stats stats = {};
  ASSERT_TRUE(playvane_get_stats(client.get(), &stats));
  EXPECT_EQ(stats.accepted, 1);
}

TEST(CApiTest, WorksInAHostThatUsesTheSameMessages) {
  v1::Action own;
  own.set_type("talk");
  EXPECT_EQ(own.DebugString(), "type: \"talk\"\n");

  const ServerProcess server;
  const std::string& address = server.grpc_address();
  const playvane_options options = {
      .server = address.c_str(), .game = "undefined", .answer_timeout_ms = 60'000};
  const CClient client(playvane_client_new(&options), playvane_client_free);
  const CSession session(playvane_session_new(client.get(), "p1", "s1"), playvane_session_free);
  EXPECT_STREQ(playvane_session_id(session.get()), "s1");

  const uint64_t request = playvane_decide(client.get(), session.get(), nullptr, {}, nullptr);
  const CUpdates answer(playvane_poll(client.get(), 60'000), playvane_updates_free);
  ASSERT_EQ(answer->decision_count, 1);
  EXPECT_EQ(answer->decisions[0].request, request);
  EXPECT_EQ(answer->decisions[0].place_count, 0);
  EXPECT_THAT(answer->decisions[0].error, testing::HasSubstr("undefined"));

  const playvane_action not_utf8 = {.type = "\xff"};
  EXPECT_FALSE(playvane_track_action(client.get(), session.get(), &not_utf8));
  const CUpdates complaint(playvane_poll(client.get(), 60'000), playvane_updates_free);
  ASSERT_EQ(complaint->problem_count, 1);
  EXPECT_EQ(complaint->problems[0].kind, PLAYVANE_PROBLEM_DROPPED);

  // The length is beyond any vector, so the standard library throws.
  const playvane_scene huge = {.available = {&not_utf8.type, SIZE_MAX}};
  EXPECT_FALSE(playvane_track_scene(client.get(), session.get(), &huge));

  playvane_stats stats = {};
  ASSERT_TRUE(playvane_get_stats(client.get(), &stats));
  EXPECT_EQ(stats.dropped, 1);
}

TEST(CApiTest, ReportsAndManagesAStory) {
  const ServerProcess server;
  const TempDir files;
  const std::string& address = server.grpc_address();
  const std::string game = files.Write("game.txtpb", R"(id: "g" action_types: ["a", "b"] story {
      plot_points { id: "arrive" } plot_points { id: "stay" after_all: "arrive" ending: true }
      plot_points { id: "leave" after_all: "arrive" ending: true }
      own_features: "tension"
      weights { key: "tension" value: 0 } weights { key: "manipulativity" value: 1 }
      manager_actions { id: "push" kind: MANAGER_ACTION_KIND_CAUSE plot_point: "stay"
                        manipulativity: 1 } })");
  ASSERT_EQ(RunPlayvane({"game", "put", game, "--server", address}).exit_code, 0);
  const playvane_options options = {
      .server = address.c_str(), .game = "g", .answer_timeout_ms = 60'000};
  const CClient client(playvane_client_new(&options), playvane_client_free);
  const playvane_feature tension = {"tension", 0.5};
  const playvane_plot plot = {.id = "arrive", .features = {&tension, 1}};
  int actions = 0;
  for (int player = 0; player < 20; ++player) {
    const CSession session(playvane_session_new(client.get(), std::to_string(player).c_str(), "s"),
                           playvane_session_free);
    ASSERT_TRUE(playvane_track_plot(client.get(), session.get(), &plot));
    const uint64_t request = playvane_manage_story(client.get(), session.get(), false);
    const CUpdates answer(playvane_poll(client.get(), 60'000), playvane_updates_free);
    ASSERT_EQ(answer->story_decision_count, 1);
    const playvane_story_decision& decision = answer->story_decisions[0];
    EXPECT_EQ(decision.request, request);
    EXPECT_THAT(
        std::vector<std::string>(decision.open.items, decision.open.items + decision.open.count),
        testing::UnorderedElementsAre("stay", "leave"))
        << decision.error;
    EXPECT_EQ(decision.would_act, nullptr);
    if (decision.action == nullptr) continue;
    ++actions;
    EXPECT_STREQ(decision.action->id, "push");
    EXPECT_EQ(decision.action->kind, PLAYVANE_MANAGER_ACTION_CAUSE);
  }
  EXPECT_GT(actions, 0);

  const CSession session(playvane_session_new(client.get(), "p", "s"), playvane_session_free);
  const playvane_plot broken = {.id = "arrive", .alternative_count = 1};
  EXPECT_FALSE(playvane_track_plot(client.get(), session.get(), &broken));
  EXPECT_STREQ(playvane_last_error(), "alternatives is NULL");
}

TEST(CApiTest, DecidesForAPartyEchoesAndHearsOfWithdrawals) {
  const ServerProcess server;
  const TempDir files;
  const std::string& address = server.grpc_address();
  const std::string game = files.Write("game.txtpb", R"(id: "g" action_types: ["a", "b"]
      distractions { id: "x" type: "a" disabled: true }
      distractions { id: "y" type: "b" disabled: true })");
  ASSERT_EQ(RunPlayvane({"game", "put", game, "--server", address}).exit_code, 0);
  const playvane_options options = {
      .server = address.c_str(), .game = "g", .answer_timeout_ms = 60'000};
  const CClient client(playvane_client_new(&options), playvane_client_free);
  const playvane_label build = {"build", "7"};
  const playvane_session_options start = {"s", &build, 1, true};
  const CSession session(playvane_session_new_with(client.get(), "p", &start),
                         playvane_session_free);
  const playvane_action ambush = {.type = "a"};
  ASSERT_TRUE(playvane_track_forced_action(client.get(), session.get(), &ambush));

  const char* stranger = "q";
  playvane_decide_for_party(client.get(), session.get(), {&stranger, 1}, "hall", {}, nullptr);
  const CUpdates answer(playvane_poll(client.get(), 60'000), playvane_updates_free);
  ASSERT_EQ(answer->decision_count, 1);
  const playvane_decision_detail& detail = answer->decision_details[0];
  ASSERT_EQ(detail.member_count, 2);
  EXPECT_EQ(detail.members[1].reason, PLAYVANE_REASON_UNKNOWN_PLAYER);
  playvane_member member = detail.members[0];
  EXPECT_EQ(member.reason, PLAYVANE_REASON_NOT_RECOVERING);
  EXPECT_STREQ(member.scene.location, "hall");
  EXPECT_STRNE(member.echo.decision_token, "");

  // Of the two, only the one that appeared has to be withdrawn.
  const char* x = "x";
  const char* y = "y";
  member.scene.placed = member.echo.failed = {&x, 1};
  const playvane_offer offer = {.placed = {&y, 1}};
  ASSERT_TRUE(
      playvane_track_echoed_scene(client.get(), session.get(), &member.scene, &member.echo));
  ASSERT_TRUE(playvane_track_offer(client.get(), session.get(), &offer));
  ASSERT_TRUE(playvane_flush(client.get(), 60'000));
  const CUpdates news(playvane_poll(client.get(), 0), playvane_updates_free);
  EXPECT_EQ(news->problem_count, 0);
  ASSERT_EQ(news->withdrawal_count, 1);
  EXPECT_STREQ(news->withdrawals[0].session_id, "s");
  EXPECT_STREQ(news->withdrawals[0].distraction, "y");
}

TEST(CApiTest, RanksDecidesAndReportsContent) {
  const ServerProcess server;
  const TempDir files;
  const std::string& address = server.grpc_address();
  const std::string game = files.Write("game.txtpb", R"(id: "g" action_types: ["a", "b", "c"]
      neutral_types: "move" distractions { id: "x" type: "c" data: "Props/X" }
      content { id: "quest" types { key: "b" value: 1 } pool: "quests" data: "Quests/B" }
      content { id: "other" types { key: "a" value: 1 } })");
  ASSERT_EQ(RunPlayvane({"game", "put", game, "--server", address}).exit_code, 0);
  const playvane_options options = {
      .server = address.c_str(), .game = "g", .answer_timeout_ms = 60'000};
  const CClient client(playvane_client_new(&options), playvane_client_free);
  const CSession session(playvane_session_new(client.get(), "p", "s"), playvane_session_free);
  const auto await = [&](size_t playvane_updates::*count) {
    while (true) {
      CUpdates updates(playvane_poll(client.get(), 60'000), playvane_updates_free);
      if ((*updates).*count > 0) return updates;
    }
  };
  const playvane_action liked = {.type = "a"};
  for (int i = 0; i < 40; ++i) playvane_track_action(client.get(), session.get(), &liked);

  const std::array<const char*, 2> offer = {"a", "move"};
  playvane_rank_options ask = {
      .pool = "quests", .location = "hall", .available = {offer.data(), 2}, .explain = true};
  const uint64_t request = playvane_rank(client.get(), session.get(), &ask);
  const CUpdates ranked = await(&playvane_updates::ranking_count);
  const playvane_ranking& ranking = ranked->rankings[0];
  EXPECT_EQ(ranking.request, request);
  EXPECT_EQ(ranking.basis, PLAYVANE_RANK_BASIS_PLAYER);
  ASSERT_EQ(ranking.item_count, 1);
  EXPECT_STREQ(ranking.items[0].data, "Quests/B");
  ASSERT_NE(ranking.items[0].explanation, nullptr);
  EXPECT_GT(ranking.items[0].explanation->taste, 0);

  // The player walks past everything until they are probed.
  std::string placed;
  for (int room = 0; room < 100 && placed.empty(); ++room) {
    playvane_decide_for_scene(client.get(), session.get(), &ranking.scene, &ranking.shown, nullptr,
                              nullptr);
    const CUpdates decided = await(&playvane_updates::decision_count);
    const playvane_member& member = decided->decision_details[0].members[0];
    const playvane_decision_content& content = decided->decision_contents[0];
    ASSERT_EQ(content.data.count, decided->decisions[0].place_count);
    if (content.data.count > 0) placed = content.data.items[0];
    ASSERT_TRUE(playvane_track_content_scene(client.get(), session.get(), &member.scene,
                                             &content.shown, &member.echo));
    const playvane_action move = {.type = "move"};
    playvane_track_action(client.get(), session.get(), &move);
  }
  EXPECT_EQ(placed, "Props/X");
  ASSERT_TRUE(playvane_track_content_scene(client.get(), session.get(), &ranking.scene,
                                           &ranking.shown, nullptr));
  const playvane_action taking = {.type = "b"};
  ASSERT_TRUE(playvane_track_content_action(client.get(), session.get(), &taking, "quest", false));
  ASSERT_TRUE(playvane_flush(client.get(), 60'000));
  const std::string stored =
      RunPlayvane({"export", "events", "--format", "jsonl", "--server", address}).out;
  EXPECT_THAT(stored, testing::HasSubstr(R"("content":"quest")"));
  EXPECT_THAT(stored, testing::HasSubstr(R"("content":["quest"],"decision_token")"));
  EXPECT_THAT(stored, testing::HasSubstr(ranking.shown.rank_token));

  playvane_rank(client.get(), session.get(), nullptr);
  EXPECT_EQ(await(&playvane_updates::ranking_count)->rankings[0].item_count, 2);
  ask.pool = "mistyped";
  playvane_rank(client.get(), session.get(), &ask);
  EXPECT_TRUE(await(&playvane_updates::ranking_count)->rankings[0].refused);
}

TEST(CApiTest, TracksAMetricLinksAGuestAndShowsTheGroup) {
  const TempDir files;
  const ServerProcess server;
  const std::string& address = server.grpc_address();
  const std::string game =
      files.Write("g.txtpb", "id: 'g' action_types: ['a', 'b'] rollout { holdout: 1 }");
  ASSERT_EQ(RunPlayvane({"game", "put", game, "--server", address}).exit_code, 0);
  const playvane_options options = {
      .server = address.c_str(), .game = "g", .answer_timeout_ms = 60'000};
  const CClient client(playvane_client_new(&options), playvane_client_free);
  const CSession guest(playvane_session_new(client.get(), "guest", "s"), playvane_session_free);
  const playvane_metric metric = {.name = "revenue", .value = 4.99};
  ASSERT_TRUE(playvane_track_metric(client.get(), guest.get(), &metric));
  EXPECT_FALSE(playvane_track_metric(client.get(), guest.get(), nullptr));
  const playvane_action action = {.type = "b"};
  ASSERT_TRUE(playvane_track_action(client.get(), guest.get(), &action));
  const uint64_t request = playvane_link_player(client.get(), "guest", "account");
  playvane_link_player(client.get(), "stranger", "account");
  ASSERT_TRUE(playvane_flush(client.get(), 60'000));

  const CUpdates linked(playvane_poll(client.get(), 0), playvane_updates_free);
  ASSERT_EQ(linked->link_count, 2);
  using testing::StrEq;
  EXPECT_THAT(linked->links[0], testing::FieldsAre(request, StrEq("guest"), StrEq("account"), true,
                                                   PLAYVANE_GROUP_HOLDOUT, StrEq(""), false));
  EXPECT_TRUE(linked->links[1].refused);
  playvane_get_player(client.get(), "account");
  const CUpdates answer(playvane_poll(client.get(), 60'000), playvane_updates_free);
  ASSERT_EQ(answer->player_count, 1);
  EXPECT_THAT(answer->player_details[0],
              testing::FieldsAre(PLAYVANE_GROUP_HOLDOUT, true, false, false));
  EXPECT_THAT(RunPlayvane({"export", "events", "--format", "jsonl", "--server", address}).out,
              testing::HasSubstr(R"({"metric":{"name":"revenue","value":4.99}})"));
}

// Programs built with the first header read these fields where they were then.
static_assert(offsetof(playvane_updates, problem_count) == 7 * sizeof(void*));
static_assert(offsetof(playvane_updates, story_decision_count) == 9 * sizeof(void*));
static_assert(offsetof(playvane_updates, withdrawal_count) == 12 * sizeof(void*));
static_assert(offsetof(playvane_updates, ranking_count) == 15 * sizeof(void*));
static_assert(sizeof(playvane_player) == 24 + 6 * sizeof(void*));
static_assert(sizeof(playvane_decision_detail) == 3 * sizeof(void*));
static_assert(sizeof(playvane_echo) == 6 * sizeof(void*));
static_assert(sizeof(playvane_action) == 5 * sizeof(void*));
static_assert(sizeof(playvane_scene) == 7 * sizeof(void*));
static_assert(sizeof(playvane_distraction) == 2 * sizeof(void*));
static_assert(sizeof(playvane_decision) == 16 + 5 * sizeof(void*));

}  // namespace
}  // namespace playvane
