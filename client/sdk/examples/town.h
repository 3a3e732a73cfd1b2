// A player tires of talking and wants to read, which no room offers. Playvane finds that out.
// The game is town.json. A real game calls Poll once a frame, where this waits for each answer.
#pragma once

#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include "client/sdk/client.h"

namespace town {

inline void PlayRoom(playvane::sdk::Client& client, const playvane::sdk::Session& session,
                     const std::string& wants, const playvane::sdk::Decision& decision) {
  for (const auto& item : decision.place) std::cout << "placed " << item.id << '\n';
  client.TrackScene(session, decision.SceneFor(session.player_id()));
  for (const auto& item : decision.place) {
    if (item.type != wants) continue;
    client.TrackAction(session, {.type = wants, .distraction = item.id});
    client.TrackMetric(session, {.name = "coins", .value = 5});
  }
  for (int i = 0; wants == "talk" && i < 3; ++i) client.TrackAction(session, {.type = "talk"});
  client.TrackAction(session, {.type = "move"});
}

// Returns the first updates that hold an answer, which may be a fallback.
inline playvane::sdk::Updates AwaitAnswer(playvane::sdk::Client& client) {
  while (true) {
    playvane::sdk::Updates updates = client.Poll(std::chrono::seconds(1));
    for (const auto& problem : updates.problems) std::cerr << problem.message << '\n';
    if (!updates.decisions.empty() || !updates.players.empty()) return updates;
  }
}

// Plays with one taste and then another. False if events were left unsent.
inline bool Play(playvane::sdk::Client& client, const std::string& player_id) {
  const playvane::sdk::Session session = client.StartSession(player_id);
  for (const char* wants : {"talk", "read"}) {
    for (int room = 0; room < 40; ++room) {
      client.Decide(session, "", {"look", "talk", "move"});
      PlayRoom(client, session, wants, AwaitAnswer(client).decisions.front());
    }
    client.GetPlayer(player_id);
    std::cout << "favourite: " << AwaitAnswer(client).players.front().favorite << '\n';
  }
  client.EndSession(session);
  return client.Shutdown(std::chrono::seconds(5));
}

}  // namespace town
