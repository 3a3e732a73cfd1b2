// The text that the player sees. Each screen is whole lines that fit an 80-column terminal.
#pragma once

#include <string>

#include "client/adventure/adventure.h"

namespace playvane::adventure {

// Breaks each line of `text` between words, and ends it.
std::string Wrapped(const std::string& text);

std::string RoomScreen(const Adventure& game);
// The way to each open step that the drama manager has hinted at.
std::string HintsScreen(const Adventure& game);
// The numbered things in view, and the exits.
std::string ChoicesScreen(const Adventure& game);
std::string MapScreen(const Adventure& game);
std::string QuestScreen(const Adventure& game);
std::string HelpScreen(const Content& content);
// Why the server ranks no content, and how to mend that. Empty unless it has refused to.
std::string RefusalScreen(const Adventure& game);
// What the service believes: the phase and the favourite.
std::string BeliefLine(const Adventure& game);
// BeliefLine, and a bar for each style's share.
std::string PanelScreen(const Adventure& game);

}  // namespace playvane::adventure
