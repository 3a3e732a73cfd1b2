// Everything that the client's background thread does. Not part of the public API.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "client/sdk/client.h"
#include "client/sdk/cpp/lane.h"
#include "client/sdk/cpp/link_queue.h"
#include "client/sdk/cpp/question.h"
#include "client/sdk/cpp/queued_event.h"
#include "client/sdk/cpp/ranking_cache.h"
#include "client/sdk/cpp/report.h"
#include "client/sdk/cpp/scene_watch.h"
#include "client/sdk/cpp/step_reply.h"
#include "client/sdk/transport.h"

namespace playvane::sdk {

// Turns events, links and questions into Step calls, and replies into a Report.
//
// A question *rides* in the batch that carries the last of its players' earlier events. If it has
// none to wait for, or they left without it, it goes in a call of questions alone. Not thread-safe.
class Sender {
 public:
  // Applies a reply. It must run on the thread that uses the Sender.
  using Completion = std::function<void(Clock::time_point now)>;

  // `post` is called on the transport's threads, to hand a completion over. `options` must outlive
  // the sender.
  Sender(const ClientOptions& options, std::unique_ptr<Transport> transport,
         std::function<void(Completion)> post);

  // Events, links and questions come in order of position. A question that comes late waits for the
  // later events too.
  void Push(QueuedEvent event);
  void Push(Question question);
  // Moves from both lists, and merges them by position.
  void Push(std::span<QueuedEvent> events, std::span<Question> questions);

  // Starts the calls that can start, and gives up overdue questions. Returns when it next has
  // something to do, if nothing arrives before.
  Clock::time_point Advance(Clock::time_point now);
  void ResetBackoff();
  void SetKey(const std::string& key);
  // Abandons open calls, drops every event and gives every question and link its fallback.
  // Completions that were posted earlier must not be run afterwards.
  void Stop();

  // Every event and link before this position is settled.
  uint64_t settled_position() const;
  // What has happened since the last call.
  Report TakeReport();

 private:
  struct HeldNotice {
    ShiftNotice notice;
    bool complete = false;
  };

  // A question that waits for a link of one of its players.
  struct LinkWaiter {
    Ticket ticket;
    size_t player;
  };

  // A question in a call, and the list of the reply that has its answer.
  struct Asked {
    Ticket ticket;
    uint32_t list;
  };

  using ReplyHandler = std::function<void(StepReply& reply, Clock::time_point now)>;

  // Makes a Step call, and has `handle` run as a completion.
  void Call(std::string request, std::chrono::milliseconds timeout, ReplyHandler handle);
  void StartBatch(Lane& lane, Clock::time_point now);
  void FinishBatch(Lane& lane, const std::vector<Asked>& riders, StepReply& reply,
                   Clock::time_point now);
  // Asks, with no events, those of these questions that are still open.
  void StartQuestions(std::span<const Ticket> tickets, Clock::time_point now);
  void FinishQuestions(const std::vector<Asked>& asked, StepReply& reply, Clock::time_point now);
  void StartLink(LinkQueue::Call call);

  // Has a question wait for a player's links and events before it, if there are any.
  void Wait(Ticket ticket, size_t player);
  // Notes that a question no longer waits for one of its players.
  void Release(Ticket ticket);
  // Does nothing if the question has had its answer.
  void Answer(Ticket ticket, const Reply& reply, Clock::time_point now);

  // Queues a notice, and asks for the favourite if it needs one.
  void Announce(ShiftNotice notice, Clock::time_point now);
  void ReleaseNotices();

  const ClientOptions& options_;
  const std::function<void(Completion)> post_;
  std::deque<Lane> lanes_;
  LinkQueue links_;
  // Tickets rise, so this is also the order of deadline.
  std::map<Ticket, Question> questions_;
  Ticket last_ticket_ = 0;
  // Those that wait for nothing more, and are in no call.
  std::vector<Ticket> ready_;
  std::deque<LinkWaiter> waiting_for_links_;
  // Notices wait here behind any that lacks its favourite, which keeps them in order.
  std::deque<HeldNotice> notices_;
  // The questions that ask for those favourites, which the game does not see.
  std::map<Ticket, HeldNotice*> favorites_;
  SceneWatch watch_;
  RankingCache rankings_;
  uint64_t next_position_ = kFirstPosition;
  Report report_;
  std::unique_ptr<Transport> transport_;
};

}  // namespace playvane::sdk
