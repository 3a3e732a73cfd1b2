#pragma once

#include "absl/status/statusor.h"
#include "playvane/v1/ops_service.pb.h"

namespace playvane {

class Engine;
class Store;

// Answers operators' questions. Thread-safe. Every call reads the database and may block.
class Queries {
 public:
  // Both must outlive this object.
  Queries(Engine& engine, Store& store) : engine_(engine), store_(store) {}

  absl::StatusOr<v1::ListGamesResponse> ListGames(const v1::ListGamesRequest& request);
  absl::StatusOr<v1::ListRevisionsResponse> ListRevisions(const v1::ListRevisionsRequest& request);
  absl::StatusOr<v1::ListPlayersResponse> ListPlayers(const v1::ListPlayersRequest& request);
  absl::StatusOr<v1::GetStylesResponse> GetStyles(const v1::GetStylesRequest& request);
  absl::StatusOr<v1::ListSessionsResponse> ListSessions(const v1::ListSessionsRequest& request);
  absl::StatusOr<v1::ListShiftsResponse> ListShifts(const v1::ListShiftsRequest& request);
  absl::StatusOr<v1::GetSessionResponse> GetSession(const v1::GetSessionRequest& request);
  absl::StatusOr<v1::GetTimelineResponse> GetTimeline(const v1::GetTimelineRequest& request);
  absl::StatusOr<v1::GetSummaryResponse> GetSummary(const v1::GetSummaryRequest& request);
  // The parts of a summary that this server holds in memory.
  absl::StatusOr<v1::GetSummaryResponse> OwnActivity(const std::string& game);
  // Gives a serialized ExportResponse.
  absl::StatusOr<std::string> Export(const v1::ExportRequest& request);
  absl::StatusOr<v1::ExportPlayerResponse> ExportPlayer(const v1::ExportPlayerRequest& request);
  // The next message of a watch, at once. It has no records if none has changed.
  absl::StatusOr<v1::WatchShiftsResponse> PollShifts(const v1::WatchShiftsRequest& request);

 private:
  Engine& engine_;
  Store& store_;
};

}  // namespace playvane
