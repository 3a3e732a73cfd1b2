#include "client/sdk/cpp/sender.h"

#include <algorithm>
#include <random>
#include <utility>

#include "client/sdk/cpp/sendable.h"

namespace playvane::sdk {
namespace {

constexpr std::string_view kIngestMethod = "/playvane.v1.GameService/Ingest";
constexpr std::string_view kLinkMethod = "/playvane.v1.GameService/LinkPlayer";

}  // namespace

Sender::Sender(const ClientOptions& options, std::unique_ptr<Transport> transport,
               std::function<void(Completion)> post)
    : options_(options),
      post_(std::move(post)),
      links_(options, lanes_, std::random_device()()),
      waiting_(options.batches_in_flight),
      watch_(options),
      transport_(std::move(transport)) {
  std::random_device seeds;
  lanes_.reserve(options.batches_in_flight);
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
  const RequestId id = question.id;
  Wait({id, HashPlayer(question.player_id)}, question.position);
  for (const std::string& member : question.party)
    Wait({id, HashPlayer(member)}, question.position);
  question.unsettled_players = 1 + question.party.size();
  questions_.emplace(id, std::move(question));
}

void Sender::Wait(const Waiter& waiter, uint64_t position) {
  std::deque<Waiter>& waiting = links_.Holds(waiter.player_hash, position)
                                    ? waiting_for_links_
                                    : waiting_[waiter.player_hash % lanes_.size()];
  waiting.insert(std::ranges::upper_bound(waiting, waiter.question, {}, &Waiter::question), waiter);
}

Clock::time_point Sender::Advance(Clock::time_point now) {
  while (!questions_.empty() && questions_.begin()->second.deadline <= now) {
    Answer(questions_.begin()->first,
           {Code::kDeadlineExceeded, "the server did not answer within answer_timeout"}, now);
  }
  while (!waiting_for_links_.empty() && !questions_.contains(waiting_for_links_.front().question)) {
    waiting_for_links_.pop_front();
  }
  Clock::time_point wake =
      questions_.empty() ? Clock::time_point::max() : questions_.begin()->second.deadline;
  for (size_t i = 0; i < lanes_.size(); ++i) {
    StartQuestions(i, now);
    if (lanes_[i].ready_at() <= now) StartBatch(lanes_[i]);
    Overtake(i, now);
    wake = std::min(wake, lanes_[i].ready_at());
  }
  for (LinkQueue::Call& call : links_.StartCalls(now, wake)) StartLink(std::move(call));
  for (SceneWatch::Check& check : watch_.StartChecks(now)) StartCheck(std::move(check));
  return std::min(wake, watch_.due());
}

void Sender::StartCheck(SceneWatch::Check check) {
  std::string request = std::exchange(check.request, {});
  transport_->Call(kIngestMethod, std::move(request), options_.ingest_timeout,
                   [this, check = std::move(check)](Reply reply) {
                     post_([this, check, reply = std::move(reply)](Clock::time_point /*now*/) {
                       watch_.FinishCheck(check, reply, report_.updates);
                     });
                   });
}

void Sender::StartLink(LinkQueue::Call call) {
  transport_->Call(kLinkMethod, std::move(call.request), options_.ingest_timeout,
                   [this, number = call.number](Reply reply) {
                     post_([this, number, reply = std::move(reply)](Clock::time_point now) {
                       links_.FinishCall(number, reply, now, report_);
                       for (const Waiter& waiter : std::exchange(waiting_for_links_, {})) {
                         const auto found = questions_.find(waiter.question);
                         if (found != questions_.end()) Wait(waiter, found->second.position);
                       }
                     });
                   });
}

void Sender::StartBatch(Lane& lane, std::optional<size_t> only_player) {
  transport_->Call(kIngestMethod, lane.StartBatch(only_player), options_.ingest_timeout,
                   [this, &lane](Reply reply) {
                     post_([this, &lane, reply = std::move(reply)](Clock::time_point now) {
                       lane.FinishBatch(reply, now, report_);
                       for (ShiftNotice& notice : lane.TakeNotices()) Announce(std::move(notice));
                       ReleaseNotices();
                     });
                   });
}

void Sender::Announce(ShiftNotice notice) {
  const bool complete = notice.kind == ShiftNotice::Kind::kRecoveryBegan;
  HeldNotice& held = notices_.emplace_back(HeldNotice{std::move(notice), complete});
  if (complete) return;
  const Question question{.kind = Question::Kind::kGetPlayer, .player_id = held.notice.player_id};
  transport_->Call(question.Method(), question.Serialize(options_.game), options_.answer_timeout,
                   [this, &held, question](Reply reply) {
                     post_([this, &held, question, reply = std::move(reply)](Clock::time_point) {
                       Updates answer;
                       question.Answer(reply, answer);
                       const PlayerModel& model = answer.players.front();
                       if (!model.from_population) held.notice.favorite = model.favorite;
                       held.complete = true;
                       ReleaseNotices();
                     });
                   });
}

void Sender::ReleaseNotices() {
  for (; !notices_.empty() && notices_.front().complete; notices_.pop_front()) {
    report_.updates.notices.push_back(std::move(notices_.front().notice));
  }
}

void Sender::StartQuestions(size_t lane, Clock::time_point now) {
  const uint64_t settled = lanes_[lane].oldest().value_or(next_position_);
  for (std::deque<Waiter>& waiting = waiting_[lane]; !waiting.empty(); waiting.pop_front()) {
    const auto found = questions_.find(waiting.front().question);
    if (found == questions_.end()) continue;  // It was overdue.
    if (found->second.position > settled) return;
    Release(found->second, now);
  }
}

void Sender::Overtake(size_t lane, Clock::time_point now) {
  Lane& queue = lanes_[lane];
  std::deque<Waiter>& waiting = waiting_[lane];
  for (auto waiter = waiting.begin(); waiter != waiting.end() && queue.blocked();) {
    const auto found = questions_.find(waiter->question);
    if (found == questions_.end()) {
      ++waiter;
    } else if (!queue.MayOvertake(waiter->player_hash)) {
      if (const Reply* refusal = queue.refusal()) Answer(waiter->question, *refusal, now);
      ++waiter;
    } else if (queue.Holds(waiter->player_hash, found->second.position)) {
      StartBatch(queue, waiter->player_hash);
    } else {
      Release(found->second, now);
      waiter = waiting.erase(waiter);
    }
  }
}

void Sender::Release(Question& question, Clock::time_point now) {
  if (--question.unsettled_players > 0) return;
  question.sent_at = now;
  transport_->Call(question.Method(), question.Serialize(options_.game),
                   std::chrono::ceil<std::chrono::milliseconds>(question.deadline - now),
                   [this, id = question.id](Reply reply) {
                     post_([this, id, reply = std::move(reply)](Clock::time_point answered_at) {
                       Answer(id, reply, answered_at);
                     });
                   });
}

void Sender::Answer(RequestId id, const Reply& reply, Clock::time_point now) {
  const auto question = questions_.extract(id);
  if (!question) return;
  question.mapped().answered_at = now;
  question.mapped().Answer(reply, report_.updates);
  if (question.mapped().kind != Question::Kind::kRank) return;
  Ranking& ranking = report_.updates.rankings.back();
  if (ranking.error.empty()) {
    rankings_.Put(question.mapped(), ranking.items);
  } else if (!FaultsQuestion(reply.code)) {
    ranking.items = rankings_.Find(question.mapped());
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
  for (HeldNotice& held : notices_) held.complete = true;
  ReleaseNotices();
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
