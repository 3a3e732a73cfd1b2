#include "client/sdk/lane.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "client/sdk/scene_watch.h"
#include "client/sdk/wire_event.h"
#include "google/protobuf/arena.h"
#include "playvane/v1/game_service.pb.h"

namespace playvane::sdk {
namespace {

// With one more event of the largest size, a batch is still under the server's 4 MiB.
constexpr size_t kBatchBytes = size_t{3} << 20;

// Whether the same request would fail again. After any other failure the events may or may not be
// committed, and sending them again is safe. A refused key is not final, as it can be replaced.
bool IsFinal(Code code) {
  switch (code) {
    case Code::kInvalidArgument:
    case Code::kNotFound:
    case Code::kFailedPrecondition:
    case Code::kOutOfRange:
    case Code::kUnimplemented:
      return true;
    default:
      return false;
  }
}

}  // namespace

Lane::Lane(const ClientOptions& options, uint32_t seed) : options_(options), random_(seed) {}

void Lane::Push(QueuedEvent event) { events_.push_back(std::move(event)); }

Clock::time_point Lane::ready_at() const {
  return events_.empty() || !entries_.empty() ? Clock::time_point::max() : retry_at_;
}

std::optional<uint64_t> Lane::oldest() const {
  if (events_.empty()) return std::nullopt;
  return events_.front().position;
}

bool Lane::Holds(size_t player, uint64_t position) const {
  for (const QueuedEvent& event : events_) {
    if (event.position >= position) break;
    if (event.session->player_hash == player) return true;
  }
  return false;
}

std::string Lane::StartBatch(std::optional<size_t> only_player) {
  only_player_ = only_player;
  google::protobuf::Arena arena;
  auto& request = *google::protobuf::Arena::CreateMessage<v1::IngestRequest>(&arena);
  request.set_game(options_.game);

  // The server applies entries in order, so an event may join only its player's latest entry.
  absl::flat_hash_map<size_t, size_t> latest_entry;
  absl::flat_hash_map<const SessionState*, uint64_t> expected_seq;
  size_t count = 0;
  size_t bytes = 0;
  for (const QueuedEvent& event : events_) {
    if (count == options_.batch_events || bytes >= kBatchBytes) break;
    SessionState& session = *event.session;
    if (only_player && session.player_hash != *only_player) {
      entry_of_event_.push_back(kNotInBatch);
      continue;
    }
    uint64_t& expected = expected_seq.try_emplace(&session, session.acknowledged_seq).first->second;
    const auto [latest, is_first] = latest_entry.try_emplace(session.player_hash);
    size_t& index = latest->second;
    if (is_first || entries_[index].session != &session || event.seq != expected) {
      index = entries_.size();
      entries_.push_back({.session = &session, .first_seq = event.seq});
      v1::SessionEvents& entry = *request.add_sessions();
      entry.set_player_id(session.player_id);
      entry.set_session_id(session.id);
      entry.set_first_seq(event.seq);
      // The oldest events go first, so any that are missing here are gone for good.
      entry.set_gap_lost(event.seq > expected);
      entry.set_restored(event.position == kRestoredPosition);
      bytes += session.player_id.size() + session.id.size();
    }
    EncodeEvent(event.body, *request.mutable_sessions(static_cast<int>(index))->add_events());
    expected = event.seq + 1;
    ++entries_[index].count;
    entry_of_event_.push_back(index);
    ++count;
    bytes += event.bytes;
  }
  return request.SerializeAsString();
}

void Lane::FinishBatch(const Reply& reply, Clock::time_point now, Report& report) {
  uint64_t sent = 0;
  for (const Entry& entry : entries_) sent += entry.count;
  v1::IngestResponse response;
  if (IsFinal(reply.code)) {
    report.Add({.kind = Problem::Kind::kRejected, .message = reply.body, .events = sent});
    for (Entry& entry : entries_) entry.resend_from = entry.first_seq + entry.count;
  } else if (reply.code == Code::kUnauthenticated || reply.code == Code::kPermissionDenied) {
    report.Add({.kind = Problem::Kind::kRetrying,
                .message = "access refused: " + reply.body,
                .events = sent});
  } else if (reply.code != Code::kOk) {
    report.Add({.kind = Problem::Kind::kRetrying, .message = reply.body, .events = sent});
  } else if (!response.ParseFromString(reply.body) ||
             std::cmp_not_equal(response.sessions_size(), entries_.size())) {
    report.Add({.kind = Problem::Kind::kRetrying,
                .message = "the reply does not acknowledge the request",
                .events = sent});
  } else {
    for (int i = 0; i < response.sessions_size(); ++i) {
      SettleEntry(response.sessions(i), entries_[i], report);
      NotePhase(response.sessions(i), *entries_[i].session);
      NoteWithdrawals(response.sessions(i), *entries_[i].session, report.updates);
    }
  }

  const bool failed = RemoveSettled(now, report) == 0;
  if (failed && only_player_) {
    failed_alone_.insert(*only_player_);
  } else if (failed) {
    BackOff(now);
    unavailable_ = reply.code == Code::kUnavailable;
    failed_alone_.clear();
  } else if (!only_player_ || events_.empty()) {
    // One player's success says nothing of the events that they overtook.
    ResetBackoff();
  }
}

void Lane::SettleEntry(const v1::SessionAck& ack, Entry& entry, Report& report) {
  SessionState& session = *entry.session;
  const auto add = [&](Problem::Kind kind, std::string message, uint64_t seq, uint64_t events) {
    report.Add({kind, std::move(message), events, session.player_id, session.id, seq});
  };
  const uint64_t end = entry.first_seq + entry.count;

  if (ack.next_seq() == 0) {
    add(Problem::Kind::kRejected, ack.rejected().empty() ? "" : ack.rejected(0).reason(),
        entry.first_seq, entry.count);
    entry.resend_from = end;
    return;
  }
  if (ack.next_seq() < session.acknowledged_seq) {
    add(Problem::Kind::kLost, "the server no longer has events that it acknowledged",
        ack.next_seq(), session.acknowledged_seq - ack.next_seq());
  }
  // A server that is ahead has not seen this client's later events, which may differ from its own.
  session.acknowledged_seq = std::min(ack.next_seq(), end);
  entry.resend_from = std::max(session.acknowledged_seq, entry.first_seq);

  for (const v1::Rejection& rejection : ack.rejected()) {
    add(Problem::Kind::kRejected, rejection.reason(), rejection.seq(), 1);
  }
  report.stats.duplicates += ack.duplicates();
  report.stats.accepted +=
      entry.resend_from - entry.first_seq - ack.duplicates() - ack.rejected_size();
}

void Lane::NotePhase(const v1::SessionAck& ack, const SessionState& session) {
  if (ack.phase() == v1::PHASE_RECOVERING) {
    if (recovering_.insert(session.player_id).second) {
      notices_.push_back({ShiftNotice::Kind::kRecoveryBegan, session.player_id, session.id});
    }
  } else if (ack.phase() != v1::PHASE_UNSPECIFIED && recovering_.erase(session.player_id) > 0) {
    notices_.push_back({ShiftNotice::Kind::kRecoveryEnded, session.player_id, session.id});
  }
}

std::vector<ShiftNotice> Lane::TakeNotices() { return std::exchange(notices_, {}); }

size_t Lane::RemoveSettled(Clock::time_point now, Report& report) {
  // Packs the events that stay against the rest of the queue, so that the erase is at its front.
  size_t first_kept = entry_of_event_.size();
  for (size_t i = first_kept; i-- > 0;) {
    const size_t entry = entry_of_event_[i];
    if (entry != kNotInBatch && events_[i].seq < entries_[entry].resend_from) {
      report.freed_bytes += events_[i].bytes;
      if (events_[i].tag != 0) report.updates.receipts.push_back({events_[i].tag, now});
    } else if (--first_kept != i) {
      events_[first_kept] = std::move(events_[i]);
    }
  }
  events_.erase(events_.begin(), events_.begin() + static_cast<std::ptrdiff_t>(first_kept));
  entries_.clear();
  entry_of_event_.clear();
  return first_kept;
}

void Lane::BackOff(Clock::time_point now) {
  backoff_ = std::min(std::max(2 * backoff_, options_.min_backoff), options_.max_backoff);
  // Jitter keeps game servers that lost the server together from coming back together.
  const double share = std::uniform_real_distribution(0.5, 1.0)(random_);
  retry_at_ = now + std::chrono::duration_cast<Clock::duration>(backoff_ * share);
}

void Lane::ResetBackoff() {
  backoff_ = {};
  retry_at_ = {};
  unavailable_ = false;
}

void Lane::DropAll(Report& report) {
  const uint64_t dropped = std::ranges::count(events_, false, &QueuedEvent::spooled);
  if (dropped > 0) {
    report.Add({.kind = Problem::Kind::kDropped,
                .message = "the client shut down before the server acknowledged them",
                .events = dropped});
  }
  for (const QueuedEvent& event : events_) report.freed_bytes += event.bytes;
  events_.clear();
  entries_.clear();
  entry_of_event_.clear();
}

}  // namespace playvane::sdk
