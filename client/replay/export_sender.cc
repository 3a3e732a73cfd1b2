#include "client/replay/export_sender.h"

#include <algorithm>
#include <chrono>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/replay/printable.h"
#include "playvane/v1/game_service.pb.h"

namespace playvane {
namespace {

// Both are well inside the API's limits on a request.
constexpr size_t kExportBatchRows = 1000;
constexpr size_t kExportBatchBytes = size_t{1} << 20;
constexpr size_t kExportProblemsKept = 10;

// Moves rows from the front of `events` into one request. Only true events share an entry.
v1::IngestRequest TakeExportBatch(std::span<const ExportedEvent>& events,
                                  const ReplayOptions& options) {
  v1::IngestRequest request;
  request.set_game(options.game);
  v1::SessionEvents* entry = nullptr;
  size_t taken = 0;
  for (size_t bytes = 0;
       taken < std::min(events.size(), kExportBatchRows) && bytes < kExportBatchBytes; ++taken) {
    const ExportedEvent& event = events[taken];
    const ExportedEvent* last = taken == 0 ? nullptr : &events[taken - 1];
    if (last == nullptr || last->wire.empty() || event.wire.empty() || event.seq != last->seq + 1 ||
        event.session_id != last->session_id || event.player_id != last->player_id) {
      entry = request.add_sessions();
      entry->set_player_id(event.player_id);
      entry->set_session_id(options.session_prefix + event.session_id);
      entry->set_first_seq(event.seq + event.lost);
      entry->set_gap_lost(event.lost > 0);
    }
    // An event that was rejected is sent empty, so that it is rejected again and keeps its number.
    if (event.lost == 0) entry->add_events()->ParseFromString(event.wire);
    bytes += event.wire.size() + event.player_id.size() + entry->session_id().size();
  }
  events = events.subspan(taken);
  return request;
}

absl::Status CountExportAck(const v1::SessionEvents& entry, const v1::SessionAck& ack,
                            DriveResult& sent) {
  if (entry.events().empty() || entry.events(0).kind_case() == v1::Event::KIND_NOT_SET) {
    return absl::OkStatus();
  }
  if (ack.next_seq() != 0 && ack.next_seq() < entry.first_seq()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "session ", Quoted(entry.session_id()), " of player ", Quoted(entry.player_id()),
        " goes on from event ", entry.first_seq(), ", and the server expects event ",
        ack.next_seq(), "; replay the earlier exports first"));
  }
  const uint64_t rejected = ack.next_seq() == 0 ? entry.events_size() : ack.rejected_size();
  sent.events.rejected += rejected;
  sent.events.duplicates += ack.duplicates();
  sent.events.accepted += entry.events_size() - rejected - ack.duplicates();
  for (const v1::Rejection& rejection : ack.rejected()) {
    if (sent.problems.size() == kExportProblemsKept) break;
    sent.problems.push_back({sdk::Problem::Kind::kRejected, rejection.reason(),
                             rejection.seq() == 0 ? rejected : 1, entry.player_id(),
                             entry.session_id(), rejection.seq()});
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SendExport(std::span<const ExportedEvent> events, const ReplayOptions& options,
                        OpsCaller& ops, ReplayResult& result) {
  std::set<std::pair<std::string_view, std::string_view>> sessions;
  for (const ExportedEvent& event : events) sessions.emplace(event.player_id, event.session_id);
  result.sessions = sessions.size();

  const auto start = std::chrono::steady_clock::now();
  while (!events.empty()) {
    result.sent.interrupted = options.interrupted != nullptr && *options.interrupted;
    if (result.sent.interrupted) break;
    const v1::IngestRequest request = TakeExportBatch(events, options);
    v1::IngestResponse response;
    absl::Status status = ops.Finish(ops.Start("GameService", "Ingest", request), response);
    if (!status.ok()) {
      return {status.code(),
              absl::StrCat(status.message(), "; run the same command again to finish")};
    }
    for (int i = 0; i < std::min(request.sessions_size(), response.sessions_size()); ++i) {
      status.Update(CountExportAck(request.sessions(i), response.sessions(i), result.sent));
    }
    if (!status.ok()) return status;
    result.sent.elapsed = std::chrono::steady_clock::now() - start;
  }
  return absl::OkStatus();
}

}  // namespace playvane
