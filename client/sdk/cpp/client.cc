#include "client/sdk/client.h"

#include <algorithm>
#include <mutex>
#include <new>
#include <optional>
#include <random>
#include <string_view>
#include <thread>
#include <type_traits>
#include <utility>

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
  for (int word = 0; word < 4; ++word) {
    uint32_t bits = random();
    for (int digit = 0; digit < 8; ++digit, bits >>= 4) id += "0123456789abcdef"[bits & 0xf];
  }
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

// False if memory ran out during `step`. Without exceptions, that ends the process.
template <typename Step>
bool WithinMemory(const Step& step) noexcept {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  try {
    step();
  } catch (const std::bad_alloc&) {
    return false;
  }
#else
  step();
#endif
  return true;
}

}  // namespace

// Games' threads leave work in an inbox and take results from a report, under one mutex. The
// worker swaps those out, so it never holds the mutex while it encodes or calls. The worker is the
// background thread or, without one, each thread in turn that is inside Await.
class Client::Impl {
 public:
  Impl(const ClientOptions& options, std::unique_ptr<Transport> transport)
      : options_(Bounded(options)),
        transport_(*transport),
        sender_(options_, std::move(transport),
                [this](Sender::Completion completion) { Post(std::move(completion)); }) {
    transport_.UseClientThread([this] { Post([](Clock::time_point /*now*/) {}); });
    if (!options_.start_thread) {
      thread_ = std::thread([this] { Run(); });
    } else if (!options_.start_thread([this] { Run(); })) {
      const MutexLock lock(mutex_);
      threadless_ = true;
    }
  }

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
    const std::string_view cause = WhyDropped(session->sendable && text.sendable(), bytes);
    const bool had_memory = WithinMemory([&] {
      mutex_.AssumeHeld();
      if (!cause.empty()) {
        report_.Add(
            {Problem::Kind::kDropped, std::string(cause), 1, session->player_id, session->id, seq});
        return;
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
    });
    if (!had_memory) ++out_of_memory_drops_;
    if (!had_memory || !cause.empty()) {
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
    Await(Clock::now() + Bounded(wait), [this] {
      mutex_.AssumeHeld();
      return !report_.updates.empty() || out_of_memory_drops_ > 0;
    });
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
        Await(Clock::time_point::max(), [] { return false; });
      }
      if (thread_.joinable()) thread_.join();
    });
    const MutexLock lock(mutex_);
    return settled_position_ == next_position_;
  }

  void SetKey(std::string key) {
    const MutexLock lock(mutex_);
    if (stopping_) return;
    completions_.emplace_back(
        [this, key = std::move(key)](Clock::time_point /*now*/) { sender_.SetKey(key); });
    WakeWorker();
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
  // What one round of work takes, and gives. It is kept for its vectors' memory.
  struct Round {
    std::vector<QueuedEvent> events;
    std::vector<Question> questions;
    std::vector<Sender::Completion> completions;
    bool sync = false;
    bool stopping = false;

    Clock::time_point wake;
    uint64_t settled_position = 0;
    uint64_t synced_position = 0;
  };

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
    WakeWorker();
  }

  void SendNow() PV_REQUIRES(mutex_) { SendBy({}); }

  // Waits until `reached` has passed every event queued so far.
  bool AwaitPosition(const uint64_t& reached, milliseconds timeout) PV_REQUIRES(mutex_) {
    const uint64_t position = next_position_;
    SendNow();
    Await(Clock::now() + Bounded(timeout), [&] { return reached >= position; });
    return reached >= position;
  }

  // Waits until `done`, the deadline or the client's end. With no thread it does the work that is
  // due meanwhile, and at least what is due now.
  template <typename Done>
  void Await(Clock::time_point deadline, const Done& done) PV_REQUIRES(mutex_) {
    for (;;) {
      if (threadless_ && WorkDue() <= Clock::now()) Work();
      if (done() || stopped_ || deadline <= Clock::now()) return;
      reported_.WaitUntil(mutex_, threadless_ ? std::min(deadline, WorkDue()) : deadline);
    }
  }

  void Post(Sender::Completion completion) {
    const MutexLock lock(mutex_);
    completions_.push_back(std::move(completion));
    WakeWorker();
  }

  void WakeWorker() PV_REQUIRES(mutex_) {
    if (threadless_) {
      reported_.SignalAll();
    } else {
      work_arrived_.Signal();
    }
  }

  Clock::time_point WorkDue() const PV_REQUIRES(mutex_) {
    if (working_ || stopped_) return Clock::time_point::max();
    return completions_.empty() ? std::min(wake_, inbox_due_) : Clock::time_point();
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

  // The host's thread is not joined, so this must touch nothing after it lets go of the mutex.
  void Run() {
    const MutexLock lock(mutex_);
    while (!stopped_) {
      if (const Clock::time_point due = WorkDue(); due <= Clock::now()) {
        Work();
      } else {
        work_arrived_.WaitUntil(mutex_, due);
      }
    }
  }

  // Takes the inbox, works without the mutex, and publishes the results.
  void Work() noexcept PV_REQUIRES(mutex_) {
    working_ = true;
    round_.sync = false;
    if (inbox_due_ <= Clock::now()) {
      round_.events.swap(events_);
      round_.questions.swap(questions_);
      round_.sync = std::exchange(sync_wanted_, false);
      inbox_due_ = Clock::time_point::max();
    }
    round_.stopping = stopping_;

    mutex_.Unlock();
    RunRound();
    mutex_.Lock();

    report_.Merge(sender_.TakeReport());
    report_.Merge(std::exchange(spool_report_, {}));
    settled_position_ = round_.settled_position;
    safe_position_ = std::max(round_.settled_position, round_.synced_position);
    wake_ = round_.wake;
    stopped_ = round_.stopping;
    working_ = false;
    reported_.SignalAll();
  }

  void RunRound() {
    if (!spool_) Restore(spool_.emplace(options_, spool_report_).TakeRestored());
    spool_->Append(round_.events);
    sender_.Push(round_.events, round_.questions);
    // First, so that a question whose reply the transport holds is not given up.
    transport_.WorkOnClientThread();
    {
      const MutexLock lock(mutex_);
      round_.completions.swap(completions_);
    }
    for (const Sender::Completion& completion : round_.completions) completion(Clock::now());
    round_.events.clear();
    round_.questions.clear();
    round_.completions.clear();

    // Read before Stop drops what is left, which must not pass for a finished Flush.
    round_.settled_position = sender_.settled_position();
    if (round_.stopping) {
      sender_.Stop();
    } else {
      const Clock::time_point wake = sender_.Advance(Clock::now());
      round_.wake = std::min(wake, transport_.WorkOnClientThread());
    }
    spool_->Release(round_.settled_position);
    if (round_.sync || round_.stopping) spool_->Sync();
    round_.synced_position = spool_->synced_position();
    if (round_.stopping) spool_.reset();
  }

  const ClientOptions options_;
  std::once_flag shutdown_;

  mutable Mutex mutex_;
  CondVar work_arrived_;
  CondVar reported_;
  // The inbox, and when the worker should take its events and questions.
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
  // The steps of Shutdown: nothing new is taken, the worker is told to end, it has ended.
  bool closed_ PV_GUARDED_BY(mutex_) = false;
  bool stopping_ PV_GUARDED_BY(mutex_) = false;
  bool stopped_ PV_GUARDED_BY(mutex_) = false;

  bool threadless_ PV_GUARDED_BY(mutex_) = false;
  bool working_ PV_GUARDED_BY(mutex_) = false;
  // When the next round is due if nothing arrives. The first is at once, to send what was restored.
  Clock::time_point wake_ PV_GUARDED_BY(mutex_);

  // Only the worker uses these. The sender owns the transport, until it stops.
  alignas(kCacheLineBytes) Round round_;
  Transport& transport_;
  Sender sender_;
  Report spool_report_;
  std::optional<Spool> spool_;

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
