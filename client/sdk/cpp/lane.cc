#include "client/sdk/cpp/lane.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "client/sdk/cpp/fields.h"
#include "client/sdk/cpp/protobuf.h"
#include "client/sdk/cpp/scene_watch.h"
#include "client/sdk/cpp/wire_event.h"

namespace playvane::sdk {
namespace {

// Each keeps a call far below the server's limits, and its reply quick.
constexpr size_t kChecksPerBatch = 1'000;
constexpr size_t kQuestionsPerBatch = 2'000;

// Whether a failure seldom passes within a question's deadline.
bool IsRefusal(Code code) {
  switch (code) {
    case Code::kInvalidArgument:
    case Code::kNotFound:
    case Code::kFailedPrecondition:
    case Code::kOutOfRange:
    case Code::kUnimplemented:
    case Code::kDataLoss:
      return true;
    default:
      return false;
  }
}

size_t EntryBytes(const SessionState& session) {
  return session.player_id.size() + session.id.size() + kEntryFramingBytes;
}

}  // namespace

Lane::Lane(const ClientOptions& options, uint32_t seed) : options_(options), random_(seed) {}

void Lane::Push(QueuedEvent event) {
  ++backlogs_[event.session->player_hash].pushed;
  events_.push_back(std::move(event));
}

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
  for (QueuedEvent& event : events) Push(std::move(event));
  std::inplace_merge(events_.begin(), events_.end() - std::ssize(events), events_.end(), older);
}

void Lane::Check(const std::shared_ptr<SessionState>& session) {
  if (!std::exchange(session->check_queued, true)) checks_.push_back(session);
}

void Lane::Await(size_t player, Ticket ticket) {
  waiters_[player].push_back({ticket, backlogs_[player].pushed});
}

void Lane::StopAwaiting(size_t player, Ticket ticket) {
  const auto found = waiters_.find(player);
  if (found == waiters_.end()) return;
  std::erase_if(found->second, [&](const Waiter& waiter) { return waiter.ticket == ticket; });
  if (found->second.empty()) waiters_.erase(found);
}

std::vector<std::pair<Ticket, Reply>> Lane::Hopeless(Clock::time_point now) const {
  std::vector<std::pair<Ticket, Reply>> tickets;
  if (now >= backoff_.retry_at()) return tickets;
  for (const auto& [player, waiters] : waiters_) {
    const auto found = resting_.find(player);
    if (found == resting_.end() || !IsRefusal(found->second->code)) continue;
    for (const Waiter& waiter : waiters) tickets.emplace_back(waiter.ticket, *found->second);
  }
  return tickets;
}

bool Lane::MayGoInPause(size_t player) const {
  if (resting_.contains(player)) return false;
  // Overload and a refused key are no one player's doing.
  const bool may_be_personal = outage_ == Code::kUnavailable || IsRefusal(outage_);
  return outage_ == Code::kOk || (may_be_personal && waiters_.contains(player));
}

bool Lane::HasWorkInPause() const {
  if (outage_ == Code::kOk) return backlogs_.size() > resting_.size() || !checks_.empty();
  return std::any_of(waiters_.begin(), waiters_.end(),
                     [this](const auto& waiting) { return MayGoInPause(waiting.first); });
}

Clock::time_point Lane::ready_at() const {
  if (!entries_.empty() || (events_.empty() && checks_.empty())) return Clock::time_point::max();
  return HasWorkInPause() ? Clock::time_point() : backoff_.retry_at();
}

std::optional<uint64_t> Lane::oldest() const {
  if (events_.empty()) return std::nullopt;
  return events_.front().position;
}

Lane::Batch Lane::StartBatch(Clock::time_point now) {
  sent_in_pause_ = now < backoff_.retry_at();
  if (!sent_in_pause_) {
    resting_.clear();
    outage_ = Code::kOk;
  }
  sent_bytes_ = options_.game.size() + kEventFramingBytes;
  AddEvents();
  if (outage_ == Code::kOk) AddChecks();
  Batch batch;
  if (entries_.empty()) return batch;

  for (const auto& [player, waiters] : waiters_) {
    const Backlog& backlog = backlogs_[player];
    for (const Waiter& waiter : waiters) {
      if (waiter.until > backlog.settled + backlog.batched) break;
      batch.completes.push_back(waiter.ticket);
    }
  }
  batch.request.reserve(sent_bytes_);
  ProtoWriter out(batch.request);
  out.Field(field::StepRequest::kGame, options_.game);
  for (const Entry& entry : entries_) {
    out.Bytes(field::StepRequest::kSessions, entry.bytes);
    entry.session->batched_seq = 0;
    if (entry.backlog == nullptr) continue;
    entry.backlog->batched = 0;
    entry.backlog->latest_entry = kNotInBatch;
  }
  return batch;
}

bool Lane::Reserve(size_t bytes) {
  if (sent_parts_ > 0 && sent_bytes_ + bytes > limit_.bytes()) return false;
  sent_bytes_ += bytes;
  ++sent_parts_;
  return true;
}

bool Lane::Carry(size_t bytes) {
  if (sent_questions_ == kQuestionsPerBatch || !Reserve(bytes)) return false;
  ++sent_questions_;
  return true;
}

void Lane::AddEvents() {
  std::string encoded;
  ProtoWriter out(encoded);
  for (const QueuedEvent& event : events_) {
    if (sent_parts_ == options_.batch_events) return;
    SessionState& session = *event.session;
    if (sent_in_pause_ && !MayGoInPause(session.player_hash)) {
      entry_of_event_.push_back(kNotInBatch);
      continue;
    }
    Backlog& backlog = backlogs_[session.player_hash];
    const uint64_t expected =
        session.batched_seq != 0 ? session.batched_seq : session.acknowledged_seq;
    // The server applies entries in order, so an event may join only its player's latest entry.
    size_t& index = backlog.latest_entry;
    const bool opens_entry =
        index == kNotInBatch || entries_[index].session != &session || event.seq != expected;
    encoded.clear();
    EncodeEvent(event.body, out);
    if (!Reserve(encoded.size() + (opens_entry ? EntryBytes(session) : 0))) return;

    if (opens_entry) {
      index = entries_.size();
      // The oldest events go first, so any numbers before these will never be sent.
      OpenEntry(session, &backlog, {.first_seq = event.seq, .gap_lost = event.seq > expected},
                event.position == kRestoredPosition);
    }
    entries_[index].bytes += encoded;
    session.batched_seq = event.seq + 1;
    ++backlog.batched;
    ++sent_[index].count;
    entry_of_event_.push_back(index);
  }
}

void Lane::AddChecks() {
  for (; !checks_.empty() && checked_.size() < kChecksPerBatch; checks_.pop_front()) {
    const std::shared_ptr<SessionState> session = checks_.front().lock();
    if (session == nullptr) continue;
    if (session->batched_seq == 0 && !resting_.contains(session->player_hash)) {
      if (!Reserve(EntryBytes(*session))) return;
      OpenEntry(*session, nullptr, {.first_seq = session->acknowledged_seq}, /*restored=*/false);
      checked_.push_back(session);
    }
    session->check_queued = false;
  }
}

void Lane::OpenEntry(SessionState& session, Backlog* backlog, SentEntry numbers, bool restored) {
  sent_.push_back(numbers);
  entries_.push_back({&session, backlog});
  entries_.back().bytes.reserve(2 * EntryBytes(session));
  ProtoWriter out(entries_.back().bytes);
  EncodeEntryHead(session, numbers.first_seq, out);
  out.Field(field::SessionEvents::kGapLost, numbers.gap_lost);
  out.Field(field::SessionEvents::kRestored, restored);
}

std::vector<Ticket> Lane::FinishBatch(StepReply& reply, Clock::time_point now, Report& report) {
  std::vector<Acknowledgement> acks;
  if (Reply failure = ReadVerdicts(reply, sent_, acks); failure.code != Code::kOk) {
    NoteFailedCall(std::move(failure), now, report);
  } else {
    Settle(acks, now, report);
  }
  ForgetBatch();
  return std::exchange(ended_waits_, {});
}

void Lane::Settle(const std::vector<Acknowledgement>& acks, Clock::time_point now, Report& report) {
  Problem retrying = {.kind = Problem::Kind::kRetrying};
  for (size_t i = 0; i < acks.size(); ++i) {
    Entry& entry = entries_[i];
    SessionState& session = *entry.session;
    if (acks[i].error.empty()) {
      SettleEntry(acks[i], sent_[i], entry, report);
      NotePhase(acks[i], session);
      NoteWithdrawals(acks[i], session, report.updates);
      if (entry.resend_from > sent_[i].first_seq) NoteSettled(entry, sent_[i].count);
    } else if (sent_[i].count > 0) {
      if (retrying.events == 0) {
        retrying = {retrying.kind,     acks[i].error, 0,
                    session.player_id, session.id,    sent_[i].first_seq};
      }
      retrying.events += sent_[i].count;
      resting_[session.player_hash] = std::make_shared<Reply>(Reply{Code::kUnavailable});
    }
  }
  RemoveSettled(now, report);
  // A few players' success in an outage says nothing of the size that failed.
  if (std::exchange(outage_, Code::kOk) == Code::kOk) limit_.NoteSuccess();
  if (retrying.events > 0) report.Add(std::move(retrying));
  if (resting_.empty()) {
    ResetBackoff();
  } else if (!sent_in_pause_) {
    backoff_.NoteFailure(options_, random_, now);
  }
}

void Lane::NoteFailedCall(Reply failure, Clock::time_point now, Report& report) {
  Problem problem = {.kind = Problem::Kind::kRetrying, .message = failure.body};
  for (const SentEntry& entry : sent_) problem.events += entry.count;
  const bool too_large = MayBeTooLarge(failure.code);
  const bool can_shrink = too_large && sent_parts_ > 1;
  if (RefusesAccess(failure.code)) {
    problem.message.insert(0, "access refused: ");
  } else if (too_large && !can_shrink) {
    problem.message.insert(0, "a call with only one event was refused: ");
    problem.player_id = entries_.front().session->player_id;
    problem.session_id = entries_.front().session->id;
    problem.seq = sent_.front().first_seq;
  }
  // One event that is over a proxy's limit fails alone, unless the next player's does too.
  const bool failed_alone = too_large && problem.events == 1 && !sent_in_pause_;
  if (problem.events > 0) report.Add(std::move(problem));
  if (too_large || outage_ == Code::kOk) limit_.NoteFailure(sent_bytes_, too_large);
  // A smaller batch is a different request, so it needs no pause.
  if (can_shrink) return;

  if (!failed_alone) outage_ = failure.code;
  const auto cause = std::make_shared<const Reply>(std::move(failure));
  for (const Entry& entry : entries_) {
    if (entry.backlog != nullptr) resting_[entry.session->player_hash] = cause;
  }
  if (!sent_in_pause_) backoff_.NoteFailure(options_, random_, now);
}

void Lane::SettleEntry(const Acknowledgement& ack, const SentEntry& sent, Entry& entry,
                       Report& report) {
  SessionState& session = *entry.session;
  const auto add = [&](Problem::Kind kind, std::string message, uint64_t seq, uint64_t events) {
    report.Add({kind, std::move(message), events, session.player_id, session.id, seq});
  };
  if (ack.next_seq == 0) {
    if (sent.count > 0)
      add(Problem::Kind::kRejected, ack.rejected[0].reason, sent.first_seq, sent.count);
    entry.resend_from = sent.end_seq();
    // As for a deleted player. Checks of their scene would be refused too.
    session.distractions.clear();
    return;
  }
  if (ack.next_seq < session.acknowledged_seq) {
    add(Problem::Kind::kLost, "the server no longer has events that it acknowledged", ack.next_seq,
        session.acknowledged_seq - ack.next_seq);
  }
  // A server that is ahead has not seen this client's later events, which may differ from its own.
  session.acknowledged_seq = std::min(ack.next_seq, sent.end_seq());
  entry.resend_from = session.acknowledged_seq;

  for (const Acknowledgement::Rejection& rejection : ack.rejected) {
    add(Problem::Kind::kRejected, rejection.reason, rejection.seq, 1);
  }
  for (const std::string& id : ack.unknown_distractions) {
    add(Problem::Kind::kUnknownDistraction, "the game defines no distraction \"" + id + "\"", 0, 0);
  }
  const VerdictCounts counts = CountVerdicts(ack, sent);
  report.stats.accepted += counts.accepted;
  report.stats.duplicates += counts.duplicates;
}

void Lane::NotePhase(const Acknowledgement& ack, const SessionState& session) {
  // To the game, a player in the holdout is never in recovery. So one who joins it in the middle of
  // a recovery gets its end, and the game stops whatever it began for them.
  if (ack.phase == Phase::kRecovering && !ack.holdout) {
    if (recovering_.insert(session.player_id).second) {
      notices_.push_back({ShiftNotice::Kind::kRecoveryBegan, session.player_id, session.id});
    }
  } else if (ack.phase != Phase::kUnknown && recovering_.erase(session.player_id) > 0) {
    notices_.push_back({ShiftNotice::Kind::kRecoveryEnded, session.player_id, session.id});
  }
}

std::vector<ShiftNotice> Lane::TakeNotices() { return std::exchange(notices_, {}); }

void Lane::NoteSettled(const Entry& entry, uint64_t events) {
  const size_t player = entry.session->player_hash;
  Backlog& backlog = *entry.backlog;
  backlog.settled += events;
  if (const auto found = waiters_.find(player); found != waiters_.end()) {
    std::vector<Waiter>& waiters = found->second;
    auto waiter = waiters.begin();
    for (; waiter != waiters.end() && waiter->until <= backlog.settled; ++waiter) {
      ended_waits_.push_back(waiter->ticket);
    }
    waiters.erase(waiters.begin(), waiter);
    if (waiters.empty()) waiters_.erase(found);
  }
  if (backlog.settled == backlog.pushed) backlogs_.erase(player);
}

void Lane::RemoveSettled(Clock::time_point now, Report& report) {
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
}

void Lane::ForgetBatch() {
  entries_.clear();
  sent_.clear();
  entry_of_event_.clear();
  checked_.clear();
  sent_parts_ = 0;
  sent_questions_ = 0;
}

void Lane::DropAll(Report& report) {
  uint64_t dropped = 0;
  for (const QueuedEvent& event : events_) {
    report.freed_bytes += event.bytes;
    if (!event.spooled) ++dropped;
  }
  if (dropped > 0) {
    report.Add({.kind = Problem::Kind::kDropped,
                .message = "the client shut down before the server acknowledged them",
                .events = dropped});
  }
  events_.clear();
  checks_.clear();
  backlogs_.clear();
  waiters_.clear();
  resting_.clear();
  ForgetBatch();
}

}  // namespace playvane::sdk
