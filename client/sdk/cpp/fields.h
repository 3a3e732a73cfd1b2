// The numbers of the API's fields, under the names that proto/playvane/v1 gives them. A test reads
// this file and compares it with the protos. Not part of the public API.
#pragma once

#include <cstdint>

namespace playvane::sdk::field {

struct Event {
  static constexpr uint32_t kAction = 1, kScene = 2, kEnd = 3, kPlot = 6, kOffer = 7, kStart = 8,
                            kMetric = 11, kPlayTimeMs = 4, kClientTimeMs = 5;
};

struct Action {
  static constexpr uint32_t kType = 1, kDistraction = 2, kLocation = 3, kForced = 4, kContent = 5;
};

struct Scene {
  static constexpr uint32_t kLocation = 1, kAvailable = 2, kPlaced = 3, kDecisionToken = 4,
                            kDecisionTimedOut = 5, kFailed = 6, kPlacedForOthers = 7, kContent = 9,
                            kRankToken = 10;
};

struct OfferChange {
  static constexpr uint32_t kAdd = 1, kWithdraw = 2, kPlaced = 3, kGone = 4;
};

struct Start {
  static constexpr uint32_t kLabels = 1, kTestPlayer = 2;
};

struct Metric {
  static constexpr uint32_t kName = 1, kValue = 2;
};

struct Plot {
  static constexpr uint32_t kId = 1, kManagerAction = 2, kRestart = 3, kFeatures = 4,
                            kAlternatives = 5;
};

struct Alternative {
  static constexpr uint32_t kId = 1, kFeatures = 2;
};

struct StepRequest {
  static constexpr uint32_t kGame = 1, kSessions = 2, kDecide = 3, kRank = 4, kGetPlayer = 5,
                            kManageStory = 6, kLink = 7;
};

struct StepResponse {
  static constexpr uint32_t kSessions = 1, kDecisions = 2, kRankings = 3, kPlayers = 4,
                            kStories = 5, kLinks = 6;
};

struct SessionEvents {
  static constexpr uint32_t kPlayerId = 1, kSessionId = 2, kFirstSeq = 3, kEvents = 4, kGapLost = 5,
                            kRestored = 6;
};

struct SessionAck {
  static constexpr uint32_t kNextSeq = 1, kPhase = 2, kDuplicates = 3, kRejected = 4, kWithdraw = 5,
                            kHoldout = 6, kUnknownDistractions = 7, kError = 15;
};

struct Rejection {
  static constexpr uint32_t kSeq = 1, kReason = 2;
};

struct PlayError {
  static constexpr uint32_t kCode = 1, kMessage = 2, kRetry = 3;
};

struct DecideRequest {
  static constexpr uint32_t kPlayerId = 2, kSessionId = 3, kLocation = 4, kAvailable = 5,
                            kCandidates = 6, kParty = 8, kContent = 9;
};

struct DecideResponse {
  static constexpr uint32_t kPlace = 1, kPhase = 2, kReason = 3, kWouldPlace = 5, kToken = 6,
                            kMembers = 7, kError = 15;
};

struct Distraction {
  static constexpr uint32_t kId = 1, kType = 2, kMeantFor = 6, kData = 7;
};

struct PartyMember {
  static constexpr uint32_t kPlayerId = 1, kPhase = 2, kReason = 3, kToken = 4;
};

struct RankRequest {
  static constexpr uint32_t kPlayerId = 2, kSessionId = 3, kCount = 4, kPool = 5, kCandidates = 6,
                            kLocation = 7, kAvailable = 8, kExplain = 9, kParty = 10;
};

struct RankResponse {
  static constexpr uint32_t kItems = 1, kToken = 2, kBasis = 3, kError = 15;
};

struct RankedItem {
  static constexpr uint32_t kId = 1, kScore = 2, kData = 3, kExplanation = 4;
};

struct ScoreParts {
  static constexpr uint32_t kTaste = 1, kDoubt = 2, kAppeal = 3, kFreshness = 4, kVariety = 5;
};

struct GetPlayerRequest {
  static constexpr uint32_t kPlayerId = 2;
};

struct GetPlayerResponse {
  static constexpr uint32_t kPreferences = 1, kFavorite = 2, kActionCount = 3, kPhase = 4,
                            kUncertainty = 5, kConfidence = 6, kGroup = 7, kOwn = 10, kLinked = 11,
                            kShared = 12, kError = 15;
};

struct ManageStoryRequest {
  static constexpr uint32_t kPlayerId = 2, kRestart = 3;
};

struct ManageStoryResponse {
  static constexpr uint32_t kAction = 1, kWouldAct = 2, kOpen = 5, kError = 15;
};

struct ManagerAction {
  static constexpr uint32_t kId = 1, kKind = 2, kPlotPoint = 3;
};

struct LinkPlayerRequest {
  static constexpr uint32_t kGuestId = 2, kPlayerId = 3;
};

struct LinkPlayerResponse {
  static constexpr uint32_t kModelCarried = 1, kGroup = 2, kError = 15;
};

}  // namespace playvane::sdk::field
