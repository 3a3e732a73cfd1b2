#include "client/sdk/client.h"

#include <algorithm>
#include <mutex>
#include <new>
#include <random>
#include <string_view>
#include <thread>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/sdk/cpp/mutex.h"
#include "client/sdk/cpp/question.h"
#include "client/sdk/cpp/queued_event.h"
#include "client/sdk/cpp/report.h"
#include "client/sdk/cpp/sendable.h"
#include "client/sdk/cpp/sender.h"
#include "client/sdk/cpp/spool.h"

namespace playvane::sdk {
namespace {

using std::chrono::milliseconds;

// The server's limit on one request.
constexpr size_t kMaxBatchEvents = 50'000;
constexpr size_t kMaxBatchesInFlight = 1'024;
constexpr milliseconds kMinWithdrawalInterval{10};
// Links may overfill the queue by this much. A lost event is one of many, but a lost link costs a
// player their model.
constexpr size_t kLinkReserveBytes = size_t{1} << 20;

// Callers say "for ever" with milliseconds::max(), which would overflow the clock.
milliseconds Bounded(milliseconds duration) {
  return std::clamp<milliseconds>(duration, {}, std::chrono::years(1));
}

ClientOptions Bounded(ClientOptions options) {
  options.batch_events = std::clamp<size_t>(options.batch_events, 1, kMaxBatchEvents);
  options.batches_in_flight = std::clamp<size_t>(options.batches_in_flight, 1, kMaxBatchesInFlight);
  for (milliseconds* duration :
       {&options.batch_delay, &options.ingest_timeout, &options.min_backoff, &options.max_backoff,
        &options.answer_timeout}) {
    *duration = Bounded(*duration);
  }
  options.withdrawal_interval =
      std::max(Bounded(options.withdrawal_interval), kMinWithdrawalInterval);
  return options;
}

// 128 random bits, so that a game that crashed never reuses a session's numbers.
std::string RandomSessionId() {
  thread_local std::random_device random;
  std::string id;
  for (int i = 0; i < 4; ++i) absl::StrAppend(&id, absl::Hex(random(), absl::kZeroPad8));
  return id;
}

// Turns a tracked body into what EventBody is made from. Most bodies move to the heap, which can
// throw, so Track calls this before it changes the queue.
template <typename Body>
Boxed<Body> Hold(Body& body) {
  return Box(std::move(body));
}

Action& Hold(Action& action) { return action; }

End& Hold(End& end) { return end; }

template <typename Held>
using Alternative = std::conditional_t<std::is_same_v<Held, Action>, PackedAction, Held>;

}  // namespace

// Games' threads leave work in an inbox and take results from a report, under one mutex. The
// background thread swaps those out, so it never holds the mutex while it encodes or calls.
class Client::Impl {
 public:
  Impl(const ClientOptions& options, std::unique_ptr<Transport> transport)
      : options_(Bounded(options)),
        sender_(options_, std::move(transport),
                [this](Sender::Completion completion) {
                  const MutexLock lock(mutex_);
                  completions_.push_back(std::move(completion));
                  work_arrived_.Signal();
                }),
        thread_([this] { Run(); }) {}

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { Shutdown(options_.shutdown_timeout); }

  // Moves from `body`.
  template <typename Body>
  bool Track(const std::shared_ptr<SessionState>& session, Body& body, Tag tag) noexcept {
    const TextCheck text = CheckText(body);
    const size_t bytes = sizeof(QueuedEvent) + text.bytes();
    const MutexLock lock(mutex_);
    ++tracked_;
    // A dropped event uses up its number too, so that the server records the gap.
    const uint64_t seq = session->next_seq++;
    try {
      if (const std::string_view cause = WhyDropped(session->sendable && text.sendable(), bytes);
          !cause.empty()) {
        report_.Add(
            {Problem::Kind::kDropped, std::string(cause), 1, session->player_id, session->id, seq});
        reported_.SignalAll();
        return false;
      }
      auto&& held = Hold(body);
      // Filled in place, because moving the strings a second time is a good part of the cost.
      QueuedEvent& event = events_.emplace_back();
      event.session = session;
      event.body.emplace<Alternative<std::remove_reference_t<decltype(held)>>>(std::move(held));
      event.seq = seq;
      event.position = next_position_;
      event.bytes = bytes;
      event.tag = tag;
    } catch (const std::bad_alloc&) {
      ++out_of_memory_drops_;
      reported_.SignalAll();
      return false;
    }
    ++next_position_;
    admitted_bytes_ += bytes;
    if (events_.size() >= options_.batch_events) {
      SendNow();
    } else if (events_.size() == 1) {
      SendBy(Clock::now() + options_.batch_delay);
    }
    return true;
  }

  RequestId Ask(Question question) {
    const MutexLock lock(mutex_);
    question.id = ++last_request_;
    if (closed_) {
      question.Answer({Code::kCancelled, std::string(kClosed)}, report_.updates);
      reported_.SignalAll();
    } else {
      question.position = next_position_;
      question.deadline = Clock::now() + options_.answer_timeout;
      questions_.push_back(std::move(question));
      SendNow();
    }
    return last_request_;
  }

  RequestId LinkPlayer(std::string guest_id, std::string player_id) {
    const bool sendable = TextCheck().Add(guest_id).Add(player_id).sendable();
    const MutexLock lock(mutex_);
    const RequestId request = ++last_request_;
    QueuedEvent link = QueuedLink({guest_id, request}, player_id);
    if (const std::string_view cause = WhyDropped(sendable, link.bytes, kLinkReserveBytes);
        !cause.empty()) {
      report_.updates.links.push_back({.request = request,
                                       .guest_id = std::move(guest_id),
                                       .player_id = std::move(player_id),
                                       .error = std::string(cause),
                                       .refused = !sendable});
      reported_.SignalAll();
      return request;
    }
    link.position = next_position_;
    admitted_bytes_ += events_.emplace_back(std::move(link)).bytes;
    ++next_position_;
    SendNow();
    return request;
  }

  Updates Poll(milliseconds wait) {
    const MutexLock lock(mutex_);
    if (wait > milliseconds::zero()) {
      const Clock::time_point deadline = Clock::now() + Bounded(wait);
      while (report_.updates.empty() && out_of_memory_drops_ == 0 && !stopped_) {
        if (!reported_.WaitUntil(mutex_, deadline)) break;
      }
    }
    if (out_of_memory_drops_ > 0) {
      report_.Add({Problem::Kind::kDropped, "memory ran out", out_of_memory_drops_});
      out_of_memory_drops_ = 0;
    }
    return std::exchange(report_.updates, {});
  }

  bool Flush(milliseconds timeout) {
    const MutexLock lock(mutex_);
    return AwaitPosition(settled_position_, timeout);
  }

  bool FlushToSpool(milliseconds timeout) {
    const MutexLock lock(mutex_);
    sync_wanted_ = true;
    return AwaitPosition(safe_position_, timeout);
  }

  bool Shutdown(milliseconds timeout) {
    std::call_once(shutdown_, [&] {
      {
        const MutexLock lock(mutex_);
        closed_ = true;
        // The server may be back, and a long pause would outlast the deadline.
        completions_.emplace_back([this](Clock::time_point /*now*/) { sender_.ResetBackoff(); });
      }
      Flush(timeout);
      {
        const MutexLock lock(mutex_);
        stopping_ = true;
        SendNow();
      }
      thread_.join();
    });
    const MutexLock lock(mutex_);
    return settled_position_ == next_position_;
  }

  void SetKey(std::string key) {
    const MutexLock lock(mutex_);
    if (stopping_) return;
    completions_.emplace_back(
        [this, key = std::move(key)](Clock::time_point /*now*/) { sender_.SetKey(key); });
    work_arrived_.Signal();
  }

  Stats stats() const {
    const MutexLock lock(mutex_);
    Stats stats = report_.stats;
    stats.dropped += out_of_memory_drops_;
    stats.queued = tracked_ + stats.restored - stats.accepted - stats.duplicates - stats.rejected -
                   stats.dropped;
    return stats;
  }

 private:
  static constexpr std::string_view kClosed = "the client is shut down";

  // Empty if the event can be queued. It may overfill the queue by `reserve` bytes.
  std::string_view WhyDropped(bool sendable, size_t bytes, size_t reserve = 0) const
      PV_REQUIRES(mutex_) {
    if (closed_) return kClosed;
    if (!sendable) return TextCheck::kFailure;
    const size_t queued = admitted_bytes_ - report_.freed_bytes + bytes;
    if (queued > reserve && queued - reserve > options_.max_queued_bytes) {
      return "the queue has reached max_queued_bytes";
    }
    return {};
  }

  void SendBy(Clock::time_point time) PV_REQUIRES(mutex_) {
    if (time >= inbox_due_) return;
    inbox_due_ = time;
    work_arrived_.Signal();
  }

  void SendNow() PV_REQUIRES(mutex_) { SendBy({}); }

  // Waits until `reached` has passed every event queued so far.
  bool AwaitPosition(const uint64_t& reached, milliseconds timeout) PV_REQUIRES(mutex_) {
    const uint64_t position = next_position_;
    SendNow();
    if (timeout > milliseconds::zero()) {
      const Clock::time_point deadline = Clock::now() + Bounded(timeout);
      while (reached < position && !stopped_) {
        if (!reported_.WaitUntil(mutex_, deadline)) break;
      }
    }
    return reached >= position;
  }

  void Restore(std::vector<QueuedEvent> events) {
    size_t count = 0;
    size_t bytes = 0;
    for (QueuedEvent& event : events) {
      if (LinkIn(event) == nullptr) ++count;
      bytes += event.bytes;
      sender_.Push(std::move(event));
    }
    const MutexLock lock(mutex_);
    report_.stats.restored = count;
    admitted_bytes_ += bytes;
  }

  void Run() {
    Report spool_report;
    Spool spool(options_, spool_report);
    Restore(spool.TakeRestored());

    std::vector<QueuedEvent> events;
    std::vector<Question> questions;
    std::vector<Sender::Completion> completions;
    // The first round sends what was restored.
    Clock::time_point wake;
    for (bool stopping = false; !stopping;) {
      bool sync = false;
      {
        const MutexLock lock(mutex_);
        while (completions_.empty() && Clock::now() < std::min(wake, inbox_due_)) {
          work_arrived_.WaitUntil(mutex_, std::min(wake, inbox_due_));
        }
        completions.swap(completions_);
        if (inbox_due_ <= Clock::now()) {
          events.swap(events_);
          questions.swap(questions_);
          sync = std::exchange(sync_wanted_, false);
          inbox_due_ = Clock::time_point::max();
        }
        stopping = stopping_;
      }
      spool.Append(events);
      sender_.Push(events, questions);
      for (const Sender::Completion& completion : completions) completion(Clock::now());
      events.clear();
      questions.clear();
      completions.clear();

      // Read before Stop drops what is left, which must not pass for a finished Flush.
      const uint64_t settled_position = sender_.settled_position();
      if (stopping) {
        sender_.Stop();
      } else {
        wake = sender_.Advance(Clock::now());
      }
      spool.Release(settled_position);
      if (sync || stopping) spool.Sync();

      const MutexLock lock(mutex_);
      report_.Merge(sender_.TakeReport());
      report_.Merge(std::exchange(spool_report, {}));
      settled_position_ = settled_position;
      safe_position_ = std::max(settled_position, spool.synced_position());
      stopped_ = stopping;
      reported_.SignalAll();
    }
  }

  const ClientOptions options_;
  std::once_flag shutdown_;

  mutable Mutex mutex_;
  CondVar work_arrived_;
  CondVar reported_;
  // The inbox, and when the background thread should take its events and questions.
  std::vector<QueuedEvent> events_ PV_GUARDED_BY(mutex_);
  std::vector<Question> questions_ PV_GUARDED_BY(mutex_);
  std::vector<Sender::Completion> completions_ PV_GUARDED_BY(mutex_);
  Clock::time_point inbox_due_ PV_GUARDED_BY(mutex_) = Clock::time_point::max();
  bool sync_wanted_ PV_GUARDED_BY(mutex_) = false;
  // Its counts are totals since the start. Its updates are those since the last Poll.
  Report report_ PV_GUARDED_BY(mutex_);
  uint64_t tracked_ PV_GUARDED_BY(mutex_) = 0;
  size_t admitted_bytes_ PV_GUARDED_BY(mutex_) = 0;
  // Events dropped for want of memory, which Poll has yet to turn into a Problem.
  uint64_t out_of_memory_drops_ PV_GUARDED_BY(mutex_) = 0;
  uint64_t next_position_ PV_GUARDED_BY(mutex_) = kFirstPosition;
  // The server has answered for every event before this position.
  uint64_t settled_position_ PV_GUARDED_BY(mutex_) = options_.spool_directory.empty()
                                                         ? kFirstPosition
                                                         : kRestoredPosition;
  // Every event before this one is answered for or synced to the spool, so a crash loses none.
  uint64_t safe_position_ PV_GUARDED_BY(mutex_) = settled_position_;
  RequestId last_request_ PV_GUARDED_BY(mutex_) = 0;
  // The steps of Shutdown: nothing new is taken, the thread is told to end, it has ended.
  bool closed_ PV_GUARDED_BY(mutex_) = false;
  bool stopping_ PV_GUARDED_BY(mutex_) = false;
  bool stopped_ PV_GUARDED_BY(mutex_) = false;

  // Only the background thread uses it.
  alignas(kCacheLineBytes) Sender sender_;
  std::thread thread_;
};

Session::Session(std::shared_ptr<SessionState> state) : state_(std::move(state)) {}

const std::string& Session::player_id() const { return state_->player_id; }

const std::string& Session::id() const { return state_->id; }

Client::Client(const ClientOptions& options, std::unique_ptr<Transport> transport)
    : impl_(std::make_unique<Impl>(options, std::move(transport))) {}

Client::~Client() = default;

Session Client::StartSession(std::string player_id) {
  return StartSession(std::move(player_id), RandomSessionId());
}

Session Client::StartSession(std::string player_id, std::string session_id) {
  const size_t hash = HashPlayer(player_id);
  const bool sendable = TextCheck().Add(player_id).Add(session_id).sendable();
  return Session(std::make_shared<SessionState>(
      SessionState{std::move(player_id), std::move(session_id), hash, sendable}));
}

Session Client::StartSessionWith(std::string player_id, SessionOptions options) {
  Session session = StartSession(
      std::move(player_id), options.id.empty() ? RandomSessionId() : std::exchange(options.id, {}));
  impl_->Track(session.state_, options, 0);
  return session;
}

bool Client::TrackAction(const Session& session, Action action, Tag tag) noexcept {
  if (action.content.empty()) return impl_->Track(session.state_, action, tag);
  std::string content = std::exchange(action.content, {});
  ContentAction taking{PackedAction(std::move(action)), std::move(content)};
  return impl_->Track(session.state_, taking, tag);
}

bool Client::TrackScene(const Session& session, Scene scene, Tag tag) noexcept {
  return impl_->Track(session.state_, scene, tag);
}

bool Client::TrackOffer(const Session& session, OfferChange change, Tag tag) noexcept {
  return impl_->Track(session.state_, change, tag);
}

bool Client::TrackPlot(const Session& session, Plot plot, Tag tag) noexcept {
  return impl_->Track(session.state_, plot, tag);
}

bool Client::TrackMetric(const Session& session, Metric metric, Tag tag) noexcept {
  return impl_->Track(session.state_, metric, tag);
}

bool Client::EndSession(const Session& session, Tag tag) noexcept {
  End end;
  return impl_->Track(session.state_, end, tag);
}

RequestId Client::Decide(const Session& session, std::string location,
                         std::vector<std::string> available, std::vector<std::string> candidates) {
  return DecideForParty(session, {}, std::move(location), std::move(available),
                        std::move(candidates));
}

RequestId Client::DecideForParty(const Session& session, std::vector<std::string> party,
                                 std::string location, std::vector<std::string> available,
                                 std::vector<std::string> candidates) {
  return DecideForScene(session,
                        {.location = std::move(location), .available = std::move(available)},
                        std::move(party), std::move(candidates));
}

RequestId Client::DecideForScene(const Session& session, Scene scene,
                                 std::vector<std::string> party,
                                 std::vector<std::string> candidates) {
  std::erase(party, session.player_id());
  return impl_->Ask({.kind = Question::Kind::kDecide,
                     .player_id = session.player_id(),
                     .session_id = session.id(),
                     .location = std::move(scene.location),
                     .available = std::move(scene.available),
                     .candidates = std::move(candidates),
                     .party = std::move(party),
                     .content = std::move(scene.content),
                     .rank_token = std::move(scene.rank_token)});
}

RequestId Client::Rank(const Session& session, RankOptions options) {
  std::erase(options.party, session.player_id());
  return impl_->Ask({.kind = Question::Kind::kRank,
                     .player_id = session.player_id(),
                     .session_id = session.id(),
                     .location = std::move(options.location),
                     .available = std::move(options.available),
                     .candidates = std::move(options.candidates),
                     .party = std::move(options.party),
                     .pool = std::move(options.pool),
                     .count = options.count,
                     .explain = options.explain});
}

RequestId Client::ManageStory(const Session& session, bool restart) {
  return impl_->Ask({.kind = Question::Kind::kManageStory,
                     .player_id = session.player_id(),
                     .session_id = session.id(),
                     .restart = restart});
}

RequestId Client::GetPlayer(std::string player_id) {
  return impl_->Ask({.kind = Question::Kind::kGetPlayer, .player_id = std::move(player_id)});
}

RequestId Client::LinkPlayer(std::string guest_id, std::string player_id) {
  return impl_->LinkPlayer(std::move(guest_id), std::move(player_id));
}

Updates Client::Poll(milliseconds wait) { return impl_->Poll(wait); }

bool Client::Flush(milliseconds timeout) { return impl_->Flush(timeout); }

bool Client::FlushToSpool(milliseconds timeout) { return impl_->FlushToSpool(timeout); }

bool Client::Shutdown(milliseconds timeout) { return impl_->Shutdown(timeout); }

void Client::SetKey(std::string key) { impl_->SetKey(std::move(key)); }

Stats Client::stats() const { return impl_->stats(); }

}  // namespace playvane::sdk
