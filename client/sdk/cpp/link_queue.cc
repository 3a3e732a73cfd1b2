#include "client/sdk/cpp/link_queue.h"

#include <algorithm>
#include <utility>

#include "client/sdk/cpp/fields.h"
#include "client/sdk/cpp/protobuf.h"

namespace playvane::sdk {
namespace {

// Keeps a rush of logins, or the end of an outage, from opening thousands of calls at once.
constexpr size_t kMaxLinkCalls = 32;

// Nothing if the link must be tried again, in which case `result` says why.
std::optional<LinkResult> DecodeLinkResult(StepResult& result) {
  if (result.retry) return std::nullopt;
  if (result.reply.code != Code::kOk)
    return LinkResult{.error = result.reply.body, .refused = true};
  LinkResult link;
  bool ok = true;
  for (ProtoReader in(result.reply.body, ok); in.Next();) {
    in.Field(field::LinkPlayerResponse::kModelCarried, link.model_carried);
    in.Field(field::LinkPlayerResponse::kGroup, link.group, Group::kHoldout);
  }
  if (ok) return link;
  result.reply = {Code::kUnknown, std::string(kMalformedReply)};
  return std::nullopt;
}

}  // namespace

LinkQueue::LinkQueue(const ClientOptions& options, std::deque<Lane>& lanes, uint32_t seed)
    : options_(options), lanes_(lanes), random_(seed) {}

void LinkQueue::Push(QueuedEvent&& event) {
  const size_t player = event.session->player_hash;
  if (const Link* link = LinkIn(event)) {
    std::vector<Side> sides = {{player}};
    if (const size_t guest = HashPlayer(link->guest_id); guest != player) sides.push_back({guest});
    Pending& pending = links_[++last_number_] = {std::move(event), std::move(sides)};
    for (const Side& side : pending.sides) links_of_player_[side.player].push_back(&pending);
    return;
  }
  const auto found = links_.empty() ? links_of_player_.end() : links_of_player_.find(player);
  if (found == links_of_player_.end()) return LaneOf(lanes_, player).Push(std::move(event));
  std::vector<Side>& sides = found->second.back()->sides;
  (sides.front().player == player ? sides.front() : sides.back()).held.push_back(std::move(event));
}

bool LinkQueue::IsNext(const Pending& pending) const {
  return std::all_of(pending.sides.begin(), pending.sides.end(), [&](const Side& side) {
    return links_of_player_.at(side.player).front() == &pending &&
           !LaneOf(lanes_, side.player).Holds(side.player);
  });
}

std::vector<LinkQueue::Call> LinkQueue::StartCalls(Clock::time_point now, Clock::time_point& wake) {
  std::vector<Call> calls;
  for (auto& [number, pending] : links_) {
    if (calls_in_flight_ == kMaxLinkCalls) break;
    if (pending.in_flight || !IsNext(pending)) continue;
    if (pending.backoff.retry_at() > now) {
      wake = std::min(wake, pending.backoff.retry_at());
      continue;
    }
    std::string request;
    ProtoWriter out(request);
    out.Field(field::StepRequest::kGame, options_.game);
    const size_t link = out.Open(field::StepRequest::kLink);
    out.Field(field::LinkPlayerRequest::kGuestId, LinkIn(pending.event)->guest_id);
    out.Field(field::LinkPlayerRequest::kPlayerId, pending.event.session->player_id);
    out.Close(link);
    calls.push_back({number, std::move(request)});
    pending.in_flight = true;
    ++calls_in_flight_;
  }
  return calls;
}

void LinkQueue::FinishCall(uint64_t number, StepReply& reply, Clock::time_point now,
                           Report& report) {
  Pending& pending = links_.at(number);
  pending.in_flight = false;
  --calls_in_flight_;
  StepResult result = reply.Take(field::StepResponse::kLinks);
  if (std::optional<LinkResult> link = DecodeLinkResult(result))
    return Remove(number, *std::move(link), report);
  report.Add({.kind = Problem::Kind::kRetrying,
              .message = (RefusesAccess(result.reply.code) ? "access refused: " : "LinkPlayer: ") +
                         result.reply.body,
              .player_id = pending.event.session->player_id});
  pending.backoff.NoteFailure(options_, random_, now);
}

void LinkQueue::Remove(uint64_t number, LinkResult result, Report& report) {
  Pending& pending = links_.at(number);
  const Link& link = *LinkIn(pending.event);
  result.request = link.request;
  result.guest_id = link.guest_id;
  result.player_id = pending.event.session->player_id;
  report.updates.links.push_back(std::move(result));
  report.freed_bytes += pending.event.bytes;

  for (Side& side : pending.sides) {
    LaneOf(lanes_, side.player).Merge(std::move(side.held));
    std::vector<Pending*>& links = links_of_player_.at(side.player);
    links.erase(links.begin());
    if (links.empty()) links_of_player_.erase(side.player);
  }
  links_.erase(number);
}

void LinkQueue::ResetBackoff() {
  for (auto& [number, pending] : links_) pending.backoff = {};
}

void LinkQueue::CancelAll(Report& report) {
  while (!links_.empty()) {
    const auto& [number, pending] = *links_.begin();
    Remove(number,
           {.error = pending.event.spooled ? "the client shut down, and left the link in the spool"
                                           : "the client shut down"},
           report);
  }
}

std::optional<uint64_t> LinkQueue::oldest() const {
  if (links_.empty()) return std::nullopt;
  return links_.begin()->second.event.position;
}

bool LinkQueue::Holds(size_t player, uint64_t position) const {
  const auto found = links_of_player_.find(player);
  return found != links_of_player_.end() && found->second.front()->event.position < position;
}

}  // namespace playvane::sdk
