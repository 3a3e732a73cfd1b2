#include "client/sdk/cpp/sender.h"

#include <algorithm>
#include <random>
#include <string_view>
#include <utility>

#include "client/sdk/cpp/fields.h"
#include "client/sdk/cpp/protobuf.h"
#include "client/sdk/cpp/sendable.h"

namespace playvane::sdk {
namespace {

constexpr std::string_view kStepMethod = "/playvane.v1.GameService/Step";
// A call of questions alone is closed once it has this many bytes, which is a few hundred
// decisions. More would wait for each other, while the server has other threads.
constexpr size_t kQuestionCallBytes = size_t{16} << 10;

// gRPC gives no cause for kUnimplemented, and HTTP gives only its status.
std::string DescribeMissingStep(const std::string& cause) {
  return "the server does not have Step, which needs a release after 0.1.2: upgrade it, or mend "
         "the route to it" +
         (cause.empty() ? "" : " (" + cause + ")");
}

void ForEachPlayer(const Question& question, const auto& visit) {
  visit(HashPlayer(question.player_id));
  for (const std::string& member : question.party) visit(HashPlayer(member));
}

}  // namespace

Sender::Sender(const ClientOptions& options, std::unique_ptr<Transport> transport,
               std::function<void(Completion)> post)
    : options_(options),
      post_(std::move(post)),
      links_(options, lanes_, std::random_device()()),
      watch_(options),
      transport_(std::move(transport)) {
  std::random_device seeds;
  while (lanes_.size() < options.batches_in_flight) lanes_.emplace_back(options, seeds());
}

void Sender::Push(QueuedEvent event) {
  next_position_ = event.position + 1;
  watch_.Follow(event);
  links_.Push(std::move(event));
}

void Sender::Push(Question question) {
  if (!question.Sendable()) {
    question.Answer({Code::kInvalidArgument, std::string(TextCheck::kFailure)}, report_.updates);
    return;
  }
  const Ticket ticket = ++last_ticket_;
  question.unsettled_players = 1 + question.party.size();
  const auto added = questions_.emplace_hint(questions_.end(), ticket, std::move(question));
  ForEachPlayer(added->second, [&](size_t player) { Wait(ticket, player); });
}

void Sender::Push(std::span<QueuedEvent> events, std::span<Question> questions) {
  auto question = questions.begin();
  for (QueuedEvent& event : events) {
    for (; question != questions.end() && question->position <= event.position; ++question) {
      Push(std::move(*question));
    }
    Push(std::move(event));
  }
  for (; question != questions.end(); ++question) Push(std::move(*question));
}

void Sender::Wait(Ticket ticket, size_t player) {
  const auto found = questions_.find(ticket);
  if (found == questions_.end()) return;
  if (links_.Holds(player, found->second.position)) {
    waiting_for_links_.push_back({ticket, player});
  } else if (Lane& lane = LaneOf(lanes_, player); lane.Holds(player)) {
    lane.Await(player, ticket);
  } else {
    Release(ticket);
  }
}

void Sender::Release(Ticket ticket) {
  const auto found = questions_.find(ticket);
  if (found != questions_.end() && --found->second.unsettled_players == 0) ready_.push_back(ticket);
}

Clock::time_point Sender::Advance(Clock::time_point now) {
  while (!questions_.empty() && questions_.begin()->second.deadline <= now) {
    Answer(questions_.begin()->first,
           {Code::kDeadlineExceeded, "the server did not answer within answer_timeout"}, now);
  }
  while (!waiting_for_links_.empty() && !questions_.contains(waiting_for_links_.front().ticket)) {
    waiting_for_links_.pop_front();
  }
  StartQuestions(std::exchange(ready_, {}), now);
  for (const std::shared_ptr<SessionState>& session : watch_.TakeDue(now)) {
    LaneOf(lanes_, session->player_hash).Check(session);
  }
  Clock::time_point wake = watch_.due();
  for (Lane& lane : lanes_) {
    for (const auto& [ticket, failure] : lane.Hopeless(now)) Answer(ticket, failure, now);
    if (lane.ready_at() <= now) StartBatch(lane, now);
    wake = std::min(wake, lane.ready_at());
  }
  for (LinkQueue::Call& call : links_.StartCalls(now, wake)) StartLink(std::move(call));
  return questions_.empty() ? wake : std::min(wake, questions_.begin()->second.deadline);
}

void Sender::Call(std::string request, std::chrono::milliseconds timeout, ReplyHandler handle) {
  // The transport may copy its callback, and a handler can hold thousands of tickets.
  const auto shared = std::make_shared<ReplyHandler>(std::move(handle));
  transport_->Call(kStepMethod, std::move(request), timeout, [this, shared](Reply reply) {
    if (reply.code == Code::kUnimplemented) reply.body = DescribeMissingStep(reply.body);
    post_([shared, reply = std::move(reply)](Clock::time_point now) {
      StepReply step(reply);
      (*shared)(step, now);
    });
  });
}

void Sender::StartBatch(Lane& lane, Clock::time_point now) {
  Lane::Batch batch = lane.StartBatch(now);
  if (batch.request.empty()) return;
  std::vector<Asked> riders;
  std::sort(batch.completes.begin(), batch.completes.end());
  for (auto next = batch.completes.begin(); next != batch.completes.end();) {
    const Ticket ticket = *next;
    size_t players = 0;
    for (; next != batch.completes.end() && *next == ticket; ++next) ++players;
    Question& question = questions_.at(ticket);
    // Others in its party have events elsewhere.
    if (players < question.unsettled_players) continue;
    const std::string bytes = question.Encode();
    if (!lane.Carry(bytes.size())) continue;
    batch.request += bytes;
    question.sent_at = now;
    riders.push_back({ticket, question.AnswerList()});
  }
  Call(std::move(batch.request), options_.ingest_timeout,
       [this, &lane, riders = std::move(riders)](StepReply& reply, Clock::time_point at) {
         FinishBatch(lane, riders, reply, at);
       });
}

void Sender::FinishBatch(Lane& lane, const std::vector<Asked>& riders, StepReply& reply,
                         Clock::time_point now) {
  for (const Ticket ticket : lane.FinishBatch(reply, now, report_)) Release(ticket);
  for (const Asked& rider : riders) {
    const StepResult result = reply.Take(rider.list);
    const auto found = questions_.find(rider.ticket);
    // An answer is void if events before it must be sent again, and the question then rides with
    // those. After a failure that may pass it is in ready_, and so gets a call of its own.
    if (found == questions_.end() || found->second.unsettled_players > 0 || result.retry) continue;
    Answer(rider.ticket, result.reply, now);
  }
  for (ShiftNotice& notice : lane.TakeNotices()) Announce(std::move(notice), now);
  ReleaseNotices();
}

void Sender::StartQuestions(std::span<const Ticket> tickets, Clock::time_point now) {
  while (!tickets.empty()) {
    std::string request;
    ProtoWriter(request).Field(field::StepRequest::kGame, options_.game);
    std::vector<Asked> asked;
    Clock::time_point deadline = now;
    for (; !tickets.empty() && (asked.empty() || request.size() < kQuestionCallBytes);
         tickets = tickets.subspan(1)) {
      const auto found = questions_.find(tickets.front());
      if (found == questions_.end() || found->second.deadline <= now) continue;
      Question& question = found->second;
      request += question.Encode();
      question.sent_at = now;
      deadline = std::max(deadline, question.deadline);
      asked.push_back({found->first, question.AnswerList()});
    }
    if (asked.empty()) return;
    Call(std::move(request), std::chrono::ceil<std::chrono::milliseconds>(deadline - now),
         [this, asked = std::move(asked)](StepReply& reply, Clock::time_point at) {
           FinishQuestions(asked, reply, at);
         });
  }
}

void Sender::FinishQuestions(const std::vector<Asked>& asked, StepReply& reply,
                             Clock::time_point now) {
  // Those that may have failed only because they shared the call: it was too large for a proxy, or
  // its reply was full. They are asked again in smaller calls.
  std::vector<Ticket> crowded;
  for (const Asked& question : asked) {
    const Reply result = reply.Take(question.list).reply;
    const bool whole = reply.failure() != nullptr;
    if (asked.size() > 1 &&
        (whole ? MayBeTooLarge(result.code) : result.code == Code::kResourceExhausted)) {
      crowded.push_back(question.ticket);
    } else {
      Answer(question.ticket, result, now);
    }
  }
  const std::span<const Ticket> again = crowded;
  StartQuestions(again.first(again.size() / 2), now);
  StartQuestions(again.subspan(again.size() / 2), now);
}

void Sender::StartLink(LinkQueue::Call call) {
  Call(std::move(call.request), options_.ingest_timeout,
       [this, number = call.number](StepReply& reply, Clock::time_point now) {
         links_.FinishCall(number, reply, now, report_);
         for (const LinkWaiter& waiter : std::exchange(waiting_for_links_, {})) {
           Wait(waiter.ticket, waiter.player);
         }
       });
}

void Sender::Answer(Ticket ticket, const Reply& reply, Clock::time_point now) {
  const auto node = questions_.extract(ticket);
  if (!node) return;
  Question& question = node.mapped();
  if (question.unsettled_players > 0) {
    ForEachPlayer(question,
                  [&](size_t player) { LaneOf(lanes_, player).StopAwaiting(player, ticket); });
  }
  if (const auto favorite = favorites_.extract(ticket)) {
    Updates answer;
    question.Answer(reply, answer);
    const PlayerModel& model = answer.players.front();
    if (!model.from_population) favorite.mapped()->notice.favorite = model.favorite;
    favorite.mapped()->complete = true;
    return ReleaseNotices();
  }
  question.answered_at = now;
  question.Answer(reply, report_.updates);
  if (question.kind != Question::Kind::kRank) return;
  Ranking& ranking = report_.updates.rankings.back();
  if (ranking.error.empty()) {
    rankings_.Put(question, ranking.items);
  } else if (!FaultsQuestion(reply.code)) {
    ranking.items = rankings_.Find(question);
  }
}

void Sender::Announce(ShiftNotice notice, Clock::time_point now) {
  const bool complete = notice.kind == ShiftNotice::Kind::kRecoveryBegan;
  HeldNotice& held = notices_.emplace_back(HeldNotice{std::move(notice), complete});
  if (complete) return;
  const Ticket ticket = ++last_ticket_;
  questions_[ticket] = {.kind = Question::Kind::kGetPlayer,
                        .player_id = held.notice.player_id,
                        .deadline = now + options_.answer_timeout};
  favorites_[ticket] = &held;
  ready_.push_back(ticket);
}

void Sender::ReleaseNotices() {
  for (; !notices_.empty() && notices_.front().complete; notices_.pop_front()) {
    report_.updates.notices.push_back(std::move(notices_.front().notice));
  }
}

void Sender::ResetBackoff() {
  for (Lane& lane : lanes_) lane.ResetBackoff();
  links_.ResetBackoff();
}

void Sender::SetKey(const std::string& key) {
  transport_->SetKey(key);
  ResetBackoff();
}

void Sender::Stop() {
  transport_.reset();
  links_.CancelAll(report_);
  for (Lane& lane : lanes_) lane.DropAll(report_);

  while (!questions_.empty()) {
    Answer(questions_.begin()->first, {Code::kCancelled, "the client shut down"}, {});
  }
}

uint64_t Sender::settled_position() const {
  uint64_t position = links_.oldest().value_or(next_position_);
  for (const Lane& lane : lanes_) position = std::min(position, lane.oldest().value_or(position));
  return position;
}

Report Sender::TakeReport() { return std::exchange(report_, {}); }

}  // namespace playvane::sdk
