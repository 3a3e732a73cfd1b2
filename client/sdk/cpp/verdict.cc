#include "client/sdk/cpp/verdict.h"

#include <algorithm>
#include <utility>

#include "client/sdk/cpp/protobuf.h"

namespace playvane::sdk {
namespace {

// How many of the entry's events are below the acknowledgement's next_seq.
uint64_t CommittedEvents(const Acknowledgement& ack, const SentEntry& sent) {
  return std::clamp(ack.next_seq, sent.first_seq, sent.end_seq()) - sent.first_seq;
}

// Whether a server could have given `ack` for `sent`, given whether it `turned_back` an earlier
// entry of the call.
bool AckFits(const Acknowledgement& ack, const SentEntry& sent, bool turned_back) {
  if (ack.next_seq == 0) {
    return ack.rejected.size() == 1 && ack.rejected[0].seq == 0 && !ack.rejected[0].reason.empty();
  }
  // A server applies an entry whole, unless it follows a gap that was not declared lost.
  const bool gap = ack.next_seq < sent.first_seq && (!sent.gap_lost || turned_back);
  const uint64_t committed = CommittedEvents(ack, sent);
  if ((committed < sent.count && !gap) || ack.duplicates > committed) return false;

  uint64_t lowest = sent.first_seq;
  for (const Acknowledgement::Rejection& rejection : ack.rejected) {
    if (rejection.seq < lowest || rejection.seq >= sent.first_seq + committed) return false;
    lowest = rejection.seq + 1;
  }
  // A server that is past the entry has had each of its numbers before.
  return ack.next_seq <= sent.end_seq() ||
         uint64_t{ack.duplicates} + ack.rejected.size() >= sent.count;
}

// False if `result` cannot be read.
bool DecodeAck(Reply result, Acknowledgement& ack) {
  if (result.code != Code::kOk) {
    ack.error = std::move(result.body);
    return ack.error != kMalformedReply;
  }
  bool ok = true;
  for (ProtoReader in(result.body, ok); in.Next();) {
    in.Field(field::SessionAck::kNextSeq, ack.next_seq);
    in.Field(field::SessionAck::kPhase, ack.phase, Phase::kRecovering);
    in.Field(field::SessionAck::kDuplicates, ack.duplicates);
    in.Field(field::SessionAck::kWithdraw, ack.withdraw);
    in.Field(field::SessionAck::kHoldout, ack.holdout);
    in.Field(field::SessionAck::kUnknownDistractions, ack.unknown_distractions);
    if (!in.At(field::SessionAck::kRejected)) continue;
    Acknowledgement::Rejection& rejection = ack.rejected.emplace_back();
    for (ProtoReader inner = in.Message(); inner.Next();) {
      inner.Field(field::Rejection::kSeq, rejection.seq);
      inner.Field(field::Rejection::kReason, rejection.reason);
    }
  }
  return ok;
}

}  // namespace

Reply ReadVerdicts(StepReply& reply, std::span<const SentEntry> sent,
                   std::vector<Acknowledgement>& acks) {
  if (const Reply* failure = reply.failure()) return *failure;
  acks.assign(sent.size(), {});
  bool fit = reply.size(field::StepResponse::kSessions) == sent.size();
  bool turned_back = false;
  for (size_t i = 0; fit && i < sent.size(); ++i) {
    fit = DecodeAck(reply.Take(field::StepResponse::kSessions).reply, acks[i]) &&
          (!acks[i].error.empty() || AckFits(acks[i], sent[i], turned_back));
    turned_back |= acks[i].next_seq != 0 && acks[i].next_seq < sent[i].first_seq;
  }
  if (fit) return {};
  return {Code::kUnknown, "the reply does not acknowledge the request"};
}

VerdictCounts CountVerdicts(const Acknowledgement& ack, const SentEntry& sent) {
  if (ack.next_seq == 0) return {.rejected = sent.count};
  const uint64_t rejected = ack.rejected.size();
  const uint64_t stored = CommittedEvents(ack, sent) - rejected;
  // The server counts the resend of an event that it rejected as a duplicate too.
  const uint64_t duplicates = std::min<uint64_t>(ack.duplicates, stored);
  return {stored - duplicates, duplicates, rejected};
}

}  // namespace playvane::sdk
