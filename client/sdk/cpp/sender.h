// Everything that the client's background thread does. Not part of the public API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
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
#include "client/sdk/transport.h"

namespace playvane::sdk {

// Turns events, links and questions into calls, and replies into a Report. Not thread-safe.
class Sender {
 public:
  // Applies a reply. It must run on the thread that uses the Sender.
  using Completion = std::function<void(Clock::time_point now)>;

  // `post` is called on the transport's threads, to hand a completion over. `options` must outlive
  // the sender.
  Sender(const ClientOptions& options, std::unique_ptr<Transport> transport,
         std::function<void(Completion)> post);

  // Events and links come in order of position, and a question comes after the events that it must
  // see.
  void Push(QueuedEvent event);
  void Push(Question question);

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

  // A question that waits for the events of one of its players.
  struct Waiter {
    RequestId question;
    size_t player_hash;
  };

  void StartBatch(Lane& lane, std::optional<size_t> only_player = std::nullopt);
  void StartCheck(SceneWatch::Check check);
  void StartLink(LinkQueue::Call call);
  // Queues a waiter for its player's lane, or first for their link if one precedes the question.
  void Wait(const Waiter& waiter, uint64_t position);
  // Queues a notice, and asks for the favourite if it needs one.
  void Announce(ShiftNotice notice);
  void ReleaseNotices();
  void StartQuestions(size_t lane, Clock::time_point now);
  // While a lane is blocked, sends ahead the events of each player whom a question waits for. A
  // question whose own player's events are refused falls back without waiting for its deadline.
  void Overtake(size_t lane, Clock::time_point now);
  // Notes that one player's events are settled, and asks the question if they were the last.
  void Release(Question& question, Clock::time_point now);
  void Answer(RequestId id, const Reply& reply, Clock::time_point now);

  const ClientOptions& options_;
  const std::function<void(Completion)> post_;
  std::vector<Lane> lanes_;
  LinkQueue links_;
  // In order of id, which is also the order of deadline.
  std::map<RequestId, Question> questions_;
  // For each lane, the questions that wait for its events, once for each of their players.
  std::vector<std::deque<Waiter>> waiting_;
  // Those that wait for a link first. Like the above, they are in order of id.
  std::deque<Waiter> waiting_for_links_;
  // Notices wait here behind any that lacks its favourite, which keeps them in order.
  std::deque<HeldNotice> notices_;
  SceneWatch watch_;
  RankingCache rankings_;
  uint64_t next_position_ = kFirstPosition;
  Report report_;
  std::unique_ptr<Transport> transport_;
};

}  // namespace playvane::sdk
