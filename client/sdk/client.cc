#include "client/sdk/client.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>
#include <string_view>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/sdk/question.h"
#include "client/sdk/queued_event.h"
#include "client/sdk/report.h"
#include "client/sdk/sendable.h"
#include "client/sdk/sender.h"

namespace playvane::sdk {
namespace {

using std::chrono::milliseconds;

// The server's limit on one request.
constexpr size_t kMaxBatchEvents = 50'000;
constexpr size_t kMaxBatchesInFlight = 1'024;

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
  return options;
}

// 128 random bits, so that a game that crashed never reuses a session's numbers.
std::string RandomSessionId() {
  thread_local std::random_device random;
  std::string id;
  for (int i = 0; i < 4; ++i) absl::StrAppend(&id, absl::Hex(random(), absl::kZeroPad8));
  return id;
}

}  // namespace

// Games' threads leave work in an inbox and take results from a report, under one mutex. The
// background thread swaps those out, so it never holds the mutex while it encodes or calls.
class Client::Impl {
 public:
  Impl(const ClientOptions& options, std::unique_ptr<Transport> transport)
      : options_(Bounded(options)),
        sender_(options_, std::move(transport),
                [this](Sender::Completion completion) {
                  const std::lock_guard lock(mutex_);
                  completions_.push_back(std::move(completion));
                  work_arrived_.notify_one();
                }),
        thread_([this] { Run(); }) {}

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { Shutdown(options_.shutdown_timeout); }

  bool Track(const std::shared_ptr<SessionState>& session, const TextCheck& text, EventBody body,
             Tag tag) {
    const size_t bytes = sizeof(QueuedEvent) + text.bytes();
    const std::lock_guard lock(mutex_);
    ++tracked_;
    // A dropped event uses up its number too, so that the server records the gap.
    const uint64_t seq = session->next_seq++;
    if (const std::string_view cause = WhyDropped(session->sendable && text.sendable(), bytes);
        !cause.empty()) {
      report_.Add(
          {Problem::Kind::kDropped, std::string(cause), 1, session->player_id, session->id, seq});
      reported_.notify_all();
      return false;
    }
    admitted_bytes_ += bytes;
    events_.push_back({session, std::move(body), seq, next_position_++, bytes, tag});
    if (events_.size() >= options_.batch_events) {
      SendNow();
    } else if (events_.size() == 1) {
      SendBy(Clock::now() + options_.batch_delay);
    }
    return true;
  }

  RequestId Ask(Question question) {
    const std::lock_guard lock(mutex_);
    question.id = ++last_request_;
    if (closed_) {
      question.Answer({Code::kCancelled, std::string(kClosed)}, report_.updates);
      reported_.notify_all();
    } else {
      question.position = next_position_;
      question.deadline = Clock::now() + options_.answer_timeout;
      questions_.push_back(std::move(question));
      SendNow();
    }
    return last_request_;
  }

  Updates Poll(milliseconds wait) {
    std::unique_lock lock(mutex_);
    if (wait > milliseconds::zero()) {
      reported_.wait_for(lock, Bounded(wait), [&] { return !report_.updates.empty() || stopped_; });
    }
    return std::exchange(report_.updates, {});
  }

  bool Flush(milliseconds timeout) {
    std::unique_lock lock(mutex_);
    const uint64_t position = next_position_;
    SendNow();
    if (timeout > milliseconds::zero()) {
      reported_.wait_for(lock, Bounded(timeout),
                         [&] { return settled_position_ >= position || stopped_; });
    }
    return settled_position_ >= position;
  }

  bool Shutdown(milliseconds timeout) {
    std::call_once(shutdown_, [&] {
      {
        const std::lock_guard lock(mutex_);
        closed_ = true;
        // The server may be back, and a long pause would outlast the deadline.
        completions_.emplace_back([this](Clock::time_point /*now*/) { sender_.ResetBackoff(); });
      }
      Flush(timeout);
      {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
        SendNow();
      }
      thread_.join();
    });
    const std::lock_guard lock(mutex_);
    return settled_position_ == next_position_;
  }

  Stats stats() const {
    const std::lock_guard lock(mutex_);
    Stats stats = report_.stats;
    stats.queued = tracked_ - stats.accepted - stats.duplicates - stats.rejected - stats.dropped;
    return stats;
  }

 private:
  static constexpr std::string_view kClosed = "the client is shut down";

  // Empty if the event can be queued. This and the next two need the mutex.
  std::string_view WhyDropped(bool sendable, size_t bytes) const {
    if (closed_) return kClosed;
    if (!sendable) return TextCheck::kFailure;
    if (admitted_bytes_ - report_.freed_bytes + bytes > options_.max_queued_bytes) {
      return "the queue has reached max_queued_bytes";
    }
    return {};
  }

  void SendBy(Clock::time_point time) {
    if (time >= inbox_due_) return;
    inbox_due_ = time;
    work_arrived_.notify_one();
  }

  void SendNow() { SendBy({}); }

  void Run() {
    std::vector<QueuedEvent> events;
    std::vector<Question> questions;
    std::vector<Sender::Completion> completions;
    Clock::time_point wake = Clock::time_point::max();
    for (bool stopping = false; !stopping;) {
      {
        std::unique_lock lock(mutex_);
        while (completions_.empty() && Clock::now() < std::min(wake, inbox_due_)) {
          work_arrived_.wait_until(lock, std::min(wake, inbox_due_));
        }
        completions.swap(completions_);
        if (inbox_due_ <= Clock::now()) {
          events.swap(events_);
          questions.swap(questions_);
          inbox_due_ = Clock::time_point::max();
        }
        stopping = stopping_;
      }
      for (QueuedEvent& event : events) sender_.Push(std::move(event));
      for (Question& question : questions) sender_.Push(std::move(question));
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
      const std::lock_guard lock(mutex_);
      report_.Merge(sender_.TakeReport());
      settled_position_ = settled_position;
      stopped_ = stopping;
      reported_.notify_all();
    }
  }

  const ClientOptions options_;
  std::once_flag shutdown_;

  mutable std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable reported_;
  // The inbox, and when the background thread should take its events and questions.
  std::vector<QueuedEvent> events_;
  std::vector<Question> questions_;
  std::vector<Sender::Completion> completions_;
  Clock::time_point inbox_due_ = Clock::time_point::max();
  // Totals since the start, but for the updates, which Poll takes.
  Report report_;
  uint64_t tracked_ = 0;
  size_t admitted_bytes_ = 0;
  uint64_t next_position_ = 0;
  uint64_t settled_position_ = 0;
  RequestId last_request_ = 0;
  // The steps of Shutdown: nothing new is taken, the thread is told to end, it has ended.
  bool closed_ = false;
  bool stopping_ = false;
  bool stopped_ = false;

  // Only the background thread uses it.
  Sender sender_;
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

bool Client::TrackAction(const Session& session, Action action, Tag tag) {
  const TextCheck text = TextCheck().Add(action.type).Add(action.distraction).Add(action.location);
  return impl_->Track(session.state_, text, std::move(action), tag);
}

bool Client::TrackScene(const Session& session, Scene scene, Tag tag) {
  const TextCheck text = TextCheck().Add(scene.location).Add(scene.available).Add(scene.placed);
  return impl_->Track(session.state_, text, std::move(scene), tag);
}

bool Client::EndSession(const Session& session, Tag tag) {
  return impl_->Track(session.state_, {}, End{}, tag);
}

RequestId Client::Decide(const Session& session, std::string location,
                         std::vector<std::string> available, std::vector<std::string> candidates) {
  return impl_->Ask({.kind = Question::Kind::kDecide,
                     .player_id = session.player_id(),
                     .session_id = session.id(),
                     .location = std::move(location),
                     .available = std::move(available),
                     .candidates = std::move(candidates)});
}

RequestId Client::GetPlayer(std::string player_id) {
  return impl_->Ask({.kind = Question::Kind::kGetPlayer, .player_id = std::move(player_id)});
}

Updates Client::Poll(milliseconds wait) { return impl_->Poll(wait); }

bool Client::Flush(milliseconds timeout) { return impl_->Flush(timeout); }

bool Client::Shutdown(milliseconds timeout) { return impl_->Shutdown(timeout); }

Stats Client::stats() const { return impl_->stats(); }

}  // namespace playvane::sdk
