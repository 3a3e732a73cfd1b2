// What one record of the spool holds: a serialised IngestRequest. Not part of the public API.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/sdk/cpp/queued_event.h"

namespace playvane::sdk {

// By the player's id and the session's.
using RestoredSessions =
    std::map<std::pair<std::string, std::string>, std::shared_ptr<SessionState>>;

std::string EncodeRecord(const std::string& game, std::span<const QueuedEvent> events);
// Adds the record's events and links to `events`. False if it is malformed or another game's, in
// which case some may have been added.
bool RestoreRecord(std::string_view record, const std::string& game, RestoredSessions& sessions,
                   std::vector<QueuedEvent>& events);
// The id of the game whose record it is.
std::string RecordGame(std::string_view record);

}  // namespace playvane::sdk
