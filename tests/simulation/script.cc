#include "tests/simulation/script.h"

#include <array>

#include "absl/strings/str_cat.h"

namespace playvane {
namespace {

constexpr std::array kScriptTypes = {"look", "talk", "read", "eat"};
constexpr std::array kScriptPlot = {"arrive", "search", "leave"};
constexpr int kScriptPlayers = 3;

void AddEvents(std::mt19937_64& random, const std::string& favorite, size_t count, int gap_ms,
               v1::SessionEvents& session) {
  const auto any_type = [&] { return kScriptTypes.at(random() % kScriptTypes.size()); };
  size_t plot = 0;
  for (size_t i = 0; i < count; ++i) {
    v1::Event& event = *session.add_events();
    // No two events of a session are equal, so one that is doubled or misplaced shows.
    event.set_play_time_ms(int64_t{gap_ms} * session.events_size());
    const size_t roll = random() % 100;
    if (roll < 7) {
      v1::Scene& scene = *event.mutable_scene();
      scene.set_location(absl::StrCat("room-", random() % 6));
      for (const char* type : kScriptTypes) scene.add_available(type);
      scene.add_placed(absl::StrCat(any_type(), "-lure"));
    } else if (roll < 13) {
      event.mutable_plot()->set_id(kScriptPlot.at(plot++ % kScriptPlot.size()));
    } else if (roll < 14) {
      event.mutable_offer()->add_gone(absl::StrCat(any_type(), "-lure"));
    } else if (roll < 15) {
      (*event.mutable_start()->mutable_labels())["build"] = any_type();
    } else if (roll < 20) {
      event.mutable_action()->set_type(any_type());
      event.mutable_action()->set_forced(roll == 19);
    } else {
      event.mutable_action()->set_type(favorite);
      if (roll < 30) event.mutable_action()->set_distraction(favorite + "-lure");
    }
  }
}

}  // namespace

v1::Game ScriptedGame(int edits) {
  v1::Game game;
  game.set_id(kSimulatedGame);
  for (size_t i = edits % 2; i < kScriptTypes.size(); ++i) {
    const std::string type = kScriptTypes.at((i + edits) % kScriptTypes.size());
    game.add_action_types(type);
    v1::Distraction& distraction = *game.add_distractions();
    distraction.set_id(type + "-lure");
    distraction.set_type(type);
  }
  for (const char* id : kScriptPlot) game.mutable_story()->add_plot_points()->set_id(id);
  game.mutable_story()->mutable_plot_points()->rbegin()->set_ending(true);
  return game;
}

std::vector<v1::SessionEvents> ScriptedSessions(std::mt19937_64& random) {
  std::vector<v1::SessionEvents> sessions;
  for (int player = 0; player < kScriptPlayers; ++player) {
    const std::string id = absl::StrCat("<player ", player, ">");
    for (const size_t least : {90, 20}) {
      v1::SessionEvents& session = sessions.emplace_back();
      session.set_player_id(id);
      // A search for the player's id then finds their sessions' ids too.
      session.set_session_id(absl::StrCat(id, sessions.size()));
      const std::string favorite = kScriptTypes.at(random() % kScriptTypes.size());
      // The first player's play is real-time.
      AddEvents(random, favorite, least + random() % 30, player == 0 ? 200 : 2'000, session);
      if (random() % 3 != 0) session.add_events()->mutable_end();
    }
  }
  return sessions;
}

}  // namespace playvane
