// A server with a game called "g", and the command line aimed at it.
#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/replay/ops_caller.h"
#include "gmock/gmock.h"
#include "playvane/v1/ops_service.pb.h"
#include "tests/harness/child_process.h"
#include "tests/harness/test_server.h"

namespace playvane {

inline constexpr std::chrono::seconds kConsolePatience(60);

class ConsoleTest : public testing::Test {
 protected:
  void Define(const std::string& game, const std::string& more = "") {
    const std::string text = absl::StrCat("id: '", game, R"(' action_types: ['talk', 'read']
        distractions { id: 'book' type: 'read' } distractions { id: 'bard' type: 'talk' })",
                                          more);
    Out({"game", "put", files_.Write("game.txtpb", text)});
  }

  ProcessResult Try(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--server", server_.grpc_address()});
    return RunPlayvane(arguments);
  }

  std::string Out(const std::vector<std::string>& arguments) {
    const ProcessResult result = Try(arguments);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    return result.out;
  }

  // Lists and exports read checkpoints, and a clean stop writes one.
  void Checkpoint() {
    server_.Stop();
    server_.Start();
  }

  void Send(const std::string& player, const std::string& session,
            const std::vector<v1::Event>& events, uint64_t skipped = 0) {
    uint64_t& sent = sent_[{player, session}];
    v1::IngestRequest request;
    request.set_game("g");
    v1::SessionEvents& entry = *request.add_sessions();
    entry.set_player_id(player);
    entry.set_session_id(session);
    entry.set_first_seq(sent + skipped + 1);
    entry.set_gap_lost(skipped > 0);
    entry.mutable_events()->Add(events.begin(), events.end());
    sent += skipped + events.size();
    v1::IngestResponse response;
    OpsCaller ops(server_.grpc_address(), kConsolePatience);
    ASSERT_EQ(ops.Finish(ops.Start("GameService", "Ingest", request), response), absl::OkStatus());
  }

  // Scenes with one action each.
  static std::vector<v1::Event> Turns(const std::string& type, size_t count) {
    std::vector<v1::Event> events(2 * count);
    for (size_t i = 0; i < count; ++i) {
      v1::Scene& scene = *events[2 * i].mutable_scene();
      scene.set_location("@hall ");
      for (const char* offered : {"talk", "read"}) scene.add_available(offered);
      v1::Event& action = events[2 * i + 1];
      action.mutable_action()->set_type(type);
      action.set_play_time_ms(5000 * i);  // Slow enough for each action to be a choice.
      action.set_client_time_ms(-5);
      if (i % 10 != 9) continue;
      scene.add_placed("book");
      if (type == "read") action.mutable_action()->set_distraction("book");
    }
    return events;
  }

  // Two sessions that interleave, with a shift, a rejection, a gap and an end.
  void Play(const std::string& player) {
    Send(player, "007", Turns("talk", 50));
    Send(player, "z", Turns("talk", 100));
    Send(player, "z", {v1::Event()});
    Send(player, "z", Turns("read", 60), /*skipped=*/3);
    v1::Event end;
    end.mutable_end();
    end.set_play_time_ms(9000);
    Send(player, "007", {end});
  }

  // A session's events and its player's model, without what depends on the server.
  std::string Held(const std::string& game, const std::string& player, const std::string& session) {
    OpsCaller ops(server_.grpc_address(), kConsolePatience);
    v1::GetSessionRequest request;
    request.set_game(game);
    request.set_player_id(player);
    request.set_session_id(session);
    request.set_page_size(1000);
    v1::GetSessionResponse stored;
    EXPECT_EQ(ops.Call("GetSession", request, stored), absl::OkStatus());
    v1::GetPlayerRequest who;
    who.set_game(game);
    who.set_player_id(player);
    v1::GetPlayerResponse model;
    EXPECT_EQ(ops.Finish(ops.Start("GameService", "GetPlayer", who), model), absl::OkStatus());
    std::string text = model.DebugString();
    for (v1::StoredEvent& event : *stored.mutable_events()) {
      event.clear_receive_time();
      text += event.ShortDebugString() + "\n";
    }
    return text;
  }

  // Stops the server's clock at this time, or lets it run with an empty one.
  void SetClock(const std::string& text) {
    absl::Time time = absl::UnixEpoch();
    ASSERT_TRUE(text.empty() || absl::ParseTime(absl::RFC3339_full, text, &time, nullptr));
    clock_ms_ = absl::ToUnixMillis(time);
  }

  std::atomic<int64_t> clock_ms_ = 0;
  TestServer server_{[this] {
    ServerOptions options{.engine = {.background_fits = false}};
    options.engine.clock = [this] {
      return clock_ms_ == 0 ? absl::Now() : absl::FromUnixMillis(clock_ms_);
    };
    return options;
  }()};
  TempDir files_;
  std::map<std::pair<std::string, std::string>, uint64_t> sent_;
};

}  // namespace playvane
