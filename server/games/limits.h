// Every limit on what callers send, with its reason.
#pragma once

#include <cstddef>
#include <cstdint>

namespace playvane::limits {

// gRPC's own default, so that clients in every language agree with the server.
inline constexpr size_t kRequestBytes = size_t{4} << 20;
// Bounds how long one request can occupy a thread. An entry without events counts as one.
inline constexpr size_t kEventsPerRequest = 50'000;
// Ids, types and locations. Several times a UUID or a platform's account id.
inline constexpr size_t kNameBytes = 256;
// Names in one scene's `available` or `placed`.
inline constexpr size_t kNamesPerScene = 256;
// Lists and tallies are kept for each of a session's labels.
inline constexpr size_t kLabels = 8;
// Players in one decision: a raid.
inline constexpr size_t kParty = 64;
// The largest integer that every JSON parser keeps exact.
inline constexpr uint64_t kSeq = uint64_t{1} << 53;
// Definitions are held in memory.
inline constexpr size_t kGames = 1'000;
inline constexpr size_t kNeutralTypes = 1'000;
inline constexpr size_t kDistractions = 10'000;
inline constexpr size_t kContent = 10'000;
// An item's or a distraction's `data`: room for a little JSON.
inline constexpr size_t kDataBytes = size_t{4} << 10;
// Items in one ranking: several screens of a shop.
inline constexpr uint32_t kRankedItems = 100;
// Names in one distraction's `only_in` or `never_in`.
inline constexpr size_t kLocationsPerDistraction = 1'000;
// The drama manager weighs each of them at every plot point.
inline constexpr size_t kManagerActions = 256;
// Points in a profile's curve of false alarms. A fit makes about thirty.
inline constexpr size_t kAlarmRates = 100;
// Each action is weighed in every style of the profile. A fit makes eight at most.
inline constexpr size_t kStyles = 16;
// Each player holds the windows in memory.
inline constexpr uint32_t kWindowActions = 1'000;
// Distinct names of one kind, such as locations or labels, that a game's vocabulary learns from
// events. No group of look-alikes gets more than half of what the others leave: see name_room.h.
inline constexpr size_t kNamesOfAKind = 100'000;
// The same for metrics, each of which every player and every summary may hold.
inline constexpr size_t kMetricNames = 200;
// A metric's value, either way. A double holds whole numbers exactly up to nine times this.
inline constexpr double kMetricValue = 1e15;
// Every definition that is stored carries the list of the game's latest experiments.
inline constexpr int kExperiments = 1'000;
// Guests linked to one account: a new device or browser each week for years. An export or a
// deletion visits them all.
inline constexpr size_t kGuestsPerAccount = 256;
// Days in one summary's list: three years.
inline constexpr size_t kDaysPerSummary = 1'100;
// Other names for types, from renames and slips.
inline constexpr size_t kTypeAliases = 1'000;
// Unmapped types in a reply of GetGame.
inline constexpr size_t kUnmappedTypes = 1'000;
// Opening one more expires the player's least recently used session, which can still resume.
inline constexpr size_t kLiveSessionsPerPlayer = 16;
// Memory of the Ingest calls that are accepted and not yet answered. Past this, they are shed.
inline constexpr size_t kQueuedBytes = size_t{128} << 20;
// One game's part of that, so that a flood leaves room for the others.
inline constexpr size_t kQueuedBytesPerGame = size_t{32} << 20;
// A game with less than this queued is not what overloads the server, and is never shed.
inline constexpr size_t kLightGameBytes = size_t{256} << 10;
// What a call holds besides its request.
inline constexpr size_t kCallBytes = size_t{2} << 10;
// One game's calls that wait for a thread. Past this, they are shed.
inline constexpr size_t kWaitingCallsPerGame = 20'000;
// A slow detector's backlog, for each game: minutes of work, and a small part of kQueuedBytes.
inline constexpr size_t kSlowQueuedBytes = size_t{8} << 20;
// A timeline applies this many of a session's latest events again, which takes under a second.
inline constexpr uint64_t kTimelineEvents = 1'000'000;
// Earlier events from which a model is worked out, for a timeline or after an upgrade. The model
// has all but forgotten what came before them.
inline constexpr uint64_t kLeadInEvents = 4'000;
// Rows in one page of a list.
inline constexpr int kPageSize = 1'000;
// Rows that one call reads to filter, sort or count a list in a way that no index serves, which
// takes about half a second. Up to this many players, every count of players is exact.
inline constexpr size_t kScannedRows = 50'000;
// Beyond that, styles are counted among this many players, which is within a percentage point.
inline constexpr size_t kSampledPlayers = 10'000;
// A reply takes no further row once it is this large. gRPC clients refuse one over 4 MiB.
inline constexpr size_t kReplyBytes = size_t{2} << 20;

}  // namespace playvane::limits
