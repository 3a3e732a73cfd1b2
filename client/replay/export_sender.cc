#include "client/replay/export_sender.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <memory>
#include <set>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/text/quoting.h"
#include "base/try.h"
#include "client/replay/ops_caller.h"
#include "client/sdk/cpp/batch_limit.h"
#include "client/sdk/cpp/verdict.h"
#include "playvane/v1/game_service.pb.h"

namespace playvane {
namespace {

// Well inside the API's limit on a request.
constexpr size_t kExportBatchRows = 1000;
constexpr size_t kExportProblemsKept = 10;

struct ExportBatch {
  v1::IngestRequest request;
  std::vector<sdk::SentEntry> entries;
  size_t rows = 0;
  size_t bytes = 0;
};

// Puts rows from the front of `events` into one request. A row that marks a rejected event or a
// lost run of events gets an entry of its own.
ExportBatch MakeExportBatch(std::span<const ExportedEvent> events, const ReplayOptions& options,
                            size_t max_bytes) {
  ExportBatch batch{.bytes = options.game.size() + sdk::kEventFramingBytes};
  batch.request.set_game(options.game);
  v1::SessionEvents* entry = nullptr;
  const ExportedEvent* last = nullptr;
  for (const ExportedEvent& event : events.first(std::min(events.size(), kExportBatchRows))) {
    const bool opens_entry = last == nullptr || last->wire.empty() || event.wire.empty() ||
                             event.seq != last->seq + 1 || event.session_id != last->session_id ||
                             event.player_id != last->player_id;
    size_t bytes = event.wire.size() + sdk::kEventFramingBytes;
    if (opens_entry) {
      bytes += event.player_id.size() + options.session_prefix.size() + event.session_id.size() +
               sdk::kEntryFramingBytes;
    }
    if (last != nullptr && batch.bytes + bytes > max_bytes) break;
    if (opens_entry) {
      entry = batch.request.add_sessions();
      entry->set_player_id(event.player_id);
      entry->set_session_id(options.session_prefix + event.session_id);
      entry->set_first_seq(event.seq + event.lost);
      entry->set_gap_lost(event.lost > 0);
      batch.entries.push_back({.first_seq = entry->first_seq(), .gap_lost = entry->gap_lost()});
    }
    // An event that was rejected is sent empty, so that it is rejected again and keeps its number.
    if (event.lost == 0) {
      entry->add_events()->ParseFromString(event.wire);
      ++batch.entries.back().count;
    }
    batch.bytes += bytes;
    ++batch.rows;
    last = &event;
  }
  return batch;
}

sdk::Reply SendExportBatch(const ExportBatch& batch, sdk::Transport& transport,
                           std::chrono::milliseconds timeout) {
  const auto done = std::make_shared<std::promise<sdk::Reply>>();
  std::future<sdk::Reply> reply = done->get_future();
  transport.Call("/playvane.v1.GameService/Ingest", batch.request.SerializeAsString(), timeout,
                 [done](sdk::Reply result) { done->set_value(std::move(result)); });
  return reply.get();
}

absl::Status CountExportAck(const v1::SessionEvents& entry, const sdk::SentEntry& numbers,
                            const sdk::Acknowledgement& ack, DriveResult& sent) {
  if (entry.events().empty() || entry.events(0).kind_case() == v1::Event::KIND_NOT_SET) {
    return absl::OkStatus();
  }
  if (ack.next_seq != 0 && ack.next_seq < entry.first_seq()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "session ", Quoted(entry.session_id()), " of player ", Quoted(entry.player_id()),
        " goes on from event ", entry.first_seq(), ", and the server expects event ", ack.next_seq,
        "; replay the earlier exports first"));
  }
  const sdk::VerdictCounts counts = sdk::CountVerdicts(ack, numbers);
  sent.events.accepted += counts.accepted;
  sent.events.duplicates += counts.duplicates;
  sent.events.rejected += counts.rejected;
  for (const sdk::Acknowledgement::Rejection& rejection : ack.rejected) {
    if (sent.problems.size() == kExportProblemsKept) break;
    sent.problems.push_back({sdk::Problem::Kind::kRejected, rejection.reason,
                             rejection.seq == 0 ? counts.rejected : 1, entry.player_id(),
                             entry.session_id(), rejection.seq});
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SendExport(std::span<const ExportedEvent> events, const ReplayOptions& options,
                        ReplayResult& result) {
  std::set<std::pair<std::string_view, std::string_view>> sessions;
  for (const ExportedEvent& event : events) sessions.emplace(event.player_id, event.session_id);
  result.sessions = sessions.size();

  const std::unique_ptr<sdk::Transport> transport = options.server.Connect();
  // Shorter than the patience by default, which leaves time to replace a silent connection.
  const std::chrono::milliseconds timeout =
      std::min(options.patience, sdk::ClientOptions().ingest_timeout);
  sdk::BatchLimit limit;
  const auto start = std::chrono::steady_clock::now();
  auto heard_at = start;
  while (!events.empty()) {
    result.sent.interrupted = options.interrupted != nullptr && *options.interrupted;
    if (result.sent.interrupted) break;
    const ExportBatch batch = MakeExportBatch(events, options, limit.bytes());
    sdk::StepReply reply(SendExportBatch(batch, *transport, timeout));
    std::vector<sdk::Acknowledgement> acks;
    const sdk::Reply outcome = sdk::ReadVerdicts(reply, batch.entries, acks);
    const auto now = std::chrono::steady_clock::now();
    if (outcome.code != sdk::Code::kOk) {
      if (now - heard_at >= options.patience) {
        result.sent.stall = DescribeStall(options, result.sent, outcome.body);
        break;
      }
      const bool too_large = sdk::MayBeTooLarge(outcome.code);
      limit.NoteFailure(batch.bytes, too_large);
      if (!too_large || batch.rows == 1) std::this_thread::sleep_for(kRetryPause);
      continue;
    }
    for (int i = 0; i < batch.request.sessions_size(); ++i) {
      PV_TRY(CountExportAck(batch.request.sessions(i), batch.entries[i], acks[i], result.sent));
    }
    limit.NoteSuccess();
    events = events.subspan(batch.rows);
    heard_at = now;
    result.sent.elapsed = now - start;
  }
  return absl::OkStatus();
}

}  // namespace playvane
