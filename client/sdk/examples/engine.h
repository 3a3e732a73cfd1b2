// Stands for a game's engine in frames.cc: its HTTP client, and a world with one player in it.
// The player tires of talking and wants to read, which no room offers. The game is town.json.
#pragma once

#include <chrono>
#include <iostream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "client/sdk/client.h"
#include "loopback_http.h"

namespace engine {

inline const playvane::sdk::HttpPost kPost = loopback::PostInBackground;

class World {
 public:
  // Waits for the next frame. False once the game is over.
  bool NextFrame() const {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return rooms_ < 2 * kRoomsOfEachTaste;
  }

  // True once for each room.
  bool EntersRoom() { return !std::exchange(in_room_, true); }

  // Places the distractions, and returns what the player does before leaving the room.
  std::vector<playvane::sdk::Action> Play(const std::vector<playvane::sdk::Distraction>& place) {
    const std::string wants = rooms_++ < kRoomsOfEachTaste ? "talk" : "read";
    std::vector<playvane::sdk::Action> actions(wants == "talk" ? 3 : 0, {.type = "talk"});
    for (const auto& item : place) {
      std::cout << "placed " << item.id << '\n';
      if (item.type == wants) actions.push_back({.type = wants, .distraction = item.id});
    }
    actions.push_back({.type = "move"});
    in_room_ = false;
    return actions;
  }

  static void Adapt(const std::string& favorite) {
    if (!favorite.empty()) std::cout << "favourite: " << favorite << '\n';
  }

 private:
  static constexpr int kRoomsOfEachTaste = 40;

  int rooms_ = 0;
  bool in_room_ = false;
};

}  // namespace engine
