#include "client/sdk/cpp/spool_record.h"

#include <variant>

#include "client/sdk/cpp/fields.h"
#include "client/sdk/cpp/sendable.h"
#include "client/sdk/cpp/wire_event.h"

namespace playvane::sdk {
namespace {

// A link is an entry with this first_seq, no events, and the guest's id in place of a session's.
// Release 0.1.2 passes over such an entry.
constexpr uint64_t kLinkSeq = 0;

// Writes the entry that starts with the first of `events`, and returns how many it took.
size_t EncodeRecordEntry(std::span<const QueuedEvent> events, ProtoWriter& out) {
  const QueuedEvent& first = events.front();
  if (const Link* link = LinkIn(first)) {
    out.Field(field::SessionEvents::kPlayerId, first.session->player_id);
    out.Field(field::SessionEvents::kSessionId, link->guest_id);
    return 1;
  }
  EncodeEntryHead(*first.session, first.seq, out);
  size_t count = 0;
  for (const QueuedEvent& event : events) {
    if (event.session != first.session || event.seq != first.seq + count) break;
    EncodeEvent(event.body, out);
    ++count;
  }
  return count;
}

void RestoreEntry(ProtoReader in, RestoredSessions& sessions, std::vector<QueuedEvent>& events) {
  std::string player_id;
  std::string session_id;
  uint64_t seq = kLinkSeq;
  for (ProtoReader head = in; head.Next();) {
    head.Field(field::SessionEvents::kPlayerId, player_id);
    head.Field(field::SessionEvents::kSessionId, session_id);
    head.Field(field::SessionEvents::kFirstSeq, seq);
  }
  if (seq == kLinkSeq) {
    QueuedEvent& link = events.emplace_back(QueuedLink({session_id}, player_id));
    link.position = kRestoredPosition;
    link.spooled = true;
    return;
  }
  std::shared_ptr<SessionState>& session = sessions[{player_id, session_id}];
  if (!session) {
    session = std::make_shared<SessionState>(
        SessionState{player_id, session_id, HashPlayer(player_id), true});
  }
  while (in.Next()) {
    if (!in.At(field::SessionEvents::kEvents)) continue;
    EventBody body = DecodeEvent(in.Message());
    const size_t bytes = sizeof(QueuedEvent) +
                         std::visit([](const auto& kind) { return CheckText(kind).bytes(); }, body);
    events.push_back({.session = session,
                      .body = std::move(body),
                      .seq = seq++,
                      .position = kRestoredPosition,
                      .bytes = bytes,
                      .spooled = true});
  }
}

}  // namespace

// An IngestRequest has the first two fields of a StepRequest.
std::string EncodeRecord(const std::string& game, std::span<const QueuedEvent> events) {
  std::string record;
  ProtoWriter out(record);
  out.Field(field::StepRequest::kGame, game);
  while (!events.empty()) {
    out.Message(field::StepRequest::kSessions,
                [&] { events = events.subspan(EncodeRecordEntry(events, out)); });
  }
  return record;
}

bool RestoreRecord(std::string_view record, const std::string& game, RestoredSessions& sessions,
                   std::vector<QueuedEvent>& events) {
  bool ok = RecordGame(record) == game;
  for (ProtoReader in(record, ok); in.Next();) {
    if (in.At(field::StepRequest::kSessions)) RestoreEntry(in.Message(), sessions, events);
  }
  return ok;
}

std::string RecordGame(std::string_view record) {
  std::string game;
  bool ok = true;
  for (ProtoReader in(record, ok); in.Next();) in.Field(field::StepRequest::kGame, game);
  return game;
}

}  // namespace playvane::sdk
