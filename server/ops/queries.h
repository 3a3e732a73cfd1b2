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

  absl::StatusOr<v1::ListSessionsResponse> ListSessions(const v1::ListSessionsRequest& request);
  absl::StatusOr<v1::GetSessionResponse> GetSession(const v1::GetSessionRequest& request);
  absl::StatusOr<v1::ListShiftsResponse> ListShifts(const v1::ListShiftsRequest& request);

 private:
  Engine& engine_;
  Store& store_;
};

}  // namespace playvane
