// Flags that several commands take. Each fills in its last argument, which must outlive the
// parsing.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "CLI/App.hpp"
#include "tools/console/console.h"
#include "tools/console/typed_time.h"

namespace playvane {

inline constexpr int64_t kDefaultListLimit = 50;

// --server, and the flags for the key and TLS. The key may also come from PLAYVANE_KEY.
void AddServerFlags(CLI::App& command, Endpoint& server);
// Those, and --game.
void AddConsoleFlags(CLI::App& command, ConsoleOptions& options);
// Those, with the game as an argument too, which follows those already added. It is for commands
// that name no player, whose id could be taken for the game's.
void AddGameArgument(CLI::App& command, ConsoleOptions& options);
// --since and --until, after the span's prefix. `what` is such as "those that began".
void AddSpanFlags(CLI::App& command, const std::string& what, TypedSpan& span);
CLI::Option* AddLabelFlag(CLI::App& command, std::string& label);
// Takes "5%" or "0.05".
void AddShareFlag(CLI::App& command, const char* name, const char* help,
                  const std::function<void(double)>& take);
void AddLimitFlag(CLI::App& command, const char* help, std::optional<int64_t>& limit);

}  // namespace playvane
