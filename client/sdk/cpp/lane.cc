#include "client/sdk/cpp/lane.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "client/sdk/cpp/scene_watch.h"
#include "client/sdk/cpp/wire_event.h"
#include "google/protobuf/arena.h"
#include "playvane/v1/game_service.pb.h"

namespace playvane::sdk {

Lane::Lane(const ClientOptions& options, uint32_t seed) : options_(options), random_(seed) {}

void Lane::Push(QueuedEvent event) { events_.push_back(std::move(event)); }

void Lane::Merge(std::vector<QueuedEvent> events) {
  const auto older = [](const QueuedEvent& a, const QueuedEvent& b) {
    return a.position < b.position;
  };
  // A batch in flight knows its events by their places in the queue, which are about to move.
  for (std::ptrdiff_t i = 0; i < std::ssize(events); ++i) {
    const std::ptrdiff_t place =
        std::upper_bound(events_.begin(), events_.end(), events[i], older) - events_.begin() + i;
    if (place >= std::ssize(entry_of_event_)) break;
    entry_of_event_.insert(entry_of_event_.begin() + place, kNotInBatch);
  }
  std::ranges::move(events, std::back_inserter(events_));
  std::inplace_merge(events_.begin(), events_.end() - std::ssize(events), events_.end(), older);
}

Clock::time_point Lane::ready_at() const {
  return events_.empty() || !entries_.empty() ? Clock::time_point::max() : backoff_.retry_at();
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

void Lane::WatchDrain(size_t player) {
  const size_t events = std::ranges::count_if(
      events_, [&](const QueuedEvent& event) { return event.session->player_hash == player; });
  if (events > 0) draining_[player] = events;
}

std::string Lane::StartBatch(std::optional<size_t> only_player) {
  only_player_ = only_player;
  const auto is_set_aside = [this](const QueuedEvent& event) {
    return !set_aside_.empty() && set_aside_.contains(event.session->player_hash);
  };
  if (batches_past_set_aside_ >= kBatchesPastSetAside ||
      std::ranges::all_of(events_, is_set_aside)) {
    set_aside_.clear();
    batches_past_set_aside_ = 0;
  }
  google::protobuf::Arena arena;
  auto& request = *google::protobuf::Arena::CreateMessage<v1::IngestRequest>(&arena);
  request.set_game(options_.game);

  // The server applies entries in order, so an event may join only its player's latest entry.
  absl::flat_hash_map<size_t, size_t> latest_entry;
  absl::flat_hash_map<const SessionState*, uint64_t> expected_seq;
  size_t count = 0;
  sent_bytes_ = options_.game.size() + kEventFramingBytes;
  for (const QueuedEvent& event : events_) {
    if (count == options_.batch_events) break;
    SessionState& session = *event.session;
    if (only_player ? session.player_hash != *only_player : is_set_aside(event)) {
      entry_of_event_.push_back(kNotInBatch);
      continue;
    }
    uint64_t& expected = expected_seq.try_emplace(&session, session.acknowledged_seq).first->second;
    const auto [latest, is_first] = latest_entry.try_emplace(session.player_hash);
    size_t& index = latest->second;
    const bool opens_entry =
        is_first || entries_[index].session != &session || event.seq != expected;

    auto* encoded = google::protobuf::Arena::CreateMessage<v1::Event>(&arena);
    EncodeEvent(event.body, *encoded);
    size_t bytes = encoded->ByteSizeLong() + kEventFramingBytes;
    if (opens_entry) bytes += session.player_id.size() + session.id.size() + kEntryFramingBytes;
    if (count > 0 && sent_bytes_ + bytes > limit_.bytes()) break;

    if (opens_entry) {
      index = entries_.size();
      entries_.push_back({&session});
      // The oldest events go first, so any numbers before these will never be sent.
      sent_.push_back({.first_seq = event.seq, .gap_lost = event.seq > expected});
      v1::SessionEvents& entry = *request.add_sessions();
      entry.set_player_id(session.player_id);
      entry.set_session_id(session.id);
      entry.set_first_seq(event.seq);
      entry.set_gap_lost(sent_.back().gap_lost);
      entry.set_restored(event.position == kRestoredPosition);
    }
    request.mutable_sessions(static_cast<int>(index))
        ->mutable_events()
        ->UnsafeArenaAddAllocated(encoded);
    expected = event.seq + 1;
    ++sent_[index].count;
    entry_of_event_.push_back(index);
    ++count;
    sent_bytes_ += bytes;
  }
  return request.SerializeAsString();
}

void Lane::FinishBatch(const Reply& reply, Clock::time_point now, Report& report) {
  v1::IngestResponse response;
  if (Reply failure = ReadVerdicts(reply, sent_, response); failure.code != Code::kOk) {
    NoteFailedCall(std::move(failure), now, report);
  } else {
    Settle(response, now, report);
  }
  ForgetBatch();
}

void Lane::Settle(const v1::IngestResponse& response, Clock::time_point now, Report& report) {
  for (int i = 0; i < response.sessions_size(); ++i) {
    SettleEntry(response.sessions(i), sent_[i], entries_[i], report);
    NotePhase(response.sessions(i), *entries_[i].session);
    NoteWithdrawals(response.sessions(i), *entries_[i].session, report.updates);
  }
  if (RemoveSettled(now, report) == 0) return BackOff({}, now);
  // One player's success says nothing of the events that they overtook.
  if (only_player_ && !events_.empty()) return;
  if (!set_aside_.empty()) ++batches_past_set_aside_;
  limit_.NoteSuccess();
  ResetBackoff();
}

void Lane::NoteFailedCall(Reply failure, Clock::time_point now, Report& report) {
  Problem problem = {.kind = Problem::Kind::kRetrying, .message = failure.body};
  for (const SentEntry& entry : sent_) problem.events += entry.count;
  const bool too_large = MayBeTooLarge(failure.code);
  const bool can_shrink = too_large && problem.events > 1;
  if (RefusesAccess(failure.code)) {
    problem.message.insert(0, "access refused: ");
  } else if (too_large && !can_shrink) {
    problem.message.insert(0, "a call with only one event was refused: ");
    problem.player_id = entries_.front().session->player_id;
    problem.session_id = entries_.front().session->id;
    problem.seq = sent_.front().first_seq;
    set_aside_.insert(entries_.front().session->player_hash);
  }
  report.Add(std::move(problem));
  if (too_large || !only_player_) limit_.NoteFailure(sent_bytes_, too_large);
  // A smaller batch is a different request, so it needs no pause.
  if (!can_shrink) BackOff(std::move(failure), now);
}

void Lane::SettleEntry(const v1::SessionAck& ack, const SentEntry& sent, Entry& entry,
                       Report& report) {
  SessionState& session = *entry.session;
  const auto add = [&](Problem::Kind kind, std::string message, uint64_t seq, uint64_t events) {
    report.Add({kind, std::move(message), events, session.player_id, session.id, seq});
  };
  if (ack.next_seq() == 0) {
    add(Problem::Kind::kRejected, ack.rejected(0).reason(), sent.first_seq, sent.count);
    entry.resend_from = sent.end_seq();
    return;
  }
  if (ack.next_seq() < session.acknowledged_seq) {
    add(Problem::Kind::kLost, "the server no longer has events that it acknowledged",
        ack.next_seq(), session.acknowledged_seq - ack.next_seq());
  }
  // A server that is ahead has not seen this client's later events, which may differ from its own.
  session.acknowledged_seq = std::min(ack.next_seq(), sent.end_seq());
  entry.resend_from = session.acknowledged_seq;

  for (const v1::Rejection& rejection : ack.rejected()) {
    add(Problem::Kind::kRejected, rejection.reason(), rejection.seq(), 1);
  }
  const VerdictCounts counts = CountVerdicts(ack, sent);
  report.stats.accepted += counts.accepted;
  report.stats.duplicates += counts.duplicates;
}

const Reply* Lane::refusal() const {
  switch (failure_.code) {
    case Code::kInvalidArgument:
    case Code::kNotFound:
    case Code::kFailedPrecondition:
    case Code::kOutOfRange:
    case Code::kUnimplemented:
    case Code::kDataLoss:
      return &failure_;
    default:
      return nullptr;
  }
}

void Lane::NotePhase(const v1::SessionAck& ack, const SessionState& session) {
  // To the game, a player in the holdout is never in recovery. So one who joins it in the middle of
  // a recovery gets its end, and the game stops whatever it began for them.
  if (ack.phase() == v1::PHASE_RECOVERING && !ack.holdout()) {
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
      if (!draining_.empty()) {
        const auto left = draining_.find(events_[i].session->player_hash);
        if (left != draining_.end() && --left->second == 0) draining_.erase(left);
      }
    } else if (--first_kept != i) {
      events_[first_kept] = std::move(events_[i]);
    }
  }
  events_.erase(events_.begin(), events_.begin() + static_cast<std::ptrdiff_t>(first_kept));
  return first_kept;
}

void Lane::ForgetBatch() {
  entries_.clear();
  sent_.clear();
  entry_of_event_.clear();
}

void Lane::BackOff(Reply failure, Clock::time_point now) {
  if (only_player_) {
    failed_alone_.insert(*only_player_);
    return;
  }
  failure_ = std::move(failure);
  failed_alone_.clear();
  backoff_.NoteFailure(options_, random_, now);
}

void Lane::ResetBackoff() {
  backoff_ = {};
  failure_ = {};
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
  draining_.clear();
  ForgetBatch();
}

}  // namespace playvane::sdk
