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
#include "client/sdk/cpp/question.h"
#include "client/sdk/cpp/queued_event.h"
#include "client/sdk/cpp/ranking_cache.h"
#include "client/sdk/cpp/report.h"
#include "client/sdk/cpp/scene_watch.h"
#include "client/sdk/transport.h"

namespace playvane::sdk {

// Turns events and questions into calls, and replies into a Report. Not thread-safe.
class Sender {
 public:
  // Applies a reply. It must run on the thread that uses the Sender.
  using Completion = std::function<void(Clock::time_point now)>;

  // `post` is called on the transport's threads, to hand a completion over. `options` must outlive
  // the sender.
  Sender(const ClientOptions& options, std::unique_ptr<Transport> transport,
         std::function<void(Completion)> post);

  // Events come in order of position, and a question comes after the events that it must see.
  void Push(QueuedEvent event);
  void Push(Question question);

  // Starts the calls that can start, and gives up overdue questions. Returns when it next has
  // something to do, if nothing arrives before.
  Clock::time_point Advance(Clock::time_point now);
  void ResetBackoff();
  void SetKey(const std::string& key);
  // Abandons open calls, drops every event and gives every question its fallback. Completions that
  // were posted earlier must not be run afterwards.
  void Stop();

  // Every event before this position is settled.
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
  // In order of id, which is also the order of deadline.
  std::map<RequestId, Question> questions_;
  // For each lane, the questions that wait for its events, once for each of their players.
  std::vector<std::deque<Waiter>> waiting_;
  // Notices wait here behind any that lacks its favourite, which keeps them in order.
  std::deque<HeldNotice> notices_;
  SceneWatch watch_;
  RankingCache rankings_;
  uint64_t next_position_ = kFirstPosition;
  Report report_;
  std::unique_ptr<Transport> transport_;
};

}  // namespace playvane::sdk
